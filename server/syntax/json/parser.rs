//! Strict JSON, read to the end whatever is wrong with it.

use super::{Kind, Member, Node, is_number, quote};
use crate::syntax::position::line_end;
use crate::syntax::wording::quoted;
use crate::syntax::{Code, Edit, Finding, Findings, Span, Text};
use std::borrow::Cow;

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

    #[inline]
    fn skip_trivia(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\n' | b'\t' | b'\r') => self.at += 1,
                Some(b'/' | b'#' | b'`' | ..0x20 | 0x7f..) if self.skip_foreign_trivia() => {}
                _ => return,
            }
        }
    }

    /// Comments and odd spaces, which people write and JSON forbids.
    #[cold]
    fn skip_foreign_trivia(&mut self) -> bool {
        let (rest, first) = (&self.text[self.at..], self.next_char());
        let finding = if rest.starts_with("//") || rest.starts_with("/*") || first == '#' {
            let block = rest.strip_prefix("/*").map(|inside| inside.find("*/").map_or(rest.len(), |end| end + 4));
            let comment = self.take(block.unwrap_or_else(|| line_end(rest, 0)));
            let removal = Span::new(self.text[..comment.start].trim_end().len(), comment.end);
            // A comment is the author's text, so removing it is not safe.
            error(comment, NO_COMMENTS).fix("Remove the comment", [Edit::delete(removal)])
        } else if rest.starts_with("```") {
            let fence = self.take(rest.find('\n').map_or(rest.len(), |end| end + 1));
            let fix = [Edit::delete(fence)];
            error(Span::new(fence.start, fence.start + 3), "A Markdown code fence is not JSON.")
                .fix("Remove the fence", fix)
        } else if first == '\u{feff}' {
            let mark = self.take(3);
            error(mark, "A byte order mark (BOM) is not JSON.").resave("Remove the BOM", [Edit::delete(mark)])
        } else if first.is_whitespace() || first.is_control() || first == '\u{200b}' {
            let space = self.take(first.len_utf8());
            let name = if first == '\u{a0}' { "A no-break space" } else { "An invisible character" };
            error(space, format!("{name} (U+{:04X}) is not JSON white space.", first as u32))
                .safe_fix("Replace it with a space", [Edit::replace(space, " ")])
        } else {
            return false;
        };
        self.report(finding);
        true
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

    fn word_span(&self) -> Span {
        let rest = &self.text[self.at..];
        let first = self.next_char().len_utf8().min(rest.len());
        let ends = |c: char| c.is_whitespace() || c.is_control() || "{}[]:,\"/#".contains(c);
        Span::new(self.at, self.at + rest[first..].find(ends).map_or(rest.len(), |length| first + length))
    }

    fn word(&mut self) -> Kind<'a> {
        let span = self.word_span();
        let word = span.slice(self.text);
        let kind = match word {
            "null" => Kind::Null,
            "true" | "false" => Kind::Bool(word == "true"),
            _ if is_number(word) => Kind::Number(word),
            _ if ["true", "false", "null"].contains(&word.to_ascii_lowercase().as_str()) => {
                let lower = word.to_ascii_lowercase();
                self.report(
                    error(span, format!("JSON spells this `{lower}`."))
                        .safe_fix(format!("Change to `{lower}`"), [Edit::replace(span, lower)]),
                );
                Node::bare(self.text, span).kind
            }
            _ if word.starts_with(char::is_alphabetic) => {
                return Kind::Bare(
                    self.unquoted(&format!("{} is not JSON. A string needs double quotes.", quoted(word))),
                );
            }
            _ => {
                let what = if word.contains(|c: char| c.is_ascii_digit()) { "number" } else { "value" };
                self.report(error(span, format!("{} is not a JSON {what}.", quoted(word))));
                Node::bare(self.text, span).kind
            }
        };
        self.at = span.end;
        kind
    }

    fn unquoted(&mut self, message: &str) -> Text<'a> {
        let span = self.word_span();
        let word = span.slice(self.text);
        self.at = span.end;
        self.report(error(span, message).fix("Add the quotes", [Edit::replace(span, quote(word))]));
        Text { value: word.into(), span }
    }

    fn quoted_oddly(&mut self) -> Option<Text<'a>> {
        let start = self.at;
        let (closers, name): (&[char], _) = match self.next_char() {
            '\'' => (&['\''], "single"),
            '“' | '”' | '„' => (&['”', '“', '"'], "curly"),
            '‘' | '’' => (&['’', '‘'], "curly"),
            _ => return None,
        };
        let string = self.string(closers);
        let span = Span::new(start, self.at);
        let finding = error(span, format!("JSON strings take straight double quotes, not {name} ones."));
        let is_closed = string.span.end < span.end;
        self.report(if is_closed {
            finding.safe_fix("Use straight double quotes", [Edit::replace(span, quote(&string))])
        } else {
            finding
        });
        Some(string)
    }

    #[inline]
    fn string(&mut self, closers: &[char]) -> Text<'a> {
        let rest = &self.text.as_bytes()[self.at..];
        if rest[0] == b'"'
            && let Some(length) = rest[1..].iter().position(|byte| matches!(byte, b'"' | b'\\' | ..0x20))
            && rest[length + 1] == b'"'
        {
            let span = Span::new(self.at + 1, self.at + 1 + length);
            self.at = span.end + 1;
            return Text { value: span.slice(self.text).into(), span };
        }
        self.unusual_string(closers)
    }

    /// A string with escapes or faults. One that is not closed ends with its line.
    #[cold]
    fn unusual_string(&mut self, closers: &[char]) -> Text<'a> {
        let opening = self.take(self.next_char().len_utf8());
        let mut value = String::new();
        let end = loop {
            let (end, next) = (self.at, self.next_char());
            if matches!(self.peek(), None | Some(b'\n' | b'\r')) {
                self.report(error(
                    Span::new(opening.start, end),
                    "The string is not closed before the end of the line.",
                ));
                break end;
            }
            let span = self.take(next.len_utf8());
            match next {
                _ if closers.contains(&next) => break end,
                '\\' => value.push(self.escape(span.start)),
                ..' ' => {
                    let escaped = quote(span.slice(self.text)).replace('"', "");
                    let finding = error(span, format!("A control character in a string must be written `{escaped}`."));
                    self.report(finding.safe_fix("Escape it", [Edit::replace(span, escaped)]));
                    value.push(next);
                }
                _ => value.push(next),
            }
        };
        let span = Span::new(opening.end, end);
        let written = span.slice(self.text);
        Text { value: if written == value { Cow::Borrowed(written) } else { Cow::Owned(value) }, span }
    }

    fn escape(&mut self, start: usize) -> char {
        if let Some(index) = self.peek().and_then(|byte| br#""\/bfnrt"#.iter().position(|known| *known == byte)) {
            self.at += 1;
            return b"\"\\/\x08\x0c\n\r\t"[index] as char;
        }
        let unit = |at: usize| {
            let digits = self.text.get(at..at + 6)?.strip_prefix("\\u")?;
            u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
        };
        match char::decode_utf16(unit(start).into_iter().flat_map(|first| [Some(first), unit(start + 6)]).flatten())
            .next()
        {
            Some(Ok(character)) => {
                self.at = start + 6 * character.len_utf16();
                character
            }
            Some(Err(_)) => {
                self.at = start + 6;
                self.report(error(Span::new(start, self.at), "This is half of a surrogate pair."));
                char::REPLACEMENT_CHARACTER
            }
            None => {
                let finding = error(Span::new(start, self.at), "This backslash starts no JSON escape.");
                self.report(finding.fix("Double the backslash", [Edit::insert(start, "\\")]));
                '\\'
            }
        }
    }
}
