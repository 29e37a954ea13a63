//! Keeps text from users, models and servers from acting on a terminal, a hover or a preview.

use pulldown_cmark::{Event, Parser, Tag};
use std::fmt::Write;

/// Control characters, and those that hide or reorder text.
pub fn deceives(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{a0}' | '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(character, '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}

fn escape(text: &str, keep: impl Fn(char) -> bool) -> String {
    let (mut shown, mut copied) = (String::with_capacity(text.len()), 0);
    for (at, found) in text.match_indices(|c| !matches!(c, ' '..='~') && deceives(c) && !keep(c)) {
        shown += &text[copied..at];
        found.encode_utf16().for_each(|unit| _ = write!(shown, "\\u{unit:04x}"));
        copied = at + found.len();
    }
    shown + &text[copied..]
}

/// One line, with everything deceptive spelled as an escape.
pub fn line(text: &str) -> String {
    escape(text, |_| false)
}

/// JSON with everything deceptive spelled as an escape, which leaves its value as it was.
pub fn json(text: &str) -> String {
    escape(&text.replace('\r', ""), |character| matches!(character, '\n' | '\t'))
}

/// Prose. Joiners and direction marks stay, since emoji and many scripts need them.
pub fn prose(text: &str) -> String {
    escape(&text.replace('\r', ""), |character| matches!(character, '\n' | '\t' | '\u{a0}' | '\u{200c}'..='\u{200f}'))
}

/// Text that Markdown shows letter for letter.
pub fn literal(text: &str) -> String {
    let mut shown = String::new();
    for character in prose(text).chars() {
        if "\\`*_[]<>#|~&".contains(character) {
            shown.push('\\');
        }
        shown.push(character);
    }
    shown
}

/// A code span that `text` cannot end.
pub fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_ticks(text) + 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{}{pad}{ticks}", line(text))
}

/// A code block that `text` cannot end.
pub fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_ticks(text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

fn longest_ticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// Markdown that keeps its formatting, but loads no image, holds no HTML and leaves no fence open.
pub fn markdown(text: &str) -> String {
    let mut shown = prose(text);
    // An escape can change which parts are code, so go on until nothing is left.
    for _ in 0..8 {
        let live = live_markup(&shown);
        if live.is_empty() {
            return close_fence(shown);
        }
        let escapes: Vec<_> = live.into_iter().map(|offset| super::Edit::insert(offset, "\\")).collect();
        shown = super::Edit::apply(&shown, &escapes);
    }
    fenced("", &prose(text))
}

/// Where an image, a tag or a link definition opens outside code.
fn live_markup(text: &str) -> Vec<usize> {
    if !text.contains(['<', '[']) {
        return Vec::new();
    }
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code: Vec<_> =
        Parser::new(text).into_offset_iter().filter(|(event, _)| is_code(event)).map(|found| found.1).collect();
    // A table cell or a formula can end a code span in one previewer and not in another.
    let is_sure_code = |at: usize| {
        code.get(code.partition_point(|range| range.end <= at)).is_some_and(|range| {
            let is_span = !text[range.clone()].contains('\n');
            range.start <= at && !(is_span && text[range.start..at].contains(['|', '$']))
        })
    };
    let bytes = text.as_bytes();
    let opens = |at: usize| match bytes[at] {
        b'[' => at > 0 && bytes[at - 1] == b'!',
        _ => bytes.get(at + 1).is_some_and(|next| next.is_ascii_alphabetic() || b"/!?".contains(next)),
    };
    let is_escaped = |at: usize| bytes[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
    memchr::memchr2_iter(b'<', b'[', bytes).filter(|&at| opens(at) && !is_escaped(at) && !is_sure_code(at)).collect()
}

fn close_fence(text: String) -> String {
    if !text.contains("```") && !text.contains("~~~") {
        return text;
    }
    let probe = format!("{text}\n\nend");
    let swallows_probe = |(event, range): &(Event, std::ops::Range<usize>)| {
        matches!(event, Event::Start(Tag::CodeBlock(_))) && range.end == probe.len()
    };
    let Some((_, block)) = Parser::new(&probe).into_offset_iter().find(swallows_probe) else { return text };
    let opening = probe[block].trim_start();
    let mark = opening.chars().next();
    let fence: String = opening.chars().take_while(|character| Some(*character) == mark).collect();
    format!("{}\n{fence}", text.trim_end())
}
