//! The read mask: which fields of a response the model wants back.

use crate::syntax::mask::Mask;
use crate::syntax::wording::{listed, quoted};
use crate::tools::descriptors::{Field, Library, Message, Shape};

pub const HEADER: &str = "x-read-mask-strict";

/// The message that paths start from, and the response's field that holds it, if it is not the response itself.
pub fn target<'a>(library: &'a Library, response: &'a Message) -> (&'a Message, Option<&'a Field>) {
    let is_resource = |message: &&Message| message.options().resource.is_some();
    let mut fields = response.fields.iter().filter(|field| !matches!(field.shape, Shape::Map(_)));
    let held = fields.find_map(|field| Some((library.kind(field).message().filter(is_resource)?, Some(field))));
    held.filter(|_| !is_resource(&response)).unwrap_or((response, None))
}

/// Checks a mask before anything is sent, since a server may check it only after the write.
pub fn parse(library: &Library, response: &Message, text: &str) -> Result<Mask, String> {
    let (target, _) = target(library, response);
    let mut paths = Vec::new();
    for path in text.split(',').map(str::trim).filter(|path| !matches!(*path, "" | "*")) {
        let segments: Vec<_> = path.split('.').collect();
        let stops = library.follow(target, &segments, Message::field_spelled).map_err(|error| {
            let fields = error.before.next.map(|message| format!("; its fields are {}", listed(message.field_names())));
            format!("in {}, {}{}", quoted(path), error.explain(segments[error.segment]), fields.unwrap_or_default())
        })?;
        let name = |(index, segment): (usize, &&str)| match stops[index].field {
            Some((_, field)) if index == 0 || !stops[index - 1].awaits_key => field.name.clone(),
            _ => segment.to_string(),
        };
        paths.push(segments.iter().enumerate().map(name).collect());
    }
    Ok(if text.split(',').any(|path| path.trim() == "*") { Mask::default() } else { Mask::from_paths(paths) })
}

/// The same mask from the response's root: fields beside the target, such as a page token, all stay.
pub fn from_root(library: &Library, response: &Message, mask: &Mask) -> Mask {
    match target(library, response) {
        (_, Some(holder)) if !mask.is_all() => {
            let below = |field: &Field| if field.number == holder.number { mask.clone() } else { Mask::default() };
            response.fields.iter().map(|field| (field.name.clone(), below(field))).collect()
        }
        _ => mask.clone(),
    }
}
