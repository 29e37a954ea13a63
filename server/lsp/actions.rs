//! Code actions: the fixes of nearby findings, then refactorings and commands.

use super::{Session, View, convert};
use crate::analysis::actions::{self, Offer};
use crate::analysis::commands::{self, Command};
use crate::analysis::diagnostics::fix;
use crate::syntax::position::{line_end, line_start};
use crate::syntax::{Action, Edit, Fix, Span};
use tower_lsp_server::ls_types::*;

const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.toolset");

impl Session {
    pub(super) async fn actions(&self, params: CodeActionParams) -> Option<CodeActionResponse> {
        let uri = &params.text_document.uri;
        let view = self.quick_view(uri).await?;
        let (text, span) = (view.snapshot.text(), view.text.span(params.range));
        // In editors that send only the cursor, it is seldom exactly on the finding.
        let lines = Span::new(line_start(text, span.start), line_end(text, span.end));
        let findings = self.host.diagnose(view.snapshot.clone()).await.findings;
        let mut near: Vec<_> = findings.iter().filter(|finding| finding.span.meets(lines)).collect();
        near.sort_by_key(|finding| !finding.span.meets(span));
        let mut offered = Vec::new();
        for finding in near.into_iter().take(20) {
            let diagnostics = Some(vec![self.diagnostic(&view.text, finding)]);
            let fixes = finding.fixes.iter().enumerate().filter_map(|(rank, fix)| {
                Some(CodeAction { is_preferred: Some(rank == 0), ..self.fix(&view, uri, fix)? })
            });
            offered.extend(fixes.map(|action| CodeAction {
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: diagnostics.clone(),
                ..action
            }));
        }
        let edit =
            |edit: Edit| Some(self.workspace_edit(vec![(uri.clone(), view.version, view.text.edits([edit]))], None));
        offered.extend(actions::actions(&view.snapshot, span).into_iter().map(|offer| match offer {
            Offer::Command(command) => CodeAction {
                title: command.title.clone(),
                command: Some(convert::command(command, uri)),
                ..Default::default()
            },
            Offer::Edit(title, change) => CodeAction {
                title,
                kind: Some(CodeActionKind::REFACTOR_REWRITE),
                edit: edit(change),
                ..Default::default()
            },
        }));
        let all = Edit::between(0, text, &fix::apply_safe(text, &findings).0);
        offered.extend(all.map(|change| CodeAction {
            title: "Apply all safe fixes".into(),
            kind: Some(FIX_ALL),
            edit: edit(change),
            ..Default::default()
        }));
        let is_wanted = |action: &CodeAction| {
            params.context.only.as_ref().is_none_or(|only| {
                only.iter()
                    .any(|kind| action.kind.as_ref().map_or("", CodeActionKind::as_str).starts_with(kind.as_str()))
            })
        };
        Some(offered.into_iter().filter(is_wanted).map(Into::into).collect())
    }

    fn fix(&self, view: &View, uri: &Uri, fix: &Fix) -> Option<CodeAction> {
        let command = |name| Some(Command::new(name, &fix.title));
        let (command, moved) = match &fix.action {
            None => (None, None),
            Some(Action::Trust) => (command(commands::TRUST), None),
            Some(Action::Refresh) => (command(commands::REFRESH), None),
            Some(Action::Resave) => (command(commands::RESAVE), None),
            Some(Action::RestoreTurns) => (command(commands::RESTORE), None),
            Some(Action::Create { path, text }) => (
                Some(command(commands::CREATE)?.with("target", self.uri(path)?.as_str()).with("text", text.as_str())),
                None,
            ),
            Some(Action::Move { to }) => {
                (None, Some((uri.clone(), self.uri(to).filter(|_| self.editor().renames_files)?)))
            }
        };
        let edits = Vec::from_iter(
            (!fix.edits.is_empty()).then(|| (uri.clone(), view.version, view.text.edits(fix.edits.clone()))),
        );
        let edit = (!edits.is_empty() || moved.is_some()).then(|| self.workspace_edit(edits, moved));
        Some(CodeAction {
            title: fix.title.clone(),
            edit,
            command: command.map(|command| convert::command(command, uri)),
            ..Default::default()
        })
    }
}
