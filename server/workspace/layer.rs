//! One configuration file: evaluated, decoded, and held to the trust that it has.

use super::configuration::{Configuration, typed};
use super::disk::Source;
use super::jsonnet::{self, Evaluation};
use super::secrets::Secrets;
use super::trust::{self, Grant};
use super::{ConfigurationFile, Environment, Standing, grants};
use crate::syntax::format::{self, CONFIGURATION};
use crate::syntax::json::{self, Cursor, Node, Step};
use crate::syntax::position::line_end;
use crate::syntax::{Code, Edit, Finding, Findings, Span};
use serde_json::Value;
use std::path::Path;

pub struct Layer {
    pub file: ConfigurationFile,
    pub value: Value,
    pub configuration: Configuration,
    pub secrets: Secrets,
    pub evaluation: Evaluation,
}

/// Where a value of the evaluated configuration is written.
pub struct Place {
    pub span: Span,
    /// The span is the inside of a string that says exactly this value.
    pub is_literal: bool,
}

impl Layer {
    pub(super) fn load(environment: &Environment, file: ConfigurationFile) -> Self {
        let is_own = file.standing == Standing::Own;
        // Nothing is sent by evaluating, so a file that was trusted once may show whether it still does the same.
        if is_own || trust::covers(environment, &file.path, &[]) {
            let layer = Self::evaluate(environment, file.clone(), None);
            if is_own || trust::covers(environment, &file.path, &layer.grants(environment)) {
                return layer;
            }
        }
        let root = file.folder().to_owned();
        let mut layer = Self::evaluate(environment, file, Some(&root));
        if layer.evaluation.is_blind
            || !grants::of_settings(environment, &layer.evaluation, &layer.configuration).is_empty()
        {
            layer.file.standing = Standing::Withheld;
        }
        layer
    }

    fn grants(&self, environment: &Environment) -> Vec<Grant> {
        [
            grants::of_settings(environment, &self.evaluation, &self.configuration),
            grants::of_reading(environment, &self.evaluation),
        ]
        .concat()
    }

    /// What to grant when the user trusts the file as it is now.
    pub(super) fn wishes(&self, environment: &Environment) -> Vec<Grant> {
        [self.grants(environment), grants::of_unset_variables(&self.evaluation, &self.configuration)].concat()
    }

    fn evaluate(environment: &Environment, mut file: ConfigurationFile, confined_to: Option<&Path>) -> Self {
        let Source { text, .. } = file.source.clone();
        let evaluation = if file.is_read {
            jsonnet::evaluate(&environment.program, &file.path, &text, confined_to)
        } else {
            Evaluation::default()
        };
        let (root, _) = json::parse(&evaluation.json);
        let value = format::canonical(&root, &CONFIGURATION).unwrap_or_default();
        let configuration = typed(&value);
        let secrets = grants::secrets(environment, &evaluation, &configuration);
        let mut findings = Findings::default();
        match &evaluation.error {
            // With its inputs withheld, a sound configuration can fail too.
            Some(_) if evaluation.is_blind => file.is_read = false,
            Some((message, start, end)) => {
                let start = text.floor_char_boundary(*start);
                let end = if *end == 0 {
                    line_end(&text, 0)
                } else {
                    text.ceil_char_boundary(*end).min(line_end(&text, start))
                };
                findings.push(Finding::new(Code::Jsonnet, Span::new(start, end), message));
            }
            None if !file.is_read => {}
            None if evaluation.json == **text => format::check(&text, &root, &CONFIGURATION, &mut findings),
            None => {
                let (mut of_json, outline) = (Findings::default(), json::outline(&text));
                format::check(&evaluation.json, &root, &CONFIGURATION, &mut of_json);
                findings.extend(
                    of_json.into_iter().filter_map(|finding| relocate(finding, &evaluation, &root, &text, &outline)),
                );
            }
        }
        file.findings.extend(findings.into_iter().map(|finding| without_secrets(finding, &secrets)));
        file.findings.extend(file.source.flaw_finding(Code::Jsonnet));
        Self { file, value, configuration, secrets, evaluation }
    }

    pub fn is_trusted(&self) -> bool {
        self.file.standing != Standing::Withheld
    }

    /// Where the string `value` at `path` comes from.
    pub fn place(&self, outline: &Node, path: &[Step], value: &str) -> Place {
        let text = &self.file.source.text;
        let (node, is_whole) = descend(outline, path);
        match node.string() {
            Some(string) if is_whole && **string == *value => Place { span: string.span, is_literal: true },
            _ if is_whole && node.string().is_none() => Place { span: node.head(), is_literal: false },
            // A computed list has other indexes than the literals that it is made of.
            _ => search(text, value)
                .map_or(Place { span: node.head(), is_literal: false }, |span| Place { span, is_literal: true }),
        }
    }
}

pub fn without_secrets(mut finding: Finding, secrets: &Secrets) -> Finding {
    finding.message = secrets.hide(&finding.message);
    finding.fixes.retain(|fix| secrets.hide(&fix.title) == fix.title);
    finding
}

/// The node that is furthest along `path`, and whether that is its end.
fn descend<'n, 'a>(mut node: &'n Node<'a>, path: &[Step]) -> (&'n Node<'a>, bool) {
    for step in path {
        let next = match step {
            Step::Key(key) => node.member(key).map(|member| &member.value),
            Step::Index(index) => node.items().get(*index),
        };
        let Some(next) = next else { return (node, false) };
        node = next;
    }
    (node, true)
}

fn search(text: &str, value: &str) -> Option<Span> {
    let is_quoted = |(at, _): &(usize, &str)| {
        text[..*at].ends_with(['"', '\'']) && text[at + value.len()..].starts_with(['"', '\''])
    };
    let found = text.match_indices(value).take_while(|_| !value.is_empty()).find(is_quoted);
    found.map(|(_, found)| Span::of(found, text))
}

/// Moves a finding about the evaluated JSON to the Jsonnet that it came from.
fn relocate(mut finding: Finding, evaluation: &Evaluation, root: &Node, text: &str, outline: &Node) -> Option<Finding> {
    let cursor = Cursor::at(&evaluation.json, root, finding.span.start);
    let (node, is_whole) = descend(outline, &cursor.path);
    let key = cursor
        .text
        .filter(|_| cursor.on_key)
        .and_then(|key| node.members().iter().find(|member| member.key.value == key.value));
    if evaluation.is_blind && finding.code == Code::MissingField && !node.is_container() {
        return None;
    }
    let (old, new) = (finding.span, key.map_or(node.head(), |member| member.key.span));
    let unquoted = |span: Span, text| span.slice(text).trim_matches(['"', '\'']);
    let is_same = is_whole
        && old.end - old.start == new.end - new.start
        && unquoted(old, &evaluation.json) == unquoted(new, text)
        && !cursor.value.is_some_and(|value| !cursor.on_key && value.is_container());
    finding.fixes.retain(|fix| {
        is_same && fix.edits.iter().all(|edit| old.touches(edit.span.start) && old.touches(edit.span.end))
    });
    for Edit { span, .. } in finding.fixes.iter_mut().flat_map(|fix| &mut fix.edits) {
        *span = Span::new(span.start - old.start, span.end - old.start).shifted(new.start);
    }
    Some(Finding { span: new, ..finding })
}
