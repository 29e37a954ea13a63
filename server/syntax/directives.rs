//! The directives of a role, or of a chat's header.

use super::wording::{listed, quoted};
use super::{Code, Edit, Finding, Findings, Span, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Tool,
    Role,
    Model,
    File,
    Alias,
}

impl Name {
    pub const ALL: [Name; 5] = [Name::Tool, Name::Role, Name::Model, Name::File, Name::Alias];

    pub fn parse(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|name| name.word() == word)
    }

    pub fn word(self) -> &'static str {
        ["tool", "role", "model", "file", "alias"][self as usize]
    }

    pub fn doc(self) -> &'static str {
        match self {
            Name::Tool => "Enables a tool set, by its selector, or one of SGPT's built-in tools.",
            Name::Role => "Includes another role: its prompt, tools and files come first.",
            Name::Model => "Chooses the model: an alias from `models`, or `providers/P/models/M`.",
            Name::File => {
                "Sends a file, a folder's files, or with `folder/...` a whole tree. Paths start at the repository's root."
            }
            Name::Alias => "Gives this role one more name to be found by.",
        }
    }
}

#[derive(Debug)]
pub struct Directive<'a> {
    pub name: Name,
    pub value: Text<'a>,
    /// Without its line break.
    pub line: Span,
}

#[derive(Debug, Default)]
pub struct Directives<'a> {
    pub list: Vec<Directive<'a>>,
    /// What is wrong for any reader.
    pub findings: Findings,
    /// What only SGPT trips over.
    pub slips: Findings,
    prose: Vec<&'a str>,
    /// By name, whether it has had a value.
    is_set: [bool; 5],
}

impl<'a> Directives<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut parsed = Self::default();
        let body = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut lines = body.split(if body.contains('\n') { '\n' } else { '\r' });
        let mut blamed_line_ends = false;
        while let Some(whole) = lines.next() {
            let line = whole.trim_end();
            let span = Span::of(line, text);
            let Some((word, rest)) = opening(line) else {
                parsed.prose.push(whole);
                parsed.findings.extend(lookalike(line, span));
                continue;
            };
            let (mut after, spaces) = (lines.clone(), whole.trim_end_matches('\r'));
            if let (true, Some(value), Some(close)) = (rest.is_empty(), after.next(), after.next())
                && close.trim() == ")"
            {
                let spread = Span::new(span.start, Span::of(close.trim_end(), text).end);
                let joined = Edit::replace(spread, format!("{line}{})", value.trim()));
                let finding = Finding::new(Code::Directive, spread, "A directive must stand on one line.");
                parsed.findings.push(finding.safe_fix("Join the lines", [joined]));
                lines = after;
                continue;
            }
            parsed.directive(text, word, rest, span);
            if spaces != line {
                let trailing = Span::new(span.end, span.start + spaces.len());
                let finding = Finding::new(
                    Code::Directive,
                    trailing,
                    "Trailing space after a directive: SGPT would fail to load the role.",
                );
                parsed.slips.push(finding.safe_fix("Remove the trailing space", [Edit::delete(trailing)]));
            }
            if text[span.start + spaces.len()..].starts_with('\r') && !std::mem::replace(&mut blamed_line_ends, true) {
                parsed.slips.push(carriage_returns(text, span));
            }
        }
        parsed
    }

    fn directive(&mut self, text: &'a str, word: &str, rest: &'a str, line: Span) {
        let Some(name) = Name::parse(word) else {
            let words = Name::ALL.map(Name::word);
            let message = format!(
                "Unknown directive {}. SGPT reads every line that starts with `@name(`, even in a code block; it knows {}.",
                quoted(&format!("@{word}")),
                listed(words)
            );
            let finding = Finding::new(Code::Directive, Span::of(word, text), message).suggest(word, words);
            return self
                .findings
                .push(finding.fix("Indent the line, to make it text", [Edit::insert(line.start, " ")]));
        };
        let value = match rest.strip_suffix(')').and_then(one_string) {
            Some(value) => value,
            None => {
                let (finding, value) = malformed(word, rest, line);
                self.findings.push(finding);
                let Some(value) = value else { return };
                value
            }
        };
        if matches!(name, Name::Model | Name::Alias) && self.is_set[name as usize] {
            let finding = Finding::new(Code::Directive, line, format!("There can be only one `@{word}`."));
            return self.findings.push(finding.fix("Remove this one", [Edit::delete(line)]));
        }
        self.is_set[name as usize] |= !value.is_empty();
        self.list.push(Directive { name, value: Text { value: value.into(), span: Span::of(value, text) }, line });
    }

    pub fn values(&self, name: Name) -> impl Iterator<Item = &Text<'a>> {
        self.list.iter().filter(move |directive| directive.name == name).map(|directive| &directive.value)
    }

    /// The value of `@model` or `@alias`, where `""` sets nothing.
    pub fn one(&self, name: Name) -> Option<&Text<'a>> {
        self.values(name).find(|value| !value.is_empty())
    }

    pub fn at(&self, offset: usize) -> Option<&Directive<'a>> {
        self.list.iter().find(|directive| directive.line.touches(offset))
    }

    pub fn prompt(&self) -> String {
        self.prose.join("\n").trim().to_owned()
    }
}

