//! Follows a dotted path through a message: into lists without an index, and into maps by key.

use super::{Field, Library, Message, Scalar, Shape, short_name};
use crate::syntax::mask::MAX_SEGMENTS;
use crate::syntax::wording::quoted;

/// Where a path has led.
#[derive(Clone, Copy)]
pub struct Stop<'a> {
    /// The last field passed, and its message.
    pub field: Option<(&'a Message, &'a Field)>,
    /// The message whose fields can come next.
    pub next: Option<&'a Message>,
    pub awaits_key: bool,
}

pub struct PathError<'a> {
    pub segment: usize,
    pub before: Stop<'a>,
}

impl PathError<'_> {
    pub fn explain(&self, segment: &str) -> String {
        match (self.before.next, self.before.field) {
            _ if self.segment >= MAX_SEGMENTS => format!("a path can have {MAX_SEGMENTS} parts at most"),
            (Some(message), _) => {
                format!("{} has no field {}", quoted(short_name(&message.full_name)), quoted(segment))
            }
            (None, Some((_, field))) => {
                format!("{} is {}, which has no fields", quoted(&field.name), quoted(&field.type_text()))
            }
            (None, None) => "the message is unknown".into(),
        }
    }
}

impl Library {
    /// Follows `segments`, letting `field` say which field a segment names. Gives the stop after each.
    pub fn follow<'a, S: AsRef<str>>(
        &'a self,
        root: &'a Message,
        segments: impl IntoIterator<Item = S>,
        field: impl Fn(&'a Message, &str) -> Option<&'a Field>,
    ) -> Result<Vec<Stop<'a>>, PathError<'a>> {
        let mut stops = Vec::new();
        let mut stop = Stop { field: None, next: Some(root), awaits_key: false };
        for (index, segment) in segments.into_iter().enumerate() {
            let named = stop.next.and_then(|message| Some((message, field(message, segment.as_ref())?)));
            stop = match (stop.field, named) {
                _ if index >= MAX_SEGMENTS => return Err(PathError { segment: index, before: stop }),
                (Some((_, map)), _) if stop.awaits_key => {
                    Stop { next: self.kind(map).message(), awaits_key: false, ..stop }
                }
                (_, Some((_, found))) => Stop {
                    field: named,
                    next: self.kind(found).message().filter(|_| !matches!(found.shape, Shape::Map(_))),
                    awaits_key: found.shape == Shape::Map(Scalar::String),
                },
                _ => return Err(PathError { segment: index, before: stop }),
            };
            stops.push(stop);
        }
        Ok(stops)
    }
}
