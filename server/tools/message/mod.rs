//! Messages in both directions: a model's arguments to a request, and a response to JSON.

mod arguments;
mod codec;
mod forms;
pub mod read_mask;
mod render;
mod request;
mod scalars;
mod skeleton;

pub use codec::Codecs;
pub use render::{Renderer, shortest_float};
pub use request::{Numbers, Request};
pub use skeleton::skeleton;

use super::descriptors::{Field, Message};
use crate::syntax::{Span, inert};

/// One thing that is wrong with a model's arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub path: String,
    pub message: String,
    pub span: Span,
    /// The type of an `Any` that is not known yet, which reflection may describe.
    pub wanted_type: Option<String>,
}

impl Problem {
    pub fn new(path: &str, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into(), span: Span::default(), wanted_type: None }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let path = if self.path.is_empty() { "arguments".into() } else { inert::line(&self.path) };
        write!(out, "{path}: {}", self.message)
    }
}

/// The `value` of a wrapper such as `StringValue`.
pub fn wrapped_field(message: &Message) -> Option<&Field> {
    let name = message.full_name.strip_prefix("google.protobuf.")?.strip_suffix("Value")?;
    message.field("value").filter(|_| !name.is_empty() && message.fields.len() == 1)
}

/// Whether protobuf JSON writes the message as something other than its fields, so that an `Any` holds it under `value`.
fn has_own_form(message: &Message) -> bool {
    let name = message.full_name.strip_prefix("google.protobuf.").unwrap_or_default();
    matches!(name, "Timestamp" | "Duration" | "FieldMask" | "Struct" | "Value" | "ListValue" | "Any")
        || wrapped_field(message).is_some()
}
