//! SGPT's `AiService`. It keeps the history, so it is sent only what is new; when its copy is in doubt, a new chat is seeded.

use super::{Backend, Call, Completion, Delta, Fault, Message, Native, OUT_OF_ROOM, Prompt, SILENCE, Usage, WITHHELD};
use crate::engine::{Engine, explain};
use crate::tools::ai_engine::tool_to_wire;
use crate::tools::wire::malonaz::ai::ai_service::v1::stream_generate_message_response::Event;
use crate::tools::wire::malonaz::ai::ai_service::v1::{
    GenerateMessageRequest, StopReason, StreamGenerateMessageResponse,
};
use crate::tools::wire::malonaz::ai::v1::block::Content;
use crate::tools::wire::malonaz::ai::v1::{self as ai, Block, Role, tool_result};
use crate::workspace::disk::digest;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use futures::future::BoxFuture;
use prost::Message as _;
use prost_types::value::Kind;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;
use tonic::{Code, Status};

const SERVICE: &str = "malonaz.ai.ai_service.v1.AiService";
const BACKEND: &str = "ai_service";

pub struct AiService {
    pub engine: Arc<Engine>,
    pub label: String,
    pub user: String,
    pub model: String,
}

impl Backend for AiService {
    fn generate<'a>(
        &'a self,
        prompt: &'a Prompt,
        on_delta: &'a mut (dyn FnMut(Delta) + Send),
    ) -> BoxFuture<'a, Result<Completion, Fault>> {
        Box::pin(self.stream(prompt, on_delta))
    }
}

impl AiService {
    /// Plain tools only, so that discovery stays ours.
    fn request(&self, prompt: &Prompt, context: &str) -> (GenerateMessageRequest, bool) {
        let last_reply = prompt.messages.iter().enumerate().rev().find_map(|(index, message)| {
            if let Message::Assistant { native, .. } = message { Some((index, native)) } else { None }
        });
        let held = last_reply.filter(|_| prompt.ended_cleanly).and_then(|(index, native)| {
            Some((index, native.as_ref().filter(|native| native.context == context)?.remote_chat.clone()?))
        });
        let messages: Vec<_> = match &held {
            Some((index, _)) => prompt.messages[*index..].iter().flat_map(to_wire).skip(1).collect(),
            None => (!prompt.system.is_empty())
                .then(|| message(Role::System, [Content::Text(prompt.system.clone())]))
                .into_iter()
                .chain(prompt.messages.iter().flat_map(to_wire))
                .collect(),
        };
        let is_resumed = held.is_some();
        let parent =
            held.map_or_else(|| format!("{}/chats/c{}", self.user, uuid::Uuid::new_v4().simple()), |(_, chat)| chat);
        (
            GenerateMessageRequest {
                parent,
                model: self.model.clone(),
                messages,
                tools: prompt.tools.iter().map(tool_to_wire).collect(),
            },
            is_resumed,
        )
    }

    async fn stream(&self, prompt: &Prompt, on_delta: &mut (dyn FnMut(Delta) + Send)) -> Result<Completion, Fault> {
        let connection = &self.engine.connection;
        let context = digest(json!([connection.endpoint.address.to_string(), self.user, prompt.system]).to_string());
        let (request, is_resumed) = self.request(prompt, &context);
        let fault = |status: Status| {
            let advice =
                if is_resumed && status.code() == Code::NotFound { " Retry to go on in a new chat there." } else { "" };
            let retry_after = matches!(status.code(), Code::Unavailable | Code::Aborted).then_some(Duration::ZERO);
            Fault {
                message: format!("{} failed: {}.{advice}", self.label, explain(&status, &connection.endpoint)),
                retry_after,
            }
        };
        let silent = |_| Fault::lasting(format!("{} said nothing for {} seconds.", self.label, SILENCE.as_secs()));
        let start = connection.start(
            SERVICE,
            "StreamGenerateMessage",
            tonic::Request::new(vec![request.encode_to_vec().into()]),
        );
        let mut events = tokio::time::timeout(SILENCE, start).await.map_err(silent)?.map_err(fault)?;
        let (mut stored, mut usage, mut was_cut) = (None, None, None);
        while let Some(bytes) = tokio::time::timeout(SILENCE, events.message()).await.map_err(silent)?.map_err(fault)? {
            match StreamGenerateMessageResponse::decode(bytes).map_err(|error| Fault::lasting(error.to_string()))?.event
            {
                Some(Event::Block(Block { content: Some(Content::Text(text)), .. })) => on_delta(Delta::Text(text)),
                Some(Event::Block(Block { content: Some(Content::Thought(text)), .. })) => {
                    on_delta(Delta::Thought(text))
                }
                Some(Event::StopReason(reason)) if reason == StopReason::MaxTokens as i32 => {
                    was_cut = Some(OUT_OF_ROOM)
                }
                Some(Event::StopReason(reason)) if reason == StopReason::Refusal as i32 => was_cut = Some(WITHHELD),
                Some(Event::ModelUsage(totals)) => usage = Some(totals),
                Some(Event::GeneratedMessage(reply)) => stored = Some(reply),
                _ => {}
            }
        }
        // Calls are taken from the stored reply, since the stream can fail after it has shown them.
        let stored = stored.ok_or_else(Fault::cut_off)?;
        let (calls, others): (Vec<_>, Vec<_>) =
            stored.blocks.iter().partition(|block| matches!(block.content, Some(Content::ToolCall(_))));
        let calls: Vec<_> = calls.into_iter().filter_map(call_from_wire).collect();
        let completion = Completion::new(calls.clone(), was_cut)?;
        let remote_chat = (completion.calls == calls).then_some(request.parent);
        let native =
            Native { backend: BACKEND.into(), context, blocks: others.into_iter().map(pack).collect(), remote_chat };
        let totals = usage.or(stored.model_usage).unwrap_or_default();
        let sum = |counts: &[Option<ai::model_usage::Tokens>]| {
            counts.iter().flatten().map(|tokens| tokens.quantity.max(0) as u64).sum()
        };
        let usage = Usage {
            input: sum(&[totals.input_token, totals.input_token_cache_read, totals.input_token_cache_write]),
            output: sum(&[totals.output_token, totals.output_reasoning_token]),
        };
        Ok(Completion { usage, native: Some(native), ..completion })
    }
}

