//! The outline of a chat file: a header of directives, then sections that each start with a mark.
//!
//! Marks count wherever a line starts with one, code fences or not, so an open fence can hide none.
//! [`defuse`] keeps other people's text from making one.

use super::Span;
use super::position::line_end;

pub const YOU: &str = "## You";
pub const ASSISTANT: &str = "## Assistant";
pub const RESULT: &str = "#### Result";
pub const ERROR: &str = "#### Error";
pub const THOUGHT: &str = "> *Thought*";
/// Parts the facts in a call's heading.
pub const DOT: &str = " · ";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    You,
    Assistant,
    Call,
    /// One line: a note, a failure, or what a turn used.
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    pub kind: Kind,
    /// The first line, without its line break.
    pub heading: Span,
    /// From the end of the heading to the last character that is not white space.
    pub body: Span,
}

impl Section {
    pub fn span(self) -> Span {
        Span::new(self.heading.start, self.body.end)
    }
}

fn mark(line: &str) -> Option<Kind> {
    match line.trim_end() {
        YOU => Some(Kind::You),
        ASSISTANT => Some(Kind::Assistant),
        line if line.starts_with("### Discovered ") || (line.starts_with("### ") && line.contains(DOT)) => {
            Some(Kind::Call)
        }
        line if ["> **Note:**", "> **Failed:**", "> **Used:**"].iter().any(|mark| line.starts_with(mark)) => {
            Some(Kind::Note)
        }
        _ => None,
    }
}

/// Each line that starts with `#` or `>`.
fn marked_lines(text: &str) -> impl Iterator<Item = Span> {
    let bytes = text.as_bytes();
    let starts = memchr::memchr2_iter(b'#', b'>', bytes)
        .filter(move |&at| at == 0 || bytes[at - 1] == b'\n' || &bytes[..at] == "\u{feff}".as_bytes());
    starts.map(|start| Span::new(start, line_end(text, start)))
}

fn headings(text: &str) -> impl Iterator<Item = (Kind, Span)> {
    marked_lines(text).filter_map(|line| Some((mark(line.slice(text))?, line)))
}

pub fn sections(text: &str) -> Vec<Section> {
    let headings: Vec<_> = headings(text).collect();
    let ends = headings.iter().skip(1).map(|(_, next)| next.start).chain([text.len()]);
    let section = |(&(kind, heading), end): (&(Kind, Span), usize)| Section {
        kind,
        heading,
        body: Span::new(heading.end, text[..end].trim_end().len().max(heading.end)),
    };
    headings.iter().zip(ends).map(section).collect()
}

/// What comes before the first section.
pub fn header(text: &str) -> &str {
    &text[..headings(text).next().map_or(text.len(), |(_, line)| line.start)]
}

/// What stands between the first pair of fences in `within`.
pub fn fenced(text: &str, within: Span) -> Option<Span> {
    let mut lines = within.slice(text).split_inclusive('\n').map(|line| (line.trim(), Span::of(line, text)));
    let (opening, first) = lines.find(|(line, _)| line.starts_with("```"))?;
    let fence = &opening[..opening.len() - opening.trim_start_matches('`').len()];
    let (_, last) = lines.find(|(line, _)| *line == fence)?;
    Some(Span::new(first.end, last.start))
}

/// The result under a call, from its heading on.
pub fn result(text: &str, call: Section) -> Option<Span> {
    let body = call.body.slice(text);
    let heading =
        marked_lines(body).find(|line| [RESULT, ERROR].iter().any(|mark| line.slice(body).starts_with(mark)))?;
    Some(Span::new(call.body.start + heading.start, call.body.end))
}

/// The quoted thought that opens a reply.
pub fn thought(text: &str, reply: Section) -> Option<Span> {
    let body = reply.body.slice(text).trim_start();
    let last = body.lines().take_while(|line| line.starts_with('>')).last().filter(|_| body.starts_with(THOUGHT))?;
    Some(Span::new(Span::of(body, text).start, Span::of(last, text).end))
}

/// Escapes each line that would read as part of the timeline or as a directive, also once a formatter has tidied it.
pub fn defuse(text: &str) -> String {
    let defused = text.split('\n').map(|line| {
        let words = line.trim_start();
        let is_mark = words.starts_with(['#', '>']) && {
            let tidy = words.trim_end_matches(['#', ' ']).split_whitespace().collect::<Vec<_>>().join(" ");
            mark(words).or(mark(&tidy)).is_some() || [RESULT, ERROR].iter().any(|mark| tidy.starts_with(mark))
        };
        let is_directive =
            super::directives::opening(words).is_some_and(|(word, _)| super::directives::Name::parse(word).is_some());
        if is_mark || is_directive {
            format!("{}\\{words}", &line[..line.len() - words.len()])
        } else {
            line.to_owned()
        }
    });
    defused.collect::<Vec<_>>().join("\n")
}
