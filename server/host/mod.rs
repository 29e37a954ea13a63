//! Owns the open documents, the workspaces, the engines and the chats. Hands out snapshots, and dials what is enabled.

mod chats;
mod documents;
mod graphs;
mod inventory;
mod watch;
mod workspaces;

pub use chats::NewChat;
pub use documents::{Change, Document, Documents};
pub use graphs::Freshness;
pub use inventory::Listed;
pub use watch::Watcher;

use crate::analysis::diagnostics::{self, Report};
use crate::analysis::{FileKind, Live, Need, Snapshot, expansion};
use crate::chat::Chat;
use crate::engine::Engines;
use crate::syntax::address::Address;
use crate::tools::Catalog;
use crate::workspace::disk::Source;
use crate::workspace::{Barrier, Client, Environment, Workspace};
use dashmap::DashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tokio::sync::watch::Sender;
use workspaces::Workspaces;

pub struct Host {
    pub environment: Arc<Environment>,
    pub documents: Documents,
    pub workspaces: Workspaces,
    pub engines: Engines,
    chats: DashMap<PathBuf, Arc<Chat>>,
    /// Where each client was last dialled, by workspace and name.
    dialled: DashMap<(PathBuf, String), Address>,
    /// Signalled when something other than an open document has changed.
    pub changes: Sender<()>,
}

impl Host {
    pub fn new(environment: Environment) -> Arc<Self> {
        let (environment, changes) = (Arc::new(environment), Sender::new(()));
        Arc::new(Self {
            documents: Documents::default(),
            workspaces: Workspaces::new(environment.clone(), changes.clone()),
            engines: Engines::new(environment.clone(), changes.clone()),
            chats: DashMap::new(),
            dialled: DashMap::new(),
            environment,
            changes,
        })
    }

    /// Of `path` as `document` has it, or as it is on disk. It waits for local work only.
    pub async fn snapshot(self: &Arc<Self>, path: &Path, document: Option<&Document>, graph: Freshness) -> Snapshot {
        let kind = FileKind::of(&self.environment, path);
        let chat = (kind == FileKind::Chat).then(|| self.chat(path).ok()).flatten();
        let slot = match chat.as_ref().map(|chat| chat.record().state.workspace.clone()) {
            Some(directory) => self.workspaces.at(&directory).await,
            None => self.workspaces.of(path, kind).await,
        };
        let read = document.map_or_else(
            || slot.workspace.read_file(path, kind.max_bytes()),
            |document| document.source(kind.max_bytes()),
        );
        let (source, unread) = read.map_or_else(|unread| (Source::default(), Some(unread)), |source| (source, None));
        Snapshot {
            graph: slot.graph(graph).await,
            workspace: slot.workspace.clone(),
            live: self.clone(),
            path: path.into(),
            chat: chat.map(|chat| chat.facts(&source.text)).unwrap_or_default(),
            kind,
            source,
            unread,
        }
    }

    /// For work that is about a folder rather than a file.
    pub async fn snapshot_at(self: &Arc<Self>, directory: &Path, graph: Freshness) -> Snapshot {
        let slot = self.workspaces.at(directory).await;
        let (workspace, graph) = (slot.workspace.clone(), slot.graph(graph).await);
        Snapshot {
            workspace,
            graph,
            live: self.clone(),
            path: directory.into(),
            kind: FileKind::Other,
            source: Source::default(),
            unread: None,
            chat: Default::default(),
        }
    }

    /// Local findings at once. What the file enables is dialled behind them.
    pub async fn diagnose(&self, mut snapshot: Snapshot) -> Report {
        let saved = snapshot.workspace.files().find(|file| file.path == snapshot.path);
        if matches!(snapshot.kind, FileKind::Configuration | FileKind::Settings)
            && snapshot.unread.is_none()
            && saved.is_none_or(|file| file.source.text != snapshot.source.text)
        {
            // Only this report sees the unsaved text, so nothing is ever dialled from it.
            snapshot.workspace = self.workspaces.preview(&snapshot).await;
        }
        let report = diagnostics::diagnose(&snapshot);
        report.need.iter().for_each(|need| self.enable(&snapshot.workspace, need, false));
        report
    }

    /// Dials what a tool set or a chat enables. An explicit use also dials an address that has changed.
    pub fn enable_file(&self, snapshot: &Snapshot, is_explicit: bool) {
        let toolsets = match snapshot.kind {
            FileKind::ToolSet => vec![snapshot.path.clone()],
            FileKind::Chat => {
                expansion::expand(snapshot, false).toolsets.into_iter().map(|artifact| artifact.path).collect()
            }
            _ => Vec::new(),
        };
        toolsets
            .iter()
            .filter_map(|path| expansion::need(snapshot, path))
            .for_each(|need| self.enable(&snapshot.workspace, &need, is_explicit));
    }

    fn enable(&self, workspace: &Workspace, need: &Need, is_explicit: bool) {
        let key = || (workspace.directory.clone(), need.client.name.clone());
        match &need.client.endpoint {
            Ok(endpoint) if !self.environment.offline && (is_explicit || !self.is_paused(workspace, &need.client)) => {
                self.dialled.insert(key(), endpoint.address.clone());
                self.engines.get(endpoint).enable(&need.services);
            }
            // Trusting it is the explicit use.
            Err(Barrier::Untrusted) => _ = self.dialled.remove(&key()),
            _ => {}
        }
    }

    /// To be called when files may have changed on disk.
    pub fn recheck(&self) {
        self.documents.recheck();
        self.workspaces.recheck();
        self.chats.iter().for_each(|chat| chat.refresh());
        self.changes.send_replace(());
    }

    /// This version's page of diagnostic codes, put on disk so that links to it work offline.
    pub fn diagnostics_page(&self) -> PathBuf {
        const PAGE: &str = include_str!("../../docs/diagnostics.md");
        let path = self.environment.cache.join("docs").join(env!("CARGO_PKG_VERSION")).join("diagnostics.md");
        if !path.metadata().is_ok_and(|metadata| metadata.len() == PAGE.len() as u64) {
            let _ = crate::workspace::disk::write(&path, PAGE.as_bytes());
        }
        path
    }

    /// Starts over with one client's engine, or with all.
    pub fn refresh(&self, client: Option<&Client>) {
        self.dialled.retain(|(_, name), _| client.is_some_and(|client| client.name != *name));
        self.workspaces.forget();
        self.engines.start_over(|endpoint| client.is_none_or(|client| client.endpoint.as_ref() == Ok(endpoint)));
    }
}

impl Live for Host {
    fn open_text(&self, path: &Path) -> Option<Source> {
        self.documents.at(path)?.source(FileKind::of(&self.environment, path).max_bytes()).ok()
    }

    fn catalog(&self, client: &Client) -> Arc<Catalog> {
        client.endpoint.as_ref().map(|endpoint| self.engines.get(endpoint).catalog()).unwrap_or_default()
    }

    fn is_paused(&self, workspace: &Workspace, client: &Client) -> bool {
        let dialled = self.dialled.get(&(workspace.directory.clone(), client.name.clone()));
        let is_moved =
            |endpoint: &&crate::workspace::Endpoint| dialled.is_some_and(|address| *address != endpoint.address);
        client
            .endpoint
            .as_ref()
            .ok()
            .filter(is_moved)
            .is_some_and(|endpoint| self.engines.get(endpoint).fetched().state == crate::tools::State::Idle)
    }
}
