//! A request to fill in by hand.

use crate::syntax::mask::Mask;
use crate::tools::descriptors::{Field, Kind, Library, Message, Presence, Scalar, Shape};
use crate::tools::schema::Purpose;
use serde_json::{Value, json};

/// The required fields, or where none is declared, the first few. Every placeholder means "unset".
pub fn skeleton(library: &Library, request: &Message, purpose: &Purpose, mask: &Mask) -> Value {
    fields(library, request, purpose, mask, 3)
}

fn fields(library: &Library, message: &Message, purpose: &Purpose, mask: &Mask, levels: u8) -> Value {
    let is_open = |field: &&Field| mask.below(&field.name).is_some() && !purpose.omits(message, &field.options());
    let (mut shown, optional): (Vec<_>, Vec<_>) =
        message.fields.iter().filter(is_open).partition(|field| purpose.requires(field, &field.options()));
    let has_required = !shown.is_empty();
    if !has_required {
        shown.extend(optional.into_iter().take(6));
    }
    let placeholder = |field: &Field| match (field.shape, library.kind(field)) {
        (Shape::List, _) => Some(json!([])),
        (Shape::Map(_), _) => Some(json!({})),
        (_, Kind::Message(nested)) if &*nested.full_name == "google.protobuf.Value" => None,
        (_, Kind::Message(nested)) if has_required && levels > 1 && !nested.full_name.starts_with("google.") => {
            Some(fields(library, nested, purpose.within(message), mask.below(&field.name)?, levels - 1))
        }
        _ if field.presence != Presence::Implicit => Some(Value::Null),
        (_, Kind::Scalar(Scalar::String | Scalar::Bytes)) => Some(json!("")),
        (_, Kind::Scalar(Scalar::Bool)) => Some(json!(false)),
        (_, Kind::Scalar(_)) => Some(json!(0)),
        _ => Some(Value::Null),
    };
    shown.into_iter().filter_map(|field| Some((field.name.as_str(), placeholder(field)?))).collect()
}
