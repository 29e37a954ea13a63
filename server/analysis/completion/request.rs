//! Fields and enum values in a chat's waiting request.

use super::slot::Slot;
use super::table::is_present;
use super::toolset::field_item;
use super::{Item, ItemKind};
use crate::analysis::{Snapshot, Waiting};
use crate::syntax::Span;
use crate::syntax::json::{self, Cursor, Step};
use crate::tools::descriptors::{Field, Kind, Library, Message, Scalar, Shape};
use crate::tools::schema::READ_MASK;

pub fn complete(snapshot: &Snapshot, waiting: &Waiting, span: Span, offset: usize) -> Option<Vec<Item>> {
    let (api, method, options) = waiting.target(snapshot)?;
    let (library, text, offset) = (&api.library, span.slice(snapshot.text()), offset - span.start);
    let (root, _) = json::parse(text);
    let cursor = Cursor::at(text, &root, offset);
    let (slot, object) = (Slot::new(text, &cursor, offset)?, cursor.containers.last()?);
    let request = library.resolve_message(&api.service.methods[method].input)?;
    let keys: Vec<_> =
        cursor.path.iter().filter_map(|step| if let Step::Key(key) = step { Some(*key) } else { None }).collect();
    let stop = library.follow(request, &keys, Message::field_spelled).ok()?.pop();
    let value = |label: &str| Item::new(label, ItemKind::Value);
    let items: Vec<_> = if cursor.on_key {
        let message = stop.map_or(Some(request), |stop| stop.next)?;
        let fence = keys.iter().try_fold(&options.mask, |mask, key| mask.below(key))?;
        let absent = message
            .fields
            .iter()
            .filter(|field| fence.below(&field.name).is_some() && !is_present(object, &cursor, &field.name));
        let read_mask = (keys.is_empty() && options.read_mask && !is_present(object, &cursor, READ_MASK))
            .then(|| (Item::new(READ_MASK, ItemKind::Key), ("\"", "\"")));
        absent
            .map(|field| (field_item(&api, message, field), brackets(library, field)))
            .chain(read_mask)
            .map(|(item, brackets)| slot.key(item, false, brackets))
            .collect()
    } else {
        match library.kind(stop?.field?.1) {
            Kind::Enum(values) => values.values.iter().map(|(name, _)| slot.string(value(name))).collect(),
            Kind::Scalar(Scalar::Bool) => ["true", "false"].map(|word| slot.plain(value(word))).into(),
            Kind::Message(message) if !slot.is_quoted() && !message.full_name.starts_with("google.") => {
                vec![Item { text: "{ ".into(), closing: " }", ..slot.plain(value("{}")) }]
            }
            _ => return None,
        }
    };
    Some(items.into_iter().map(|item| Item { span: item.span.shifted(span.start), ..item }).collect())
}

fn brackets(library: &Library, field: &Field) -> (&'static str, &'static str) {
    match (field.shape, library.kind(field)) {
        (Shape::List, _) => ("[", "]"),
        (Shape::Map(_), _) => ("{", "}"),
        (_, Kind::Message(message)) if message.full_name.starts_with("google.") => ("", ""),
        (_, Kind::Message(_)) => ("{", "}"),
        (_, Kind::Enum(_) | Kind::Scalar(Scalar::String | Scalar::Bytes)) => ("\"", "\""),
        _ => ("", ""),
    }
}
