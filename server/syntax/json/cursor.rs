//! What an offset points at, in a tree that may be half typed.

use super::{Kind, Node};
use crate::syntax::Text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step<'n> {
    Key(&'n str),
    Index(usize),
}

#[derive(Debug)]
pub struct Cursor<'n, 'a> {
    /// From the root to the innermost one.
    pub containers: Vec<&'n Node<'a>>,
    /// To the value at the cursor, or on a key to its object.
    pub path: Vec<Step<'n>>,
    pub on_key: bool,
    /// The string or word there, if one has been started.
    pub text: Option<&'n Text<'a>>,
    pub is_quoted: bool,
    /// The value there, or on a key the one that follows.
    pub value: Option<&'n Node<'a>>,
}

impl<'n, 'a> Cursor<'n, 'a> {
    pub fn at(source: &str, root: &'n Node<'a>, offset: usize) -> Self {
        let mut cursor =
            Self { containers: Vec::new(), path: Vec::new(), on_key: false, text: None, is_quoted: false, value: None };
        let mut node = root;
        while holds(source, node, offset) {
            cursor.containers.push(node);
            if let Kind::Array(items) = &node.kind {
                let index = items.partition_point(|item| item.span.end < offset);
                cursor.path.push(Step::Index(index));
                match items.get(index).filter(|item| item.span.touches(offset)) {
                    Some(item) => node = item,
                    None => return cursor,
                }
                continue;
            }
            let member = node.members().iter().rfind(|member| member.key_span.start <= offset);
            let awaits_value = |end: usize| source[end..offset].trim() == ":";
            match member {
                Some(member) if member.key_span.touches(offset) => {
                    let is_quoted = member.key.span != member.key_span;
                    return Self {
                        on_key: true,
                        text: Some(&member.key),
                        is_quoted,
                        value: Some(&member.value),
                        ..cursor
                    };
                }
                Some(member) if member.value.span.touches(offset) || awaits_value(member.key_span.end) => {
                    cursor.path.push(Step::Key(&member.key));
                    node = &member.value;
                }
                _ => return Self { on_key: true, ..cursor },
            }
        }
        let text = node.text().filter(|_| node.span.touches(offset));
        Self { text, is_quoted: text.is_some() && node.string().is_some(), value: Some(node), ..cursor }
    }
}

/// Whether `offset` is between the node's brackets. One that is never closed holds its own end.
fn holds(source: &str, node: &Node, offset: usize) -> bool {
    let last_child =
        node.items().last().map(|item| item.span.end).or(node.members().last().map(|member| member.span().end));
    let is_closed = source[..node.span.end].ends_with(['}', ']']) && last_child != Some(node.span.end);
    node.is_container()
        && node.span.start < offset
        && (offset < node.span.end || (offset == node.span.end && !is_closed))
}
