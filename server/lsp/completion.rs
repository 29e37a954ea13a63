//! Completion items, as snippets where the editor takes them.

use super::convert::markdown;
use super::{Session, View};
use crate::analysis::completion::{self, Item, ItemKind};
use crate::host::Freshness;
use tower_lsp_server::ls_types::*;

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
}
