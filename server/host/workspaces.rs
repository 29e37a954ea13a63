//! Which workspace a file belongs to. Each use checks the files that it was made from, so no watcher is needed to be right.

use super::graphs::Slot;
use crate::analysis::{FileKind, Snapshot};
use crate::workspace::graph::FOLDER;
use crate::workspace::{Environment, Workspace, root_of};
use dashmap::DashMap;
use parking_lot::Mutex;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tokio::sync::watch::Sender;

pub struct Workspaces {
    environment: Arc<Environment>,
    /// The folders that the editor has open, or the working directory.
    pub folders: Mutex<Vec<PathBuf>>,
    slots: DashMap<PathBuf, Arc<Slot>>,
    /// By directory, so that each is loaded once however many ask.
    loading: DashMap<PathBuf, Arc<tokio::sync::Mutex<()>>>,
    /// Held while unsaved Jsonnet runs, so that typing cannot start one process per keystroke.
    previewing: tokio::sync::Mutex<()>,
    changes: Sender<()>,
}

impl Workspaces {
    pub fn new(environment: Arc<Environment>, changes: Sender<()>) -> Self {
        Self {
            environment,
            folders: Mutex::default(),
            slots: DashMap::new(),
            loading: DashMap::new(),
            previewing: Default::default(),
            changes,
        }
    }

    /// The workspace that SGPT would see if it were run in `directory`.
    pub async fn at(&self, directory: &Path) -> Arc<Slot> {
        self.load(root_of(directory).unwrap_or(directory)).await
    }

    async fn load(&self, directory: &Path) -> Arc<Slot> {
        let loading = self.loading.entry(directory.into()).or_default().clone();
        let _turn = loading.lock().await;
        let known = self.slots.get(directory).map(|slot| slot.clone());
        if let Some(slot) = known.filter(|slot| slot.workspace.stamps.are_current()) {
            return slot;
        }
        let (environment, root) = (self.environment.clone(), directory.to_owned());
        let slot = Arc::new(Slot::new(
            blocking(move || Workspace::load(environment, &root, None)).await,
            self.changes.clone(),
        ));
        self.slots.insert(directory.into(), slot.clone());
        self.changes.send_replace(());
        slot
    }

    /// That of its nearest root, unless an open folder uses the file: as a layer, or through an import.
    pub async fn of(&self, path: &Path, kind: FileKind) -> Arc<Slot> {
        let parent = path.parent().unwrap_or(path);
        let folder = if parent.ends_with(FOLDER) { parent.parent().unwrap_or(parent) } else { parent };
        let is_layer = matches!(kind, FileKind::Configuration | FileKind::Settings);
        let root = root_of(folder);
        let folders = self.folders.lock().clone();
        for open in folders.iter().filter(|_| !folders.iter().any(|open| Some(open.as_path()) == root)) {
            let slot = self.at(open).await;
            let imports_it =
                slot.workspace.repositories.iter().any(|repository| Some(repository.root.as_path()) == root);
            let has_layer =
                path == self.environment.user_configuration || slot.workspace.files().any(|file| file.path == path);
            if if is_layer { has_layer } else { imports_it } {
                return slot;
            }
        }
        self.load(if is_layer { folder } else { root.unwrap_or(folder) }).await
    }

    /// The workspace as it would be if the snapshot's text were saved.
    pub async fn preview(&self, snapshot: &Snapshot) -> Arc<Workspace> {
        let _turn = self.previewing.lock().await;
        let Snapshot { workspace, path, source, .. } = snapshot.clone();
        Arc::new(
            blocking(move || {
                Workspace::load(workspace.environment.clone(), &workspace.directory, Some((&path, &source)))
            })
            .await,
        )
    }

    pub fn loaded(&self) -> Vec<Arc<Slot>> {
        self.slots.iter().map(|slot| slot.clone()).collect()
    }

    pub fn forget(&self) {
        self.slots.clear();
    }

    /// Also looks at local `.proto` files, which are too many to look at on every keystroke.
    pub fn recheck(&self) {
        self.slots.retain(|_, slot| {
            slot.workspace
                .clients
                .values()
                .filter_map(|client| client.protos.as_ref())
                .all(|protos| protos.is_current())
        });
    }
}

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(done) => done,
        Err(error) => {
            std::panic::resume_unwind(error.try_into_panic().unwrap_or_else(|_| Box::new("the process is ending")))
        }
    }
}
