//! Models, behind one small trait.

mod ai_service;
mod direct;
mod lowering;
mod openai_calls;
mod provider;

use crate::engine::Engines;
use crate::syntax::wording::quoted;
use crate::tools::Tool;
use crate::workspace::configuration::model_parts;
use crate::workspace::{Secrets, Workspace};
use anyhow::{Context, bail, ensure};
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::Duration;

/// The longest that a model may say nothing.
const SILENCE: Duration = Duration::from_secs(300);

pub trait Backend: Send + Sync {
    /// Streams one reply. Dropping the future cancels it.
    fn generate<'a>(
        &'a self,
        prompt: &'a Prompt,
        on_delta: &'a mut (dyn FnMut(Delta) + Send),
    ) -> BoxFuture<'a, Result<Completion, Fault>>;
}

pub struct Prompt {
    pub system: String,
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    /// After a failure, what a service that keeps the history holds is in doubt.
    pub ended_cleanly: bool,
}

pub enum Message {
    User(String),
    /// With one result for each call.
    Assistant {
        text: String,
        calls: Vec<Call>,
        results: Vec<String>,
        native: Option<Native>,
    },
}

pub enum Delta {
    Text(String),
    Thought(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be JSON.
    pub arguments: String,
    /// What its back end needs to see again with it.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub native: Value,
}

/// A provider's own blocks, such as signed thoughts. They go back only to the back end that made them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Native {
    pub backend: String,
    /// A digest of what came before the messages.
    pub context: String,
    pub blocks: Value,
    /// The chat on `AiService` that holds the history up to here.
    pub remote_chat: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
}

#[derive(Default)]
pub struct Completion {
    pub calls: Vec<Call>,
    pub usage: Usage,
    pub native: Option<Native>,
    /// For the user.
    pub remark: Option<String>,
}

pub struct Fault {
    pub message: String,
    /// Set if the fault may pass.
    pub retry_after: Option<Duration>,
}

impl Fault {
    fn lasting(message: impl Into<String>) -> Self {
        Self { message: message.into(), retry_after: None }
    }

    fn cut_off() -> Self {
        Self::lasting("The model's stream was cut off before its end, so no call in it was run.")
    }
}

impl Completion {
    /// Drops exact repeats, and gives the rest distinct ids. A reply that `was_cut` short may hold half a call, so it runs none.
    fn new(calls: Vec<Call>, was_cut: Option<&str>) -> Result<Self, Fault> {
        if let Some(cause) = was_cut.filter(|_| !calls.is_empty()) {
            return Err(Fault::lasting(format!("The reply {cause}, so no call in it was run.")));
        }
        let mut seen: Vec<Call> = Vec::new();
        let mut kept: Vec<Call> = Vec::new();
        for call in calls {
            if !seen
                .iter()
                .any(|other| (&other.id, &other.name, &other.arguments) == (&call.id, &call.name, &call.arguments))
            {
                let is_taken = call.id.is_empty() || kept.iter().any(|other| other.id == call.id);
                kept.push(Call {
                    id: if is_taken { format!("{}_{}", call.id, kept.len()) } else { call.id.clone() },
                    ..call.clone()
                });
                seen.push(call);
            }
        }
        Ok(Self { calls: kept, remark: was_cut.map(|cause| format!("The reply {cause}.")), ..Self::default() })
    }
}

const OUT_OF_ROOM: &str = "reached the model's output limit";
const WITHHELD: &str = "was ended by the provider";

/// Every key that must stay out of a chat.
pub fn secrets(workspace: &Workspace) -> Secrets {
    let mut secrets = workspace.keys.clone();
    provider::PROVIDERS
        .iter()
        .filter_map(|provider| std::env::var(provider.key_variable?).ok())
        .for_each(|key| secrets.add(&key, "<key>"));
    secrets
}

/// The model's full name and its back end, or exactly what to set.
pub fn choose(
    workspace: &Workspace,
    engines: &Engines,
    written: Option<&str>,
) -> anyhow::Result<(String, Box<dyn Backend>)> {
    const TRUST: &str = "a configuration that is not trusted, so nothing is sent. Run `toolset trust`.";
    let (named, trusted) = (&workspace.configuration, &workspace.trusted);
    let may_name_service = |layer: &crate::workspace::Layer| {
        layer.evaluation.is_blind && ["ai_service", "aiService"].iter().any(|key| layer.file.source.text.contains(key))
    };
    ensure!(
        named.ai_service == trusted.ai_service && !workspace.layers.iter().any(may_name_service),
        "`ai_service` is named by {TRUST}"
    );
    ensure!(written.is_some() || named.chat.default_model.is_empty(), "`default_model` is set by {TRUST}");
    let written = written.context(
        "No model is set. Put `@model(\"providers/P/models/M\")` at the top of the chat, pass `--model` to `toolset chat`, \
         or set `chat.default_model` in `.sgpt.json`. \
         P is `openai`, `anthropic` or `google`, with OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY in the environment, or `ollama`.",
    )?;
    ensure!(
        trusted.model(written).is_some() || named.model(written).is_none(),
        "The model {} is declared by {TRUST}",
        quoted(written)
    );
    let name =
        trusted.model(written).with_context(|| format!("No entry of `models` has the alias {}.", quoted(written)))?;
    let (provider, model) =
        model_parts(name).with_context(|| format!("{} is not of the form `providers/P/models/M`.", quoted(name)))?;
    ensure!(!workspace.environment.offline, "No model is asked offline.");
    if trusted.ai_service.is_empty() {
        return Ok((name.into(), Box::new(direct::Direct::new(provider, model)?)));
    }
    let client = workspace
        .clients
        .get(&trusted.ai_service)
        .with_context(|| format!("`ai_service` is {}, which is not in `grpc_clients`.", quoted(&trusted.ai_service)))?;
    let engine = match &client.endpoint {
        Ok(endpoint) => engines.get(endpoint),
        Err(barrier) => bail!(client.explain(barrier)),
    };
    ensure!(
        !trusted.chat.user.is_empty(),
        "`ai_service` needs `chat.user` in the configuration: `organizations/O/users/U`."
    );
    Ok((
        name.into(),
        Box::new(ai_service::AiService {
            engine,
            label: client.label(),
            user: trusted.chat.user.clone(),
            model: name.into(),
        }),
    ))
}
