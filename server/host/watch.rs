//! Watches the few folders that matter, never a tree, so that open files are rechecked without a keystroke.

use super::Host;
use crate::analysis::FileKind;
use crate::workspace::disk;
use crate::workspace::graph::FOLDER;
use notify::{EventKind, RecursiveMode, Watcher as _};
use parking_lot::Mutex;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tokio::sync::Notify;

const MAX_FOLDERS: usize = 256;

pub struct Watcher {
    watcher: Option<notify::RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    /// Files that count whatever their names: imported Jsonnet, certificates, trust records.
    inputs: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Watcher {
    /// Where the system has no watches to give, changes are still noticed at the next use.
    pub fn new(host: &Arc<Host>, touched: Arc<Notify>) -> Self {
        let (environment, inputs) = (host.environment.clone(), Arc::<Mutex<BTreeSet<PathBuf>>>::default());
        let known = inputs.clone();
        let matters = move |path: &PathBuf| {
            let is_known = !matches!(FileKind::of(&environment, path), FileKind::Other | FileKind::Chat)
                || [FOLDER, ".gitignore"].iter().any(|name| path.ends_with(name));
            is_known || known.lock().contains(path)
        };
        let host = host.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let Some(event) = event.ok().filter(|event| !matches!(event.kind, EventKind::Access(_))) else { return };
            if event.paths.iter().any(&matters) {
                touched.notify_one();
            } else if event.paths.iter().any(|path| path.extension().is_some_and(|extension| extension == "jsonl")) {
                host.chats.iter().for_each(|chat| chat.refresh());
            }
        });
        Self { watcher: watcher.ok(), watched: BTreeSet::new(), inputs }
    }

    /// Follows what is open and loaded now. `anew` is for when a watched folder may have been replaced.
    pub fn update(&mut self, host: &Host, anew: bool) {
        let Some(watcher) = &mut self.watcher else { return };
        let slots = host.workspaces.loaded();
        let _ = disk::create_private_folder(&host.environment.state.join("trust"));
        let inputs: BTreeSet<PathBuf> =
            slots.iter().flat_map(|slot| slot.workspace.stamps.paths()).map(Into::into).collect();
        let parent = |path: &Path| path.parent().map(Path::to_owned);
        let mut folders: Vec<_> = host.documents.all().iter().filter_map(|document| parent(&document.path)).collect();
        // A configuration could appear in any folder above, but most of those are busy with other things.
        folders.extend(
            inputs
                .iter()
                .filter(|path| {
                    path.exists()
                        || path.starts_with(&host.environment.state)
                        || **path == host.environment.user_configuration
                })
                .filter_map(|path| parent(path)),
        );
        for slot in &slots {
            let roots = slot
                .workspace
                .repositories
                .iter()
                .map(|repository| &repository.root)
                .chain([&slot.workspace.directory]);
            folders.extend(roots.flat_map(|root| [root.clone(), root.join(FOLDER)]));
            folders.extend(
                slot.known_graph()
                    .iter()
                    .flat_map(|graph| &graph.artifacts)
                    .take(MAX_FOLDERS)
                    .filter_map(|artifact| parent(&artifact.path)),
            );
        }
        let wanted: BTreeSet<_> = folders.into_iter().take(MAX_FOLDERS).collect();
        self.watched.difference(&wanted).for_each(|folder| _ = watcher.unwatch(folder));
        self.watched = wanted
            .into_iter()
            .filter(|folder| {
                (!anew && self.watched.contains(folder)) || watcher.watch(folder, RecursiveMode::NonRecursive).is_ok()
            })
            .collect();
        *self.inputs.lock() = inputs;
    }
}
