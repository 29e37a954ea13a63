//! Keys and values of `.toolset` and `.sgpt.json`, as the table of formats has them.

use super::slot::Slot;
use super::{Item, ItemKind, names, toolset};
use crate::analysis::{FileKind, Snapshot};
use crate::syntax::format::{Names, Type};
use crate::syntax::json::{Cursor, Node};

/// What surrounds the cursor once a key of this type is completed.
pub fn brackets(kind: &Type) -> (&'static str, &'static str) {
    match kind {
        Type::String(_) | Type::Mask | Type::Enum(_) | Type::Choice(_) => ("\"", "\""),
        Type::List(Type::Message(_)) => ("[{ ", " }]"),
        Type::List(_) => ("[\"", "\"]"),
        Type::Message(_) | Type::Map(..) => ("{ ", " }"),
        Type::Bool | Type::Integer | Type::Depth => ("", ""),
    }
}

pub fn complete(snapshot: &Snapshot, offset: usize) -> Option<Vec<Item>> {
    let text = snapshot.text();
    let (root, format) = snapshot.kind.tree(text)?;
    if text.trim().is_empty() && snapshot.kind == FileKind::ToolSet {
        let closing = "\",\n  \"tool_sets\": [\n    { \"service_full_name\": \"\" }\n  ]\n}";
        let item = Item::new("tool set", ItemKind::Keyword).detail("A new tool set");
        return Some(vec![Item {
            span: crate::syntax::Span::at(offset),
            text: "{\n  \"engine_service\": \"".into(),
            closing,
            ..item
        }]);
    }
    let cursor = Cursor::at(text, &root, offset);
    let (slot, (kind, _)) = (Slot::new(text, &cursor, offset)?, format.follow(&cursor.path)?);
    let container = *cursor.containers.last()?;
    let is_bare = snapshot.kind == FileKind::Configuration
        && container.members().iter().all(|member| member.key.span == member.key_span);
    let named = |names| match names {
        Names::Service | Names::Method => toolset::names(snapshot, &root, &cursor, names),
        _ => Some(names::complete(snapshot, names, slot.typed)),
    };
    let values = |labels: &[&str]| labels.iter().map(|label| Item::new(*label, ItemKind::Value)).collect::<Vec<_>>();
    Some(match (kind, cursor.on_key) {
        (Type::Message(message), true) => {
            let absent = message.fields.iter().filter(|field| !is_present(container, &cursor, field.name));
            absent
                .map(|field| {
                    slot.key(
                        Item::new(field.name, ItemKind::Key)
                            .detail(field.kind.describe().replace('`', ""))
                            .doc(field.doc),
                        is_bare,
                        brackets(&field.kind),
                    )
                })
                .collect()
        }
        (Type::Map(names, inner), true) => {
            named(*names)?.into_iter().map(|item| slot.key(item, false, brackets(inner))).collect()
        }
        (_, true) => return None,
        (Type::String(names), _) => named(*names)?.into_iter().map(|item| slot.string(item)).collect(),
        (Type::Enum(names), _) => values(&names[1..]).into_iter().map(|item| slot.string(item)).collect(),
        (Type::Bool, _) if !slot.is_quoted() => {
            values(&["true", "false"]).into_iter().map(|item| slot.plain(item)).collect()
        }
        (Type::Depth, _) => {
            toolset::depths(snapshot, &root, &cursor).into_iter().map(|item| slot.plain(item)).collect()
        }
        (Type::Mask, _) => toolset::mask_fields(snapshot, &root, &cursor, slot, offset)?,
        _ => return None,
    })
}

/// Whether a key other than the one being typed sets the field.
pub fn is_present(object: &Node, cursor: &Cursor, field: &str) -> bool {
    object.members().iter().any(|member| {
        cursor.text.is_none_or(|typed| typed.span != member.key.span)
            && crate::syntax::json::names_field(&member.key, field)
    })
}
