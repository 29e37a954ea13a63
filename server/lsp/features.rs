//! Requests about one document.

use super::convert::{self, markdown};
use super::{Session, View};
use crate::analysis::actions::{self, Offer};
use crate::analysis::commands::{self, Command};
use crate::analysis::completion::{self, Item, ItemKind};
use crate::analysis::diagnostics::fix;
use crate::analysis::navigation::{self, Changes};
use crate::analysis::{FileKind, hints, hover, outline};
use crate::host::Freshness;
use crate::syntax::position::{line_end, line_start};
use crate::syntax::{Action, Edit, Fix, Span, json};
use crate::workspace::graph::Kind;
use tower_lsp_server::ls_types::*;

const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.toolset");

impl Session {
    pub(super) async fn completion(&self, at: TextDocumentPositionParams) -> Option<CompletionResponse> {
        let view = self.view(&at.text_document.uri, |kind| Freshness::Recent.in_file(kind)).await?;
        let found = completion::complete(&view.snapshot, view.text.offset(at.position));
        if found.is_empty() {
            self.host.enable_file(&view.snapshot, false);
        }
        let items = found.into_iter().enumerate().map(|(rank, item)| self.completion_item(&view, rank, item)).collect();
        // Spellings and engines change the list as the user types, so the editor must not filter an old one.
        Some(CompletionResponse::List(CompletionList { is_incomplete: true, items }))
    }

    fn completion_item(&self, view: &View, rank: usize, item: Item) -> CompletionItem {
        let kind = match item.kind {
            ItemKind::Value => CompletionItemKind::VALUE,
            ItemKind::Key => CompletionItemKind::PROPERTY,
            ItemKind::Service => CompletionItemKind::INTERFACE,
            ItemKind::Method => CompletionItemKind::METHOD,
            ItemKind::Artifact => CompletionItemKind::MODULE,
            ItemKind::File => CompletionItemKind::FILE,
            ItemKind::Folder => CompletionItemKind::FOLDER,
            ItemKind::Keyword => CompletionItemKind::KEYWORD,
        };
        let is_snippet = self.editor().has_snippets && !item.closing.is_empty();
        let escaped = |text: &str| text.replace('\\', "\\\\").replace('$', "\\$");
        let text = match item.kind {
            _ if is_snippet => format!("{}$0{}", escaped(&item.text), escaped(item.closing)),
            // The cursor ends up after the text, where the user goes on typing.
            ItemKind::Key | ItemKind::Method if !item.closing.is_empty() => {
                format!("{} ", item.text.trim_end_matches(['"', '[', '{', ' ']))
            }
            _ => item.text,
        };
        CompletionItem {
            kind: Some(kind),
            detail: Some(item.detail).filter(|detail| !detail.is_empty()),
            documentation: (!item.doc.is_empty()).then(|| Documentation::MarkupContent(markdown(item.doc))),
            sort_text: Some(format!("{rank:03}")),
            filter_text: Some(item.label.clone()),
            insert_text_format: is_snippet.then_some(InsertTextFormat::SNIPPET),
            text_edit: Some(TextEdit::new(view.text.range(item.span), text).into()),
            label: item.label,
            ..Default::default()
        }
    }

    pub(super) async fn hover(&self, at: TextDocumentPositionParams) -> Option<Hover> {
        let view = self.quick_view(&at.text_document.uri).await?;
        let (span, text) = hover::hover(&view.snapshot, view.text.offset(at.position))?;
        Some(Hover { contents: HoverContents::Markup(markdown(text)), range: Some(view.text.range(span)) })
    }

    pub(super) async fn hints(&self, params: InlayHintParams) -> Option<Vec<InlayHint>> {
        let view = self.view(&params.text_document.uri, |_| Freshness::Unneeded).await?;
        let hint = |(offset, label): (usize, String)| InlayHint {
            position: view.text.position(offset),
            label: label.into(),
            padding_left: Some(true),
            padding_right: None,
            kind: None,
            text_edits: None,
            tooltip: None,
            data: None,
        };
        Some(hints::hints(&view.snapshot, view.text.span(params.range)).into_iter().map(hint).collect())
    }

    pub(super) async fn lenses(&self, uri: &Uri) -> Option<Vec<CodeLens>> {
        let view = self.view(uri, |_| Freshness::Unneeded).await?;
        let lens = |(span, command)| CodeLens {
            range: view.text.range(span),
            command: Some(convert::command(command, uri)),
            data: None,
        };
        Some(hints::lenses(&view.snapshot).into_iter().map(lens).collect())
    }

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

    pub(super) async fn definition(&self, at: TextDocumentPositionParams) -> Option<Location> {
        let view = self.quick_view(&at.text_document.uri).await?;
        self.location(navigation::definition(&view.snapshot, view.text.offset(at.position))?)
    }