/// The name, and what follows its parenthesis, if the line opens a directive.
pub fn opening(line: &str) -> Option<(&str, &str)> {
    let (word, rest) = line.strip_prefix('@')?.split_once('(')?;
    (!word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')).then_some((word, rest))
}

fn one_string(interior: &str) -> Option<&str> {
    interior.trim().strip_prefix('"')?.strip_suffix('"').filter(|value| !value.contains('"'))
}

/// Why the arguments are not one string, and the value that was meant where that is plain.
fn malformed<'a>(word: &str, rest: &'a str, line: Span) -> (Finding, Option<&'a str>) {
    let arguments = Span::new(line.end - rest.len() - 1, line.end);
    let finding = |cause: &str| {
        Finding::new(Code::Directive, arguments, format!("{cause} Write `@{word}(\"value\")`, alone on its line."))
    };
    let (interior, after) = rest.split_once(')').unwrap_or((rest, ""));
    if let Some(value) = one_string(interior).filter(|_| !after.is_empty()) {
        let gap = Span::new(line.end - after.len(), line.end - after.trim_start().len());
        return (
            finding("Nothing may follow a directive.").fix("Move the rest to its own line", [Edit::replace(gap, "\n")]),
            Some(value),
        );
    }
    let bare = |piece: &'a str| piece.trim().trim_matches(['"', '\'', '“', '”', '‘', '’', '`']);
    let values: Vec<_> = interior.split(',').map(bare).filter(|value| !value.is_empty()).collect();
    let finding = finding(match values.len() {
        _ if !rest.contains(')') => "The directive is not closed.",
        0 => "The directive has no value.",
        1 if interior.trim_end().ends_with(',') => "No comma may follow the value.",
        1 => "The value must be in straight double quotes, and cannot contain one.",
        _ => "A directive takes one value.",
    });
    if values.is_empty() || !after.is_empty() || values.iter().any(|value| value.contains('"')) {
        return (finding, None);
    }
    let lines: Vec<_> = values.iter().map(|value| format!("@{word}(\"{value}\")")).collect();
    let (title, edit) = (format!("Change to {}", listed(&lines)), Edit::replace(line, lines.join("\n")));
    match values[..] {
        [value] => (finding.safe_fix(title, [edit]), Some(value)),
        _ => (finding.fix(title, [edit]), None),
    }
}

/// A line that was meant as a directive, and that SGPT takes for prompt text.
fn lookalike(line: &str, span: Span) -> Option<Finding> {
    let marked = line.trim_start_matches(|c: char| c.is_whitespace() || "-*>\u{feff}\u{200b}".contains(c));
    let (word, rest) = marked.strip_prefix('@')?.split_once('(')?;
    let name = Name::parse(&word.trim().to_ascii_lowercase())?.word();
    let cause = if marked.len() < line.len() {
        "it does not start the line".into()
    } else {
        format!("it must be written exactly `@{name}(`")
    };
    let finding = Finding::new(Code::NotADirective, span, format!("This is prompt text, not a directive: {cause}."));
    Some(finding.fix("Make it a directive", [Edit::replace(span, format!("@{name}({rest}"))]))
}

fn carriage_returns(text: &str, line: Span) -> Finding {
    let kind = if text.contains('\n') { "CRLF" } else { "CR" };
    let to_lf = |(at, _)| Edit::replace(Span::new(at, at + 1 + usize::from(text[at + 1..].starts_with('\n'))), "\n");
    Finding::new(
        Code::Directive,
        line,
        format!("The file has {kind} line ends: SGPT would fail to load its directives. Save it with LF."),
    )
    .resave("Convert the line ends to LF", text.match_indices('\r').map(to_lf))
}
