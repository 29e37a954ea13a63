//! The part of a chat below its header: waiting requests, and past turns that were edited.

use super::Snapshot;
use super::commands::Command;
use crate::syntax::toolset::{SchemaOptions, ToolSet};
use crate::syntax::{Action, Code, Finding, Findings, Span};
use crate::tools::Api;
use crate::tools::message::{Numbers, Request};
use crate::tools::selection::Selection;
use std::path::PathBuf;

/// What a chat's record says about its text.
#[derive(Clone, Default)]
pub struct ChatFacts {
    pub waiting: Vec<Waiting>,
    /// Headings of sections that differ from the record.
    pub edited: Vec<Span>,
    pub has_draft: bool,
    /// What the chat's state allows anywhere in it.
    pub controls: Vec<Command>,
    /// Where the controls are shown as lenses.
    pub anchor: Span,
}

#[derive(Clone)]
pub struct Waiting {
    /// Its number in the record.
    pub call: usize,
    pub section: Span,
    pub heading: Span,
    pub request: Option<Span>,
    pub toolset: PathBuf,
    pub service: String,
    pub method: String,
}

impl Waiting {
    /// The service, the method's index in it, and its configuration.
    pub(super) fn target(&self, snapshot: &Snapshot) -> Option<(Api, usize, SchemaOptions)> {
        let source = snapshot.read(&self.toolset).ok()?;
        let toolset = ToolSet::parse(&source.text);
        let api = snapshot.knowledge_for(&toolset)?.api(&self.service)?;
        let method = api.service.method(&self.method)?;
        let entries = toolset.entries().filter(|entry| entry.service().is_some_and(|name| **name == *self.service));
        let options = entries
            .map(|entry| Selection::new(&api, entry))
            .find(|selection| selection.has(method))?
            .configuration(method)
            .deriver
            .options
            .clone();
        Some((api.clone(), method.index, options))
    }
}

pub fn check(snapshot: &Snapshot, findings: &mut Findings) {
    for heading in &snapshot.chat.edited {
        let finding = Finding::new(
            Code::EditedTurn,
            *heading,
            "The past was edited here. The model sees the recorded version, not this text.",
        );
        findings.push(finding.action("Restore the recorded turns", Action::RestoreTurns));
    }
    for waiting in &snapshot.chat.waiting {
        let Some(span) = waiting.request else {
            findings.push(Finding::new(
                Code::BadRequest,
                waiting.heading,
                "The request must stand between a pair of ``` fences.",
            ));
            continue;
        };
        let Some((api, method, options)) = waiting.target(snapshot) else { continue };
        let problems = Request::parse(
            &api.library,
            &api.service.methods[method],
            &options,
            span.slice(snapshot.text()),
            Numbers::AsWritten,
        )
        .err();
        // Approving asks the server about a type that is not known yet.
        let problems = problems.into_iter().flatten().filter(|problem| problem.wanted_type.is_none());
        findings.extend(
            problems
                .map(|problem| Finding::new(Code::BadRequest, problem.span.shifted(span.start), problem.to_string())),
        );
    }
}