    pub(super) async fn references(&self, at: TextDocumentPositionParams) -> Option<Vec<Location>> {
        let view = self.view(&at.text_document.uri, |_| Freshness::Recent).await?;
        Some(
            navigation::references(&view.snapshot, view.text.offset(at.position))
                .into_iter()
                .filter_map(|found| self.location(found))
                .collect(),
        )
    }

    pub(super) async fn follow_moves(&self, moves: Vec<FileRename>) -> Option<WorkspaceEdit> {
        let mut changes = Changes::default();
        for FileRename { old_uri, new_uri } in moves {
            let (from, to) = (convert::path(&old_uri.parse().ok()?)?, convert::path(&new_uri.parse().ok()?)?);
            let snapshot = self.host.snapshot(&from, None, Freshness::Exact).await;
            for (path, (text, edits)) in navigation::follow_move(&snapshot, &from, &to).edits {
                changes.edits.entry(path).or_insert((text, Vec::new())).1.extend(edits);
            }
        }
        (!changes.edits.is_empty()).then(|| self.changes(changes))
    }

    pub(super) async fn links(&self, uri: &Uri) -> Option<Vec<DocumentLink>> {
        let view = self.view(uri, |_| Freshness::Unneeded).await?;
        let link = |(span, path): (Span, std::path::PathBuf)| DocumentLink {
            range: view.text.range(span),
            target: self.uri(&path),
            tooltip: None,
            data: None,
        };
        Some(navigation::links(&view.snapshot).into_iter().map(link).collect())
    }

    pub(super) async fn symbols(&self, uri: &Uri) -> Option<Vec<DocumentSymbol>> {
        let view = self.view(uri, |_| Freshness::Unneeded).await?;
        Some(outline::symbols(&view.snapshot).into_iter().map(|found| symbol(&view, found)).collect())
    }

    pub(super) async fn workspace_symbols(&self, query: &str) -> Vec<WorkspaceSymbol> {
        let (folders, query) = (self.host.workspaces.folders.lock().clone(), query.to_lowercase());
        let mut symbols = Vec::new();
        for folder in folders {
            let snapshot = self.host.snapshot_at(&folder, Freshness::Recent).await;
            let artifacts = snapshot
                .graph
                .iter()
                .flat_map(|graph| &graph.artifacts)
                .filter(|artifact| artifact.selector().to_lowercase().contains(&query));
            symbols.extend(artifacts.take(1000).filter_map(|artifact| {
                let location = OneOf::Left(Location::new(self.uri(&artifact.path)?, Range::default()));
                let kind = if artifact.kind == Kind::Role { SymbolKind::CLASS } else { SymbolKind::INTERFACE };
                Some(WorkspaceSymbol {
                    name: artifact.selector(),
                    kind,
                    container_name: Some(artifact.kind.noun().into()),
                    location,
                    tags: None,
                    data: None,
                })
            }));
        }
        symbols
    }

    pub(super) async fn formatting(&self, uri: &Uri) -> Option<Vec<TextEdit>> {
        let view =
            self.view(uri, |_| Freshness::Unneeded).await.filter(|view| view.snapshot.kind == FileKind::ToolSet)?;
        Some(view.text.edits(Edit::between(0, view.snapshot.text(), &json::layout(view.snapshot.text()).ok()?)))
    }
}

#[allow(deprecated)]
fn symbol(view: &View, found: outline::Symbol) -> DocumentSymbol {
    let kind = match found.kind {
        outline::SymbolKind::Service => SymbolKind::INTERFACE,
        outline::SymbolKind::Method => SymbolKind::METHOD,
        outline::SymbolKind::Key => SymbolKind::KEY,
        outline::SymbolKind::Turn => SymbolKind::STRING,
    };
    let children =
        (!found.children.is_empty()).then(|| found.children.into_iter().map(|child| symbol(view, child)).collect());
    let range = view.text.range(found.span);
    let selection_range = if found.name_span == found.span { range } else { view.text.range(found.name_span) };
    DocumentSymbol {
        name: found.name,
        kind,
        range,
        selection_range,
        children,
        detail: None,
        tags: None,
        deprecated: None,
    }
}

pub fn folds(view: &View, keep: impl Fn(&outline::Fold) -> bool) -> Vec<FoldingRange> {
    let line = |offset| view.text.rope.byte_to_line(offset) as u32;
    let range = |fold: outline::Fold| FoldingRange {
        start_line: line(fold.span.start),
        end_line: line(fold.span.end).saturating_sub(fold.keeps_last_line.into()),
        ..Default::default()
    };
    outline::folds(&view.snapshot)
        .into_iter()
        .filter(keep)
        .map(range)
        .filter(|range| range.start_line < range.end_line)
        .collect()
}
