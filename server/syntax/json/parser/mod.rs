//! Strict JSON, read to the end whatever is wrong with it.

mod tokens;

use super::{Kind, Member, Node};
use crate::syntax::position::line_end;
use crate::syntax::{Code, Edit, Finding, Findings, Span, Text};

pub const MAX_DEPTH: usize = 100;
pub const NO_COMMENTS: &str = "JSON has no comments.";

/// The tree, and a finding exactly where the text is not JSON.
pub fn parse(text: &str) -> (Node<'_>, Findings) {
    let mut parser = Parser { text, at: 0, open: Vec::new(), findings: Findings::default(), gave_up: false };
    parser.skip_trivia();
    if parser.peek().is_none() {
        parser.report(error(Span::at(0), "The file is empty: it must hold one JSON object."));
        return (Node::bare(text, Span::at(text.len())), parser.findings);
    }
    let root = parser.value();
    parser.skip_trivia();
    if parser.peek().is_some() {
        let rest = Span::new(parser.at, line_end(text, parser.at + parser.next_char().len_utf8()));
        parser.report(error(rest, "Nothing may follow the end of the JSON value."));
    }
    (root, parser.findings)
}

fn error(span: Span, message: impl Into<String>) -> Finding {
    Finding::new(Code::Syntax, span, message)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    /// The closing brackets that are due.
    open: Vec<u8>,
    findings: Findings,
    gave_up: bool,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied().filter(|_| !self.gave_up)
    }

    fn next_char(&self) -> char {
        self.text[self.at..].chars().next().unwrap_or_default()
    }

    fn take(&mut self, length: usize) -> Span {
        self.at += length;
        Span::new(self.at - length, self.at)
    }

    fn report(&mut self, finding: Finding) {
        if !self.gave_up {
            self.findings.push(finding);
            self.gave_up = self.findings.is_full();
        }
    }

    fn value(&mut self) -> Node<'a> {
        let start = self.at;
        let kind = match self.peek() {
            Some(b'{' | b'[') if self.open.len() >= MAX_DEPTH => {
                self.report(error(
                    Span::new(start, start + 1),
                    format!("The text is nested more than {MAX_DEPTH} levels deep."),
                ));
                self.gave_up = true;
                return Node::bare(self.text, Span::at(start));
            }
            Some(b'{') => Kind::Object(self.sequence(b'}', Self::member)),
            Some(b'[') => Kind::Array(self.sequence(b']', Self::item)),
            Some(b'"') => Kind::String(self.string(&['"'])),
            _ => self.quoted_oddly().map_or_else(|| self.word(), Kind::String),
        };
        Node { span: Span::new(start, self.at), kind }
    }

    /// The elements between a pair of brackets. `element` gives `None` where the closing one must have been left out.
    fn sequence<T>(&mut self, close: u8, element: fn(&mut Self) -> Option<T>) -> Vec<T> {
        let opening = self.take(1);
        self.open.push(close);
        let (mut elements, mut comma, mut last_end) = (Vec::new(), None::<Span>, self.at);
        let is_closed = loop {
            self.skip_trivia();
            match self.peek() {
                Some(byte) if byte == close => break true,
                Some(byte @ (b'}' | b']')) if self.open.contains(&byte) => break false,
                None => break false,
                Some(b',') if comma.is_none() && !elements.is_empty() => comma = Some(self.take(1)),
                Some(byte @ (b',' | b':' | b'}' | b']')) => {
                    let stray = self.take(1);
                    self.report(
                        error(stray, format!("Unexpected `{}`.", byte as char)).fix("Remove it", [Edit::delete(stray)]),
                    );
                }
                Some(_) => {
                    let Some(next) = element(self) else { break false };
                    if comma.take().is_none() && !elements.is_empty() {
                        let before = Span::new(self.text.floor_char_boundary(last_end - 1), last_end);
                        self.report(
                            error(before, "A comma is missing after this.")
                                .fix("Add the comma", [Edit::insert(last_end, ",")]),
                        );
                    }
                    elements.push(next);
                    last_end = self.at;
                }
            }
        };
        self.open.pop();
        if !is_closed {
            let finding = error(opening, format!("This `{}` is never closed.", opening.slice(self.text)));
            self.report(finding.fix(format!("Add `{}`", close as char), [Edit::insert(last_end, close as char)]));
            return elements;
        }
        self.at += 1;
        if let Some(comma) = comma {
            self.report(
                error(comma, "JSON allows no trailing comma.").safe_fix("Remove the comma", [Edit::delete(comma)]),
            );
        }
        elements
    }

    fn item(&mut self) -> Option<Node<'a>> {
        let item = self.value();
        if self.peek() == Some(b':') && self.open.contains(&b'}') && item.string().is_some() {
            self.at = item.span.start;
            return None;
        }
        Some(item)
    }

    fn member(&mut self) -> Option<Member<'a>> {
        let start = self.at;
        let key = match self.peek() {
            Some(b'"') => self.string(&['"']),
            Some(b'{') if self.open.iter().rev().nth(1) == Some(&b']') => return None,
            Some(b'{' | b'[') => {
                self.report(error(Span::new(start, start + 1), "A key is missing before this value."));
                return Some(Member {
                    key: Text { value: "".into(), span: Span::at(start) },
                    key_span: Span::at(start),
                    value: self.value(),
                });
            }
            _ => self.quoted_oddly().unwrap_or_else(|| self.unquoted("A key must be in double quotes.")),
        };
        let key_span = Span::new(start, self.at);
        self.skip_trivia();
        if self.peek() != Some(b':') {
            let finding = error(key_span, "A colon and a value must follow the key.");
            let has_value = !matches!(self.peek(), None | Some(b',' | b'}' | b']')) && !self.next_is_key();
            self.report(if has_value {
                finding.fix("Add the colon", [Edit::insert(key_span.end, ":")])
            } else {
                finding
            });
            let value = if has_value { self.value() } else { Node::bare(self.text, Span::at(key_span.end)) };
            return Some(Member { key, key_span, value });
        }
        let colon = self.take(1);
        self.skip_trivia();
        let value = if matches!(self.peek(), None | Some(b',' | b'}' | b']'))
            || (self.at > colon.end + 1 && self.next_is_key())
        {
            self.report(error(colon, "A value must follow the colon."));
            Node::bare(self.text, Span::at(self.at.min(line_end(self.text, colon.end))))
        } else {
            self.value()
        };
        Some(Member { key, key_span, value })
    }

    fn next_is_key(&self) -> bool {
        let word = self.text[self.at..].strip_prefix('"');
        word.is_some_and(|word| word.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with("\":"))
    }
}
