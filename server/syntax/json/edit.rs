//! Edits of lists and objects that keep the author's layout.

use super::{Kind, Member, Node, quote};
use crate::syntax::position::line_start;
use crate::syntax::{Edit, Span};

fn elements(container: &Node) -> Vec<Span> {
    container.items().iter().map(|item| item.span).chain(container.members().iter().map(Member::span)).collect()
}

/// Adds `added`, each an item or a `"key": value`, at the end of a list or object.
pub fn append(text: &str, container: &Node, added: &[String]) -> Edit {
    let Some(last) = elements(container).pop() else { return Edit::insert(container.span.start + 1, added.join(", ")) };
    let line = line_start(text, last.start);
    let separator = match &text[line..last.start] {
        indent if indent.trim().is_empty() => {
            format!(",{}{indent}", if text[..line].ends_with("\r\n") { "\r\n" } else { "\n" })
        }
        _ => ", ".into(),
    };
    Edit::insert(last.end, added.iter().map(|element| format!("{separator}{element}")).collect::<String>())
}

/// Removes the element that starts at `start`, with one of its commas.
pub fn remove(container: &Node, start: usize) -> Edit {
    let span = |index: usize| {
        container.items().get(index).map(|item| item.span).or(container.members().get(index).map(Member::span))
    };
    let index = container.items().partition_point(|item| item.span.end <= start)
        + container.members().partition_point(|member| member.span().end <= start);
    let this = span(index).unwrap_or(Span::at(start));
    Edit::delete(match (index.checked_sub(1).and_then(span), span(index + 1)) {
        (Some(previous), _) => Span::new(previous.end, this.end),
        (None, Some(next)) => Span::new(this.start, next.start),
        (None, None) => this,
    })
}

/// Gives the field `name` of `object` a value, in place of any that it has.
pub fn set(text: &str, object: &Node, name: &str, value: &str) -> Edit {
    match object.member(name) {
        Some(member) => Edit::replace(member.value.span, value),
        None => append(text, object, &[format!("{}: {value}", quote(name))]),
    }
}

/// Adds strings to the list `name` of `object`, which need not exist.
pub fn extend(text: &str, object: &Node, name: &str, strings: &[&str]) -> Edit {
    let strings: Vec<_> = strings.iter().map(|string| quote(string)).collect();
    match object.field(name).filter(|list| matches!(list.kind, Kind::Array(_))) {
        Some(list) => append(text, list, &strings),
        None => set(text, object, name, &format!("[{}]", strings.join(", "))),
    }
}
