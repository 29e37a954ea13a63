//! Providers that are called directly, through `genai`.

use super::lowering::{Dialect, lower};
use super::openai_calls::Assembler;
use super::{Backend, Call, Completion, Delta, Fault, Message, Native, OUT_OF_ROOM, Prompt, SILENCE, Usage, WITHHELD};
use crate::syntax::wording::{listed, quoted};
use crate::workspace::disk::digest;
use anyhow::{Context, ensure};
use futures::StreamExt;
use futures::future::BoxFuture;
use genai::adapter::AdapterKind;
use genai::chat::{
    ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart, MessageContent, StopReason, StreamEnd, Tool,
    ToolCall, ToolResponse,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

pub struct Provider {
    name: &'static str,
    adapter: AdapterKind,
    pub key_variable: Option<&'static str>,
    url_variable: &'static str,
    url: &'static str,
    /// What follows the variable's value, by the convention of the provider's own clients.
    url_suffix: &'static str,
    dialect: Dialect,
    /// Its signed thoughts are refused once the system prompt or the tools have changed.
    binds_thoughts: bool,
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

/// One for the process, so that rounds share a connection.
static CLIENT: LazyLock<Result<genai::Client, String>> = LazyLock::new(|| {
    let web = genai::WebConfig::default().with_connect_timeout(Duration::from_secs(10));
    genai::Client::builder().with_web_config(web).build().map_err(|error| error.to_string())
});

pub struct Direct {
    provider: &'static Provider,
    target: ServiceTarget,
    /// Names the provider and the model in the record.
    backend: String,
}

impl Direct {
    pub fn new(provider: &str, model: &str) -> anyhow::Result<Self> {
        let unknown = || {
            format!(
                "Without `ai_service`, the providers are {}. For a server like {}, use `openai` with OPENAI_BASE_URL.",
                listed(PROVIDERS.map(|known| known.name)),
                quoted(provider)
            )
        };
        let provider = PROVIDERS.iter().find(|known| known.name == provider).with_context(unknown)?;
        let variable = |name: &str| {
            std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let (url, key) = (variable(provider.url_variable), provider.key_variable.and_then(variable));
        // A server of one's own often needs no key.
        ensure!(
            key.is_some() || url.is_some() || provider.key_variable.is_none(),
            "Set {} in the environment that the editor starts from.",
            provider.key_variable.unwrap_or_default()
        );
        let url = match url.as_deref().unwrap_or(provider.url).trim_end_matches('/') {
            url if url.contains("://") => url.to_owned(),
            host => format!("http://{host}{}", if host.contains(':') { "" } else { ":11434" }),
        };
        let endpoint = Endpoint::from_owned(format!(
            "{}{}/",
            url.strip_suffix(provider.url_suffix).unwrap_or(&url),
            provider.url_suffix
        ));
        let target = ServiceTarget {
            endpoint,
            auth: AuthData::from_single(key.unwrap_or_else(|| "none".into())),
            model: ModelIden::new(provider.adapter, model.to_owned()),
        };
        Ok(Self { provider, target, backend: format!("{}/{model}", provider.name) })
    }

    fn request(&self, prompt: &Prompt, context: &str) -> ChatRequest {
        let (mut messages, mut ids) = (Vec::new(), HashSet::new());
        for message in &prompt.messages {
            let (text, calls, results, native) = match message {
                Message::User(text) => {
                    messages.push(ChatMessage::user(text));
                    continue;
                }
                Message::Assistant { text, calls, results, native } => (text, calls, results, native),
            };
            let native = native.as_ref().filter(|native| {
                native.backend == self.backend && (!self.provider.binds_thoughts || native.context == context)
            });
            let mut parts: Vec<_> = native
                .and_then(|native| native.blocks.as_array())
                .into_iter()
                .flatten()
                .filter_map(part_from_block)
                .collect();
            parts.extend((!text.trim().is_empty()).then(|| ContentPart::Text(text.clone())));
            let mut responses = Vec::new();
            for (call, result) in calls.iter().zip(results) {
                // Some servers number every reply's calls from 0, and others want ids that are unique in the chat.
                let mut id = call.id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
                while !ids.insert(id.clone()) {
                    id = format!("call_{}", &digest(format!("{id}{}", ids.len()))[..24]);
                }
                let fn_arguments =
                    serde_json::from_str(&call.arguments).ok().filter(Value::is_object).unwrap_or_else(|| json!({}));
                let thought_signatures = native.and_then(|_| serde_json::from_value(call.native.clone()).ok());
                responses.push(ContentPart::ToolResponse(ToolResponse::new(&id, result).with_fn_name(&call.name)));
                parts.push(ContentPart::ToolCall(ToolCall {
                    call_id: id,
                    fn_name: call.name.clone(),
                    fn_arguments,
                    thought_signatures,
                }));
            }
            messages.extend((!parts.is_empty()).then(|| ChatMessage::assistant(MessageContent::from_parts(parts))));
            messages.extend((!responses.is_empty()).then(|| ChatMessage::tool(MessageContent::from_parts(responses))));
        }
        let tool = |tool: &crate::tools::Tool| {
            Tool::new(tool.name.clone())
                .with_description(&tool.description)
                .with_schema(lower(tool.schema_json(), self.provider.dialect))
        };
        let mut request = ChatRequest::new(messages);
        request.system = Some(prompt.system.clone()).filter(|system| !system.is_empty());
        request.tools = (!prompt.tools.is_empty()).then(|| prompt.tools.iter().map(tool).collect());
        request
    }

    async fn stream(&self, prompt: &Prompt, on_delta: &mut (dyn FnMut(Delta) + Send)) -> Result<Completion, Fault> {
        let tools: Vec<_> = prompt.tools.iter().map(|tool| (&tool.name, &tool.description, &tool.schema)).collect();
        let context = digest(json!([prompt.system, tools]).to_string());
        let mut options = ChatOptions::default()
            .with_capture_usage(true)
            .with_capture_tool_calls(true)
            .with_capture_reasoning_content(true);
        options = options.with_stream_header_timeout(SILENCE).with_stream_read_timeout(SILENCE);
        let assembler = (self.provider.adapter == AdapterKind::OpenAI).then(Arc::<Mutex<Assembler>>::default);
        if let Some(assembler) = assembler.clone() {
            options = options.with_raw_frame_fn(move |_, frame| assembler.lock().take_in(frame.data));
        }
        let client = CLIENT.as_ref().map_err(Fault::lasting)?;
        let started =
            client.exec_chat_stream(self.target.clone(), self.request(prompt, &context), Some(&options)).await;
        let mut events = started.map_err(|error| self.fault(&error))?.stream;
        while let Some(event) = events.next().await {
            match event.map_err(|error| self.fault(&error))? {
                ChatStreamEvent::Chunk(chunk) => on_delta(Delta::Text(chunk.content)),
                ChatStreamEvent::ReasoningChunk(chunk) => on_delta(Delta::Thought(chunk.content)),
                ChatStreamEvent::End(end) => {
                    return self.completion(end, assembler.map(|assembler| assembler.lock().finish()), context);
                }
                _ => {}
            }
        }
        Err(Fault::cut_off())
    }

    fn completion(&self, end: StreamEnd, assembled: Option<Vec<Call>>, context: String) -> Result<Completion, Fault> {
        let parts: Vec<_> = end.captured_content.into_iter().flatten().collect();
        let call = |call: &ToolCall| Call {
            id: call.call_id.clone(),
            name: call.fn_name.clone(),
            arguments: call.fn_arguments.as_str().map_or_else(|| call.fn_arguments.to_string(), Into::into),
            native: json!(call.thought_signatures),
        };
        let was_cut = match end.captured_stop_reason {
            Some(StopReason::MaxTokens(_)) => Some(OUT_OF_ROOM),
            Some(StopReason::ContentFilter(_) | StopReason::Other(_)) => Some(WITHHELD),
            // Elsewhere than on OpenAI's protocol, the library also ends a stream that merely stopped.
            None if assembled.is_none() => return Err(Fault::cut_off()),
            _ => None,
        };
        let completion = Completion::new(
            assembled.unwrap_or_else(|| parts.iter().filter_map(ContentPart::as_tool_call).map(call).collect()),
            was_cut,
        )?;
        let (usage, count) =
            (end.captured_usage.unwrap_or_default(), |tokens: Option<i32>| tokens.unwrap_or(0).max(0) as u64);
        Ok(Completion {
            usage: Usage { input: count(usage.prompt_tokens), output: count(usage.completion_tokens) },
            native: Some(Native {
                backend: self.backend.clone(),
                context,
                blocks: parts.iter().filter_map(block_from_part).collect(),
                remote_chat: None,
            }),
            ..completion
        })
    }

    /// A fault is told by its body, since a 429 can mean that no quota is left, and overload can come inside a 200.
    fn fault(&self, error: &genai::Error) -> Fault {
        let name = self.provider.name;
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
                        self.provider.url_variable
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
            .provider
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

impl Backend for Direct {
    fn generate<'a>(
        &'a self,
        prompt: &'a Prompt,
        on_delta: &'a mut (dyn FnMut(Delta) + Send),
    ) -> BoxFuture<'a, Result<Completion, Fault>> {
        Box::pin(self.stream(prompt, on_delta))
    }
}

/// The record has its own form, so that it outlives the library's.
fn block_from_part(part: &ContentPart) -> Option<Value> {
    match part {
        ContentPart::ThoughtSignature(signature) => Some(json!({ "signature": signature })),
        ContentPart::ReasoningContent(thought) => Some(json!({ "thought": thought })),
        ContentPart::Custom(custom) => Some(json!({ "opaque": custom.data })),
        _ => None,
    }
}

fn part_from_block(block: &Value) -> Option<ContentPart> {
    let text = |key: &str| block[key].as_str().map(str::to_owned);
    let opaque = || block.get("opaque").map(|data| ContentPart::from_custom(data.clone(), None));
    text("signature")
        .map(ContentPart::ThoughtSignature)
        .or(text("thought").map(ContentPart::ReasoningContent))
        .or_else(opaque)
}
