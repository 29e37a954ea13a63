//! How a call ended, as the JSON that both the model and the user are shown.

use super::Target;
use crate::engine::{Reply, explain, is_too_large, was_never_sent};
use crate::syntax::mask::Mask;
use crate::syntax::wording::snake_case;
use crate::tools::descriptors::Library;
use crate::tools::message::{Renderer, Request, read_mask};
use serde_json::{Value, json};
use std::error::Error;
use tonic::{Code, Status};

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub json: Value,
    pub is_error: bool,
}

impl Outcome {
    /// For a call that was never sent.
    pub fn refused(message: impl Into<String>) -> Self {
        Self { json: json!({ "error": { "message": message.into() } }), is_error: true }
    }

    /// The outcome, and the types of the `Any` values that could not be decoded.
    pub(super) fn of(target: &Target, library: &Library, request: &Request, reply: &Reply) -> (Self, Vec<String>) {
        let (method, mut renderer) = (target.method(), Renderer::new(library));
        let mut failure = reply.failure.clone();
        let mut messages = Vec::new();
        if let Some(response) = library.resolve_message(&method.output) {
            let mask = read_mask::from_root(library, response, &request.read_mask);
            for bytes in &reply.messages {
                match library.decode(response, bytes.clone()) {
                    Ok(value) => messages.push(renderer.message(response, &value, &mask)),
                    Err(error) => failure = Some(Status::data_loss(format!("the call ran, but {error}"))),
                }
            }
        }
        let mut json = match messages.len() {
            _ if method.server_streaming => json!({ "messages": Value::Array(messages) }),
            1 if failure.is_none() => messages.remove(0),
            _ => json!({}),
        };
        if let Some(when) = &reply.stopped_early {
            json["stopped_early"] = format!("The stream was left {when}; it may have had more.").into();
        }
        if let Some(status) = &failure {
            json["error"] = error(target, library, &mut renderer, status);
        }
        (Self { json, is_error: failure.is_some() }, renderer.unknown_types.into_iter().take(64).collect())
    }
}

fn error(target: &Target, library: &Library, renderer: &mut Renderer, status: &Status) -> Value {
    let endpoint =
        target.knowledge.client.endpoint.as_ref().ok().filter(|_| status.source().is_some() || is_too_large(status));
    let (code, mut message) = match endpoint {
        Some(endpoint) => {
            (if is_too_large(status) { Code::ResourceExhausted } else { Code::Unavailable }, explain(status, endpoint))
        }
        None => (status.code(), target.knowledge.workspace.keys.hide(status.message())),
    };
    let is_cut_off = endpoint.is_some() || matches!(code, Code::DeadlineExceeded | Code::Cancelled);
    if is_cut_off && !was_never_sent(status) && !target.is_read_only() {
        message += ". The outcome is unknown: the call may have taken effect, so check before repeating it.";
    }
    let mut error = json!({ "code": code as i32, "status": snake_case(&format!("{code:?}"))[1..].to_uppercase(), "message": message });
    let details = library.message("google.rpc.Status").and_then(|message| {
        let value = library.decode(message, bytes::Bytes::copy_from_slice(status.details())).ok()?;
        renderer.message(message, &value, Mask::ALL).get_mut("details").map(Value::take)
    });
    if let Some(details) = details {
        error["details"] = details;
    }
    error
}
