//! The literals that a Jsonnet text is built around. It says where things are written, never what they evaluate to.

use super::{Kind, MAX_DEPTH, Member, Node};
use crate::syntax::position::line_end;
use crate::syntax::{Span, Text};

pub fn outline(text: &str) -> Node<'_> {
    let mut scanner = Scanner { text, at: 0, depth: 0 };
    // Commas part the bindings of a leading `local`, so the document is the last expression.
    scanner.list().pop().unwrap_or_else(|| Node::bare(text, Span::at(text.len())))
}

#[derive(Clone, Copy)]
struct Scanner<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Scanner<'a> {
    /// The next byte after white space and comments.
    fn peek(&mut self) -> Option<u8> {
        loop {
            let rest = self.text[self.at..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            self.at = self.text.len() - rest.len();
            if rest.starts_with("//") || rest.starts_with('#') {
                self.at += line_end(rest, 0);
            } else if let Some(inside) = rest.strip_prefix("/*") {
                self.at += inside.find("*/").map_or(rest.len(), |end| end + 4);
            } else {
                return rest.bytes().next();
            }
        }
    }

    /// Takes the next element's leading comma, or says that the brackets end here.
    fn more(&mut self) -> bool {
        while self.peek() == Some(b',') {
            self.at += 1;
        }
        let ends = matches!(self.peek(), None | Some(b'}' | b']' | b')'));
        self.at = (self.at + usize::from(ends)).min(self.text.len());
        !ends
    }

    fn list(&mut self) -> Vec<Node<'a>> {
        std::iter::from_fn(|| self.more().then(|| self.expression())).collect()
    }

    fn members(&mut self) -> Vec<Member<'a>> {
        let mut members = Vec::new();
        while self.more() {
            let key = self.token();
            let Some(name) = key.text().cloned() else { continue };
            let operator = self.colon();
            let value = match &*name {
                _ if operator > 0 => self.expression(),
                "local" | "assert" => {
                    self.expression();
                    continue;
                }
                _ => Node::bare(self.text, Span::at(key.span.end)),
            };
            // A hidden field is a helper, not part of the configuration.
            if operator != 2 {
                members.push(Member { key: name, key_span: key.span, value });
            }
        }
        members
    }

    /// Takes `:`, `+:`, `::` and the like, and counts the colons.
    fn colon(&mut self) -> usize {
        self.peek();
        let rest = &self.text[self.at..];
        let unsigned = rest.strip_prefix('+').unwrap_or(rest);
        let colons = unsigned.bytes().take_while(|byte| *byte == b':').count();
        if colons > 0 {
            self.at += rest.len() - unsigned.len() + colons;
        }
        colons
    }

    fn next_is_key(mut self) -> bool {
        !matches!(self.peek(), Some(b'{' | b'[' | b'(')) && self.token().text().is_some() && self.colon() > 0
    }

    /// A lone literal, else the last object or list in the expression, else the expression as it is written.
    fn expression(&mut self) -> Node<'a> {
        let before = self.at;
        let mut tokens: Vec<Node> = Vec::new();
        loop {
            let line = self.at;
            match self.peek() {
                None | Some(b',' | b'}' | b']' | b')') => break,
                _ if self.text[line..self.at].contains('\n') && self.next_is_key() => break,
                Some(b';') => {
                    self.at += 1;
                    tokens.clear();
                }
                Some(next) => {
                    let is_suffix = matches!(next, b'[' | b'(')
                        && self.text[..self.at].ends_with(|c: char| c.is_alphanumeric() || ")]".contains(c));
                    let token = self.token();
                    tokens.push(if is_suffix { Node::bare(self.text, token.span) } else { token });
                }
            }
        }
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            return Node::bare(self.text, Span::at(before + line_end(&self.text[before..self.at], 0)));
        };
        let whole = Node::bare(self.text, Span::new(first.span.start, last.span.end));
        let is_lone = tokens.len() == 1;
        tokens.into_iter().rfind(|token| is_lone || token.is_container()).unwrap_or(whole)
    }

    fn token(&mut self) -> Node<'a> {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let kind = match rest.chars().next() {
            Some('{' | '[' | '(') if self.depth >= MAX_DEPTH => {
                self.at = self.text.len();
                Kind::Null
            }
            Some(open @ ('{' | '[' | '(')) => {
                (self.at, self.depth) = (start + 1, self.depth + 1);
                let kind = match open {
                    '{' => Kind::Object(self.members()),
                    '[' => Kind::Array(self.list()),
                    _ => self.list().pop().map_or(Kind::Null, |inner| inner.kind),
                };
                self.depth -= 1;
                kind
            }
            Some(mark @ ('"' | '\'')) => {
                let mut escaped = false;
                let ends = |c: char| {
                    let was_escaped = escaped;
                    escaped = c == '\\' && !was_escaped;
                    !was_escaped && (c == mark || matches!(c, '\n' | '\r'))
                };
                let length = rest[1..].find(ends).unwrap_or(rest.len() - 1);
                let span = Span::new(start + 1, start + 1 + length);
                self.at = span.end + usize::from(self.text[span.end..].starts_with(mark));
                Kind::String(Text { value: span.slice(self.text).into(), span })
            }
            first => {
                let block = rest.strip_prefix("|||").map(|inside| inside.find("|||").map_or(rest.len(), |end| end + 6));
                let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
                self.at += block.unwrap_or(word.max(first.map_or(0, char::len_utf8)));
                return Node::bare(self.text, Span::new(start, self.at));
            }
        };
        Node { span: Span::new(start, self.at), kind }
    }
}
