//! What differs between providers: their addresses, keys, schema dialects and errors.

use super::Fault;
use super::lowering::Dialect;
use crate::syntax::wording::{listed, quoted};
use anyhow::{Context, ensure};
use genai::adapter::AdapterKind;
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use serde_json::Value;
use std::time::Duration;

pub struct Provider {
    pub name: &'static str,
    pub adapter: AdapterKind,
    pub key_variable: Option<&'static str>,
    url_variable: &'static str,
    url: &'static str,
    /// What follows the variable's value, by the convention of the provider's own clients.
    url_suffix: &'static str,
    pub dialect: Dialect,
    /// Its signed thoughts are refused once the system prompt or the tools have changed.
    pub binds_thoughts: bool,
}

const PLAIN: Dialect = Dialect { drops: &[], needs_shapes: false };
const GEMINI: Dialect = Dialect {
    drops: &["additionalProperties", "exclusiveMinimum", "exclusiveMaximum", "format", "maxProperties"],
    needs_shapes: true,
};

#[rustfmt::skip]
pub const PROVIDERS: [Provider; 4] = [
    Provider { name: "openai", adapter: AdapterKind::OpenAI, key_variable: Some("OPENAI_API_KEY"), url_variable: "OPENAI_BASE_URL",
        url: "https://api.openai.com/v1", url_suffix: "", dialect: PLAIN, binds_thoughts: false },
    Provider { name: "anthropic", adapter: AdapterKind::Anthropic, key_variable: Some("ANTHROPIC_API_KEY"), url_variable: "ANTHROPIC_BASE_URL",
        url: "https://api.anthropic.com", url_suffix: "/v1", dialect: PLAIN, binds_thoughts: true },
    Provider { name: "google", adapter: AdapterKind::Gemini, key_variable: Some("GEMINI_API_KEY"), url_variable: "GOOGLE_GEMINI_BASE_URL",
        url: "https://generativelanguage.googleapis.com", url_suffix: "/v1beta", dialect: GEMINI, binds_thoughts: false },
    Provider { name: "ollama", adapter: AdapterKind::Ollama, key_variable: None, url_variable: "OLLAMA_HOST",
        url: "http://localhost:11434", url_suffix: "", dialect: PLAIN, binds_thoughts: false },
];

impl Provider {
    pub fn named(name: &str) -> anyhow::Result<&'static Self> {
        let unknown = || {
            format!(
                "Without `ai_service`, the providers are {}. For a server like {}, use `openai` with OPENAI_BASE_URL.",
                listed(PROVIDERS.map(|known| known.name)),
                quoted(name)
            )
        };
        PROVIDERS.iter().find(|known| known.name == name).with_context(unknown)
    }

    pub fn target(&self, model: &str) -> anyhow::Result<ServiceTarget> {
        let variable = |name: &str| {
            std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let (url, key) = (variable(self.url_variable), self.key_variable.and_then(variable));
        // A server of one's own often needs no key.
        ensure!(
            key.is_some() || url.is_some() || self.key_variable.is_none(),
            "Set {} in the environment that the editor starts from.",
            self.key_variable.unwrap_or_default()
        );
        let url = match url.as_deref().unwrap_or(self.url).trim_end_matches('/') {
            url if url.contains("://") => url.to_owned(),
            host => format!("http://{host}{}", if host.contains(':') { "" } else { ":11434" }),
        };
        let endpoint =
            Endpoint::from_owned(format!("{}{}/", url.strip_suffix(self.url_suffix).unwrap_or(&url), self.url_suffix));
        Ok(ServiceTarget {
            endpoint,
            auth: AuthData::from_single(key.unwrap_or_else(|| "none".into())),
            model: ModelIden::new(self.adapter, model.to_owned()),
        })
    }

    /// A fault is told by its body, since a 429 can mean that no quota is left, and overload can come inside a 200.
    pub fn fault(&self, error: &genai::Error) -> Fault {
        let name = self.name;
        let (status, body, retry_after) = match error {
            genai::Error::WebStream { error, .. } => match error.downcast_ref() {
                Some(inner) => return self.fault(inner),
                None => {
                    let cause = std::iter::successors(Some(&**error as &dyn std::error::Error), |cause| cause.source())
                        .last()
                        .map(ToString::to_string);
                    return Fault::lasting(format!(
                        "The connection to {name} failed: {}. Check {}.",
                        cause.unwrap_or_default(),
                        self.url_variable
                    ));
                }
            },
            genai::Error::HttpError { status, body, headers, .. } => (
                Some(status.as_u16()),
                body.clone(),
                headers.get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok()),
            ),
            genai::Error::ChatResponse { body, .. } => (None, body.to_string(), None),
            other => return Fault::lasting(format!("The reply from {name} could not be read: {other}")),
        };
        let parsed: Value = serde_json::from_str(&body).unwrap_or_default();
        let said = [&parsed["error"]["message"], &parsed["message"], &parsed["error"]]
            .into_iter()
            .find_map(Value::as_str)
            .unwrap_or(&body)
            .trim()
            .trim_end_matches('.');
        let mentions = |signs: &[&str]| signs.iter().any(|sign| body.contains(sign));
        let is_passing = matches!(status, Some(408 | 429 | 500..)) || mentions(&["overloaded", "rate_limit"]);
        let advice = self
            .key_variable
            .filter(|_| matches!(status, Some(401 | 403)))
            .map(|variable| format!(" Check {variable}."))
            .unwrap_or_default();
        Fault {
            message: format!(
                "{name} answered {}: {said}.{advice}",
                status.map_or("with an error".into(), |status| status.to_string())
            ),
            retry_after: (is_passing && !mentions(&["insufficient_quota", "billing"]))
                .then(|| Duration::from_secs(retry_after.unwrap_or(0))),
        }
    }
}
