//! Requests whose answers only need converting: hovers, hints, navigation, outlines and formatting.

use super::convert::{self, markdown};
use super::{Session, View};
use crate::analysis::navigation::{self, Changes};
use crate::analysis::{FileKind, hints, hover, outline};
use crate::host::Freshness;
use crate::syntax::{Edit, Span, json};
use crate::workspace::graph::Kind;
use tower_lsp_server::ls_types::*;

impl Session {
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
