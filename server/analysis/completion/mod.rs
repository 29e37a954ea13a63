//! Completion. Every item names the exact text that it replaces, so no editor has to guess where a word starts.

mod directives;
mod names;
mod request;
mod slot;
mod table;
mod toolset;

pub use names::{CalledTool, called_tools};

use super::{FileKind, Snapshot};
use crate::syntax::Span;

/// With more matches than this, the list is cut and asked for again as the user types.
const MAX_ITEMS: usize = 500;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ItemKind {
    #[default]
    Value,
    Key,
    Service,
    Method,
    Artifact,
    File,
    Folder,
    Keyword,
}

#[derive(Clone, Debug, Default)]
pub struct Item {
    pub label: String,
    pub kind: ItemKind,
    pub detail: String,
    /// Markdown.
    pub doc: String,
    pub span: Span,
    pub text: String,
    /// Goes after the cursor, in editors that can place one.
    pub closing: &'static str,
}

impl Item {
    fn new(label: impl Into<String>, kind: ItemKind) -> Self {
        Self { label: label.into(), kind, ..Self::default() }
    }

    fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    fn doc(self, doc: impl Into<String>) -> Self {
        Self { doc: doc.into(), ..self }
    }
}

pub fn complete(snapshot: &Snapshot, offset: usize) -> Vec<Item> {
    let waiting = snapshot
        .chat
        .waiting
        .iter()
        .find_map(|waiting| Some((waiting, waiting.request.filter(|span| span.touches(offset))?)));
    let items = match (snapshot.kind, waiting) {
        (_, Some((waiting, span))) => request::complete(snapshot, waiting, span, offset),
        (FileKind::Chat, _) if offset > crate::syntax::timeline::header(snapshot.text()).len() => None,
        (FileKind::Role | FileKind::Chat, _) => directives::complete(snapshot, offset),
        (FileKind::ToolSet | FileKind::Configuration, _) => table::complete(snapshot, offset),
        _ => None,
    };
    let mut items = items.unwrap_or_default();
    if items.len() > MAX_ITEMS {
        let typed = snapshot.text()[items[0].span.start..offset].to_lowercase();
        items.retain(|item| {
            let mut letters = item.label.chars().flat_map(char::to_lowercase);
            typed.chars().all(|wanted| letters.any(|letter| letter == wanted))
        });
        items.truncate(MAX_ITEMS);
    }
    items
}