fn pack(block: &Block) -> Value {
    STANDARD.encode(block.encode_to_vec()).into()
}

fn unpack(packed: &Value) -> Option<Block> {
    Block::decode(&STANDARD.decode(packed.as_str()?).ok()?[..]).ok()
}

fn message(role: Role, contents: impl IntoIterator<Item = Content>) -> ai::Message {
    ai::Message {
        role: role.into(),
        blocks: contents.into_iter().map(|content| Block { content: Some(content), ..Block::default() }).collect(),
        model_usage: None,
    }
}

/// A reply is two messages when it has calls: itself, and their results.
fn to_wire(sent: &Message) -> Vec<ai::Message> {
    let (text, calls, results, native) = match sent {
        Message::User(text) => return vec![message(Role::User, [Content::Text(text.clone())])],
        Message::Assistant { text, calls, results, native } => (text, calls, results, native),
    };
    let mut reply = message(Role::Assistant, (!text.is_empty()).then(|| Content::Text(text.clone())));
    if let Some(blocks) =
        native.as_ref().filter(|native| native.backend == BACKEND).and_then(|native| native.blocks.as_array())
    {
        reply.blocks = blocks.iter().filter_map(unpack).collect();
    }
    reply.blocks.extend(calls.iter().map(call_to_wire));
    reply.blocks.iter_mut().zip(0..).for_each(|(block, index)| block.index = index);
    let result = |(call, content): (&Call, &String)| {
        Content::ToolResult(ai::ToolResult {
            tool_name: call.name.clone(),
            tool_call_id: call.id.clone(),
            result: Some(tool_result::Result::Content(content.clone())),
        })
    };
    std::iter::once(reply)
        .chain((!calls.is_empty()).then(|| message(Role::Tool, calls.iter().zip(results).map(result))))
        .collect()
}

fn call_from_wire(block: &Block) -> Option<Call> {
    let Some(Content::ToolCall(call)) = &block.content else { return None };
    let arguments = from_value(&Kind::StructValue(call.arguments.clone().unwrap_or_default()).into()).to_string();
    Some(Call { id: call.id.clone(), name: call.name.clone(), arguments, native: pack(block) })
}

fn call_to_wire(call: &Call) -> Block {
    let block = unpack(&call.native).unwrap_or_default();
    let extra_fields = if let Some(Content::ToolCall(own)) = &block.content { own.extra_fields.clone() } else { None };
    let arguments = match to_value(serde_json::from_str(&call.arguments).unwrap_or_default()).kind {
        Some(Kind::StructValue(fields)) => fields,
        _ => Default::default(),
    };
    Block {
        content: Some(Content::ToolCall(ai::ToolCall {
            id: call.id.clone(),
            name: call.name.clone(),
            arguments: Some(arguments),
            extra_fields,
        })),
        ..block
    }
}

/// Numbers stay doubles, written with a point, so that the parser refuses one that may have been rounded.
fn from_value(value: &prost_types::Value) -> Value {
    match &value.kind {
        Some(Kind::NumberValue(number)) => json!(number),
        Some(Kind::StringValue(text)) => json!(text),
        Some(Kind::BoolValue(flag)) => json!(flag),
        Some(Kind::ListValue(list)) => list.values.iter().map(from_value).collect(),
        Some(Kind::StructValue(object)) => object.fields.iter().map(|(key, value)| (key, from_value(value))).collect(),
        Some(Kind::NullValue(_)) | None => Value::Null,
    }
}

fn to_value(json: Value) -> prost_types::Value {
    match json {
        Value::Null => Kind::NullValue(0),
        Value::Bool(flag) => Kind::BoolValue(flag),
        Value::Number(number) => Kind::NumberValue(number.as_f64().unwrap_or_default()),
        Value::String(text) => Kind::StringValue(text),
        Value::Array(items) => {
            Kind::ListValue(prost_types::ListValue { values: items.into_iter().map(to_value).collect() })
        }
        Value::Object(members) => Kind::StructValue(prost_types::Struct {
            fields: members.into_iter().map(|(key, value)| (key, to_value(value))).collect(),
        }),
    }
    .into()
}
