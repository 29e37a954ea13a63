//! The words in a tool: comments, and what is written where options say more or a comment is lacking.

use crate::syntax::wording::{capitalised, spelled_out};
use crate::tools::Api;
use crate::tools::descriptors::{Field, Library, Message, Method, short_name};
use crate::tools::message::read_mask;
use crate::tools::wire::toolset::options::{FieldOptions, MessageOptions};

const MARKER: &str = "@comment(";

/// The full names in a comment's `@comment(…)` markers.
pub fn borrowed_comments(comment: &str) -> impl Iterator<Item = &str> {
    comment.split(MARKER).skip(1).filter_map(|rest| Some(rest.split_once(')')?.0))
}

/// An element's comment, with those that it borrows put in.
pub fn comment(library: &Library, full_name: &str) -> String {
    let own = library.comment(full_name);
    let put_in = |text: String, target: &str| text.replacen(&format!("{MARKER}{target})"), library.comment(target), 1);
    borrowed_comments(own).take(16).fold(own.to_owned(), put_in).trim().to_owned()
}

pub fn join<S: AsRef<str>>(pieces: impl IntoIterator<Item = S>, separator: &str) -> String {
    let pieces: Vec<_> = pieces.into_iter().collect();
    pieces.iter().map(AsRef::as_ref).filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(separator)
}

/// Never empty, since providers refuse a tool without a description.
pub fn method(api: &Api, method: &Method) -> String {
    let mut text = comment(&api.library, &format!("{}.{}", api.service.full_name, method.name));
    if text.is_empty() {
        let returned = short_name(method.output.as_str());
        let is_telling = returned != "Empty" && !returned.ends_with("Response");
        text = format!(
            "{}.{}",
            capitalised(&spelled_out(&method.name)),
            if is_telling { format!(" Returns {returned}.") } else { String::new() }
        );
    }
    let options = api.library.resolve_message(&method.input).map(Message::options).unwrap_or_default();
    let help = [
        Some(text),
        options.filtering.map(|_| r#"`filter` is an AIP-160 expression: compare with = != < <= > >=, test membership with :, and combine with AND, OR and NOT, as in `title = "draft*" AND size > 3`."#.into()),
        options.ordering.map(|_| "`order_by` is a comma-separated list of paths, each optionally followed by ` desc`.".into()),
        options.pagination.map(|_| "For the next page, send the response's `next_page_token` as `page_token`.".into()),
        options.update.map(|_| "`update_mask` must name each field to change.".into()),
        method.server_streaming.then(|| "The response is a stream; the result holds its first messages.".into()),
    ];
    join(help.into_iter().flatten(), "\n\n")
}

pub fn message(library: &Library, message: &Message, is_shown: impl Fn(&Field) -> bool) -> String {
    let oneofs = message.oneofs.iter().enumerate().filter_map(|(index, oneof)| {
        let members: Vec<_> = message
            .fields
            .iter()
            .filter(|field| field.oneof == Some(index) && is_shown(field))
            .map(|field| field.name.as_str())
            .collect();
        let count = if oneof.is_required() { "exactly" } else { "at most" };
        (members.len() > usize::from(!oneof.is_required()))
            .then(|| format!("Set {count} one of: {}.", members.join(", ")))
    });
    join(std::iter::once(comment(library, &message.full_name)).chain(oneofs), " ")
}

pub fn field(
    library: &Library,
    message: &Message,
    of_message: &MessageOptions,
    field: &Field,
    options: &FieldOptions,
) -> String {
    let from_options = match field.name.as_str() {
        "filter" => of_message.filtering.as_ref().map(|it| format!("Can test: {}.", it.paths.join(", "))),
        "order_by" => of_message.ordering.as_ref().map(|it| {
            format!(
                "Can sort by: {}. Default: {}.",
                it.paths.join(", "),
                it.default.as_deref().unwrap_or("unspecified")
            )
        }),
        "page_size" => of_message.pagination.map(|it| format!("Default: {}.", it.default_page_size())),
        "update_mask" => of_message.update.as_ref().map(|it| format!("Can name: {}.", it.paths.join(", "))),
        _ => None,
    };
    let own = from_options.unwrap_or_else(|| comment(library, &format!("{}.{}", message.full_name, field.name)));
    match parents(library, options).filter(|patterns| field.name == "parent" && !patterns.is_empty()) {
        Some(patterns) => {
            join([own, format!("Form: {}, with an id in place of each `-`.", patterns.join(" or "))], "\n")
        }
        None => own,
    }
}

fn parents(library: &Library, options: &FieldOptions) -> Option<Vec<String>> {
    let reference = options.resource_reference.as_ref()?;
    let (resource, _) = library.resource(reference.child_type.as_deref().unwrap_or(reference.r#type()))?;
    let parent = |pattern: &String| {
        let mut segments: Vec<_> =
            pattern.split('/').map(|segment| if segment.starts_with('{') { "-" } else { segment }).collect();
        if reference.child_type.is_some() {
            // A singleton's pattern ends in a word, not in an id.
            segments.truncate(segments.len().saturating_sub(if pattern.ends_with('}') { 2 } else { 1 }));
        }
        segments.join("/")
    };
    Some(resource.pattern.iter().map(parent).filter(|pattern| !pattern.is_empty()).collect())
}

pub fn read_mask(library: &Library, response: &Message) -> String {
    let (target, holder) = read_mask::target(library, response);
    let place = holder.map(|field| format!(" (in `{}`)", field.name)).unwrap_or_default();
    match join(target.field_names().take(40), ", ") {
        fields if fields.is_empty() => "Always *.".into(),
        fields => format!(
            "The fields of {}{place} to return, as comma-separated dotted paths, or * for all: {fields}.",
            short_name(&target.full_name)
        ),
    }
}

pub fn title(instruction: &str) -> String {
    format!("Write this first: a short title for the call. {instruction}")
}
