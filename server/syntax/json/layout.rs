//! Formatting. Every token is copied as it is written, so only white space changes.

use super::{Kind, Node, parse};
use crate::syntax::Finding;

const WIDTH: usize = 120;

/// The text laid out, or the syntax error that prevents it.
pub fn layout(text: &str) -> Result<String, Finding> {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let (root, findings) = parse(body);
    if let Some(finding) = findings.into_iter().next() {
        return Err(finding);
    }
    let mut printer = Printer { text: body, out: text[..text.len() - body.len()].to_owned(), line: 0 };
    printer.node(&root, 0);
    printer.out.push('\n');
    Ok(if text.contains("\r\n") { printer.out.replace('\n', "\r\n") } else { printer.out })
}

struct Printer<'a> {
    text: &'a str,
    out: String,
    /// Where the current line starts in `out`.
    line: usize,
}

impl Printer<'_> {
    fn node(&mut self, node: &Node, depth: usize) {
        let (open, close, children): (_, _, Vec<_>) = match &node.kind {
            Kind::Array(items) => ('[', ']', items.iter().map(|item| (None, item)).collect()),
            Kind::Object(members) => {
                ('{', '}', members.iter().map(|member| (Some(member.key_span), &member.value)).collect())
            }
            _ => return self.out.push_str(node.span.slice(self.text)),
        };
        // A line break after the opening bracket is the author's wish for one element a line.
        let is_spread =
            self.text[node.span.start + 1..].chars().take_while(char::is_ascii_whitespace).any(|c| c == '\n');
        let width: usize = children
            .iter()
            .map(|(key, value)| key.map_or(0, |key| key.end - key.start + 2) + value.span.end - value.span.start + 2)
            .sum();
        let is_flat = children.is_empty()
            || (depth > 0
                && !is_spread
                && children.iter().all(|(_, value)| !value.is_container())
                && self.out.len() - self.line + width + 3 <= WIDTH);
        self.out.push(open);
        for (index, (key, value)) in children.iter().enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            self.gap(is_flat, index > 0 || open == '{', depth + 1);
            if let Some(key) = key {
                self.out += key.slice(self.text);
                self.out += ": ";
            }
            self.node(value, depth + 1);
        }
        self.gap(is_flat, open == '{' && !children.is_empty(), depth);
        self.out.push(close);
    }

    fn gap(&mut self, is_flat: bool, is_spaced: bool, depth: usize) {
        if !is_flat {
            self.out.push('\n');
            self.line = self.out.len();
            self.out.extend(std::iter::repeat_n("  ", depth));
        } else if is_spaced {
            self.out.push(' ');
        }
    }
}
