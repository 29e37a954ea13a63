//! White space, words and strings, with the slips that people make in each.

use super::{NO_COMMENTS, Parser, error};
use crate::syntax::json::{Kind, Node, is_number, quote};
use crate::syntax::position::line_end;
use crate::syntax::wording::quoted;
use crate::syntax::{Edit, Span, Text};
use std::borrow::Cow;

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn skip_trivia(&mut self) {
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

    fn word_span(&self) -> Span {
        let rest = &self.text[self.at..];
        let first = self.next_char().len_utf8().min(rest.len());
        let ends = |c: char| c.is_whitespace() || c.is_control() || "{}[]:,\"/#".contains(c);
        Span::new(self.at, self.at + rest[first..].find(ends).map_or(rest.len(), |length| first + length))
    }

    pub(super) fn word(&mut self) -> Kind<'a> {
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

    pub(super) fn unquoted(&mut self, message: &str) -> Text<'a> {
        let span = self.word_span();
        let word = span.slice(self.text);
        self.at = span.end;
        self.report(error(span, message).fix("Add the quotes", [Edit::replace(span, quote(word))]));
        Text { value: word.into(), span }
    }

    pub(super) fn quoted_oddly(&mut self) -> Option<Text<'a>> {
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
    pub(super) fn string(&mut self, closers: &[char]) -> Text<'a> {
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
