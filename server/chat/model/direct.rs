//! A model that is called at its provider, through `genai`.

use super::lowering::lower;
use super::openai_calls::Assembler;
use super::provider::Provider;
use super::{Backend, Call, Completion, Delta, Fault, Message, Native, OUT_OF_ROOM, Prompt, SILENCE, Usage, WITHHELD};
use crate::workspace::disk::digest;
use futures::StreamExt;
use futures::future::BoxFuture;
use genai::ServiceTarget;
use genai::adapter::AdapterKind;
use genai::chat::{
    ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart, MessageContent, StopReason, StreamEnd, Tool,
    ToolCall, ToolResponse,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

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
        let provider = Provider::named(provider)?;
        let target = provider.target(model)?;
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
        let mut events = started.map_err(|error| self.provider.fault(&error))?.stream;
        while let Some(event) = events.next().await {
            match event.map_err(|error| self.provider.fault(&error))? {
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
