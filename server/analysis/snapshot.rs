//! One file and everything around it, at one moment.

use super::{ChatFacts, Knowledge};
use crate::syntax::Finding;
use crate::syntax::directives::Directives;
use crate::syntax::format::{CONFIGURATION, SETTINGS, TOOLSET, Type};
use crate::syntax::json::{self, Node};
use crate::syntax::timeline;
use crate::syntax::toolset::ToolSet;
use crate::tools::Catalog;
use crate::workspace::disk::{MAX_CHAT_BYTES, MAX_FILE_BYTES, Source};
use crate::workspace::graph::{Artifact, Graph, Kind, Miss, Resolved};
use crate::workspace::{CONFIGURATION_FILE, Client, Environment, LOCAL_CONFIGURATION_FILE, SETTINGS_FILE, Workspace};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    ToolSet,
    Role,
    Chat,
    Configuration,
    Settings,
    Other,
}

impl FileKind {
    pub const CHAT_SUFFIX: &str = ".chat.md";

    pub fn of(environment: &Environment, path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match (&*name, Kind::of(&name)) {
            (_, Some((Kind::ToolSet, _))) => Self::ToolSet,
            (_, Some((Kind::Role, _))) => Self::Role,
            (CONFIGURATION_FILE | LOCAL_CONFIGURATION_FILE, _) => Self::Configuration,
            (SETTINGS_FILE, _) => Self::Settings,
            _ if name.ends_with(Self::CHAT_SUFFIX) => Self::Chat,
            _ if path == environment.user_configuration => Self::Configuration,
            _ => Self::Other,
        }
    }

    pub fn max_bytes(self) -> usize {
        if self == Self::Chat { MAX_CHAT_BYTES } else { MAX_FILE_BYTES }
    }

    /// The text as a tree and its format, for the kinds that have one.
    pub fn tree(self, text: &str) -> Option<(Node<'_>, &'static Type)> {
        match self {
            Self::ToolSet => Some((json::parse(text).0, &TOOLSET)),
            Self::Configuration => Some((json::outline(text), &CONFIGURATION)),
            Self::Settings => Some((json::parse_toml(text).0, &SETTINGS)),
            _ => None,
        }
    }

    pub fn directives(self, text: &str) -> Option<Directives<'_>> {
        match self {
            Self::Role => Some(Directives::parse(text)),
            Self::Chat => Some(Directives::parse(timeline::header(text))),
            _ => None,
        }
    }
}

/// What only the running process knows. Asking never dials or waits.
pub trait Live: Send + Sync {
    fn open_text(&self, path: &Path) -> Option<Source>;
    fn catalog(&self, client: &Client) -> Arc<Catalog>;
    /// Whether the client's address has changed, and waits for a refresh or an explicit use.
    fn is_paused(&self, workspace: &Workspace, client: &Client) -> bool;
}

#[derive(Clone)]
pub struct Snapshot {
    pub workspace: Arc<Workspace>,
    /// Absent while a large repository is first scanned, and for kinds of file that need none.
    pub graph: Option<Arc<Graph>>,
    pub live: Arc<dyn Live>,
    pub path: PathBuf,
    pub kind: FileKind,
    pub source: Source,
    /// Why there is no text, if there is none.
    pub unread: Option<Finding>,
    pub chat: ChatFacts,
}

impl Snapshot {
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The import that this file belongs to.
    pub fn home(&self) -> Option<&str> {
        self.workspace.repository_of(&self.path).filter(|_| self.kind == FileKind::Role)?.import.as_deref()
    }

    pub fn resolve(&self, kind: Kind, selector: &str) -> Result<Resolved, Miss> {
        self.workspace.resolve(self.graph.as_deref(), kind, selector, self.home())
    }

    pub fn artifacts(&self, kind: Kind) -> impl Iterator<Item = &Artifact> {
        self.graph.iter().flat_map(move |graph| graph.of(kind))
    }

    /// Another file, as the editor has it if it is open.
    pub fn read(&self, path: &Path) -> Result<Source, Finding> {
        self.live.open_text(path).map_or_else(|| self.workspace.read_file(path, MAX_FILE_BYTES), Ok)
    }

    pub fn knowledge(&self, client: &str) -> Option<Knowledge> {
        Some(Knowledge::new(&self.workspace, self.workspace.clients.get(client)?, &*self.live))
    }

    pub fn knowledge_for(&self, toolset: &ToolSet) -> Option<Knowledge> {
        self.knowledge(toolset.engine()?)
    }
}
