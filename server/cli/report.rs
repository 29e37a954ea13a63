//! Findings in the three formats of `check`.

use super::{Context, terminal};
use crate::analysis::diagnostics::Report;
use crate::analysis::{FileKind, Snapshot};
use crate::syntax::position::{Position, Unit, line_end, line_start};
use crate::syntax::{Code, Finding, Severity, Span, inert};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use regex::{Captures, Regex};
use ropey::Rope;
use serde_json::json;
use std::sync::LazyLock;

/// How much of a long line is shown on each side of a finding.
const MARGIN: usize = 160;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Style {
    #[default]
    Text,
    Json,
    Github,
}

pub struct Checked {
    pub snapshot: Snapshot,
    pub report: Report,
}

impl Checked {
    pub fn only(snapshot: Snapshot, finding: Finding) -> Self {
        let findings = Vec::from_iter(
            snapshot
                .workspace
                .settings
                .level(finding.code, finding.severity)
                .map(|severity| Finding { severity, ..finding }),
        );
        Self { snapshot, report: Report { findings, ..Report::default() } }
    }
}

pub fn print(context: &Context, checked: &[Checked], style: Style) -> std::io::Result<()> {
    let (mut out, mut objects) = (String::new(), Vec::new());
    for Checked { snapshot, report } in checked.iter().filter(|file| !file.report.findings.is_empty()) {
        let (path, rope) = (context.show(&snapshot.path), Rope::from_str(snapshot.text()));
        let place = |offset| {
            let Position { line, column } = Unit::Character.position(&rope, offset);
            (line + 1, column + 1)
        };
        for finding in &report.findings {
            let ((line, column), (end_line, end_column)) = (place(finding.span.start), place(finding.span.end));
            let (code, message) = (finding.code.name(), &finding.message);
            match style {
                Style::Text => out += &text(snapshot, &inert::line(&path), (line, column), finding),
                Style::Json => objects.push(json!({
                    "path": path, "line": line, "column": column, "end_line": end_line, "end_column": end_column,
                    "severity": finding.severity, "code": code, "message": message,
                })),
                Style::Github => {
                    let level = ["error", "warning", "notice"][finding.severity as usize];
                    let escape = |text: &str| inert::line(text).replace('%', "%25");
                    let file = escape(&path).replace(':', "%3A").replace(',', "%2C");
                    out += &format!(
                        "::{level} file={file},line={line},col={column},endLine={end_line},endColumn={end_column},title={code}::{}\n",
                        escape(message)
                    );
                }
            }
        }
    }
    match style {
        Style::Json => terminal::print_json(&objects),
        Style::Text if !out.is_empty() => {
            terminal::print(&format!("{out}The codes are explained in {}\n", context.host.diagnostics_page().display()))
        }
        _ => terminal::print(&out),
    }
}

fn text(snapshot: &Snapshot, path: &str, (line, column): (usize, usize), finding: &Finding) -> String {
    let (source, span) = (snapshot.text(), finding.span);
    let whole = Span::new(line_start(source, span.start), line_end(source, span.start));
    let marked = Span::new(span.start, source.floor_char_boundary(span.end.min(whole.end).min(span.start + MARGIN)));
    let shown = Span::new(
        source.ceil_char_boundary(span.start.saturating_sub(MARGIN)).max(whole.start),
        source.floor_char_boundary(marked.end + MARGIN).min(whole.end),
    );
    let mut excerpt: String = shown
        .slice(source)
        .chars()
        .map(|c| if c != '\t' && inert::deceives(c) { "?".repeat(c.len_utf8()) } else { c.into() })
        .collect();
    let marked = marked.start - shown.start..marked.end - shown.start;
    if snapshot.kind == FileKind::Configuration {
        // A cut line may start inside a string, and then there is no telling which parts are values.
        excerpt = if shown.start == whole.start {
            without_values(&excerpt, &marked, finding, snapshot)
        } else {
            String::new()
        };
    }
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let origin = annotate_snippets::Origin::path(path).line(line).char_column(column);
    let title = level.primary_title(&finding.message).id(finding.code.name());
    let snippet = Snippet::source(&excerpt).line_start(line).annotation(AnnotationKind::Primary.span(marked));
    let group = match () {
        _ if excerpt.is_empty() => title.element(origin),
        _ if shown.start == whole.start => title.element(snippet.path(path)),
        _ => title.element(origin).element(snippet),
    };
    Renderer::styled().render(&[group]) + "\n\n"
}

/// Any string in a configuration may be a key, also where it does not evaluate. Only the one that the finding quotes anyway is shown.
fn without_values(line: &str, marked: &std::ops::Range<usize>, finding: &Finding, snapshot: &Snapshot) -> String {
    static STRING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"("(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?)(\s*:)?"#).expect("the pattern is valid")
    });
    let may_be_about_a_key = matches!(
        finding.code,
        Code::Jsonnet | Code::ApiKey | Code::MissingField | Code::WrongType | Code::Untrusted | Code::NoAiService
    );
    let mask = |found: &Captures| {
        let (range, text) = (found.get_match().range(), &found[0]);
        let is_marked = range.start <= marked.start
            && marked.end <= range.end
            && !may_be_about_a_key
            && snapshot.workspace.keys.hide(text) == text;
        if is_marked || found.get(2).is_some() || text.len() < 3 {
            text.to_owned()
        } else {
            format!("\"{}\"", "*".repeat(text.len() - 2))
        }
    };
    STRING.replace_all(line, mask).into()
}
