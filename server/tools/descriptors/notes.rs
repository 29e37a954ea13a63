//! Comments and source positions, for the files that carry them.

use super::file::qualify;
use crate::syntax::position::Position;
use crate::tools::wire::toolset::descriptor as raw;
use bytes::Bytes;
use foldhash::HashMap;
use prost::Message;

#[derive(Default)]
pub struct Note {
    pub comment: String,
    /// Of the element's name.
    pub position: Position,
}

pub(super) fn read(bytes: &Bytes) -> HashMap<String, Note> {
    let file = raw::File::decode(bytes.clone()).unwrap_or_default();
    let info: prost_types::SourceCodeInfo =
        file.source_code_info.as_ref().map(super::decode_options).unwrap_or_default();
    let mut notes = HashMap::<String, Note>::default();
    for location in info.location {
        let (path, is_name) = match location.path.split_last() {
            Some((1, element)) if element.len() % 2 == 0 => (element, true),
            _ => (&location.path[..], false),
        };
        let Some(name) = name_at(&file, path) else { continue };
        let note = notes.entry(name).or_default();
        if let [line, column, ..] = location.span[..]
            && (is_name || note.position == Position::default())
        {
            note.position = Position { line: line.max(0) as usize, column: column.max(0) as usize };
        }
        if let Some(comment) =
            [location.leading_comments(), location.trailing_comments()].into_iter().find(|text| !text.trim().is_empty())
        {
            note.comment = comment.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n");
        }
    }
    notes
}

/// The full name of the element at a descriptor path: pairs of a field number and an index.
fn name_at(file: &raw::File, path: &[i32]) -> Option<String> {
    let (mut scope, mut messages, mut enums) = (qualify("", file.package()), &file.message_type, &file.enum_type);
    let mut inside: Option<&raw::Message> = None;
    let mut rest = path;
    while let [number, index, more @ ..] = rest {
        let index = *index as usize;
        let name = match (inside, number, more) {
            (None, 4, _) | (Some(_), 3, _) => {
                let message = messages.get(index)?;
                (inside, messages, enums) = (Some(message), &message.nested_type, &message.enum_type);
                message.name()
            }
            (None, 5, []) | (Some(_), 4, []) => enums.get(index)?.name(),
            (Some(message), 2, []) => message.field.get(index)?.name(),
            (None, 6, []) => file.service.get(index)?.name(),
            (None, 6, [2, method]) => {
                let service = file.service.get(index)?;
                return Some(format!(
                    "{}.{}",
                    qualify(&scope, service.name()),
                    service.method.get(*method as usize)?.name()
                ));
            }
            _ => return None,
        };
        (scope, rest) = (qualify(&scope, name), more);
    }
    (rest.is_empty() && !path.is_empty()).then(|| scope.to_string())
}
