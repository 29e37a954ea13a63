//! What `.sgpt.json` says, once evaluated, and how layers of it combine.

use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Configuration {
    pub grpc_clients: Vec<GrpcClient>,
    pub ai_service: String,
    pub models: Vec<Model>,
    pub chat: Chat,
    pub imports: Vec<Import>,
    pub ignore: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct GrpcClient {
    pub name: String,
    pub base_url: String,
    pub api_key: String,
    pub api_key_header: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Model {
    pub name: String,
    pub alias: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Import {
    pub name: String,
    pub path: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Chat {
    pub user: String,
    pub default_model: String,
    pub default_role: String,
    pub default_tools: Vec<String>,
    pub default_lores: Vec<String>,
    pub permissions: Vec<Rule>,
    pub agent: Agent,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Agent {
    pub model: String,
    pub models: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Rule {
    pub tool: String,
    pub argument: String,
    pub pattern: String,
    pub mode: Option<Mode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum Mode {
    #[serde(rename = "PERMISSION_MODE_ALLOW")]
    Allow,
    #[serde(rename = "PERMISSION_MODE_REVIEW")]
    Review,
    #[serde(rename = "PERMISSION_MODE_DENY")]
    Deny,
    #[serde(other)]
    Unspecified,
}

impl Configuration {
    /// The full name that a model's alias or name stands for.
    pub fn model<'a>(&'a self, written: &'a str) -> Option<&'a str> {
        let by_alias = self.models.iter().find(|model| model.alias == written);
        let listed = by_alias.or_else(|| self.models.iter().find(|model| model.name == written));
        if written.contains('/') { Some(written) } else { listed.map(|model| model.name.as_str()) }
    }
}

/// The provider and the model in `providers/P/models/M`.
pub fn model_parts(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix("providers/")?
        .split_once("/models/")
        .filter(|(provider, model)| !provider.is_empty() && !model.is_empty())
}

/// Protobuf's merge, on canonical values: lists append, objects merge, and anything else is replaced.
pub fn merge(base: &mut Value, layer: Value) {
    match (base, layer) {
        (Value::Array(base), Value::Array(more)) => base.extend(more),
        (Value::Object(base), Value::Object(more)) => {
            more.into_iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value))
        }
        (base, value) => *base = value,
    }
}

/// A canonical value as its struct. The format's table has already held it to the same shape.
pub fn typed<'v, T: Deserialize<'v> + Default>(value: &'v Value) -> T {
    T::deserialize(value).unwrap_or_default()
}
