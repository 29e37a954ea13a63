//! The files that `check` and `fmt` work on.

use super::Context;
use crate::analysis::FileKind;
use crate::workspace::graph::{FOLDER, Graph, Kind};
use crate::workspace::{disk, normalise, real};
use anyhow::{Context as _, ensure};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Default)]
pub struct Files {
    pub paths: Vec<PathBuf>,
    /// Found by a scan in places where SGPT does not look.
    pub strays: Vec<PathBuf>,
    pub obstacles: Vec<(PathBuf, String)>,
    /// Each workspace that was scanned, by its directory.
    pub graphs: HashMap<PathBuf, Arc<Graph>>,
}

/// The files named, and those of the repository under each folder named. With neither, the whole repository.
pub async fn gather(context: &Context, named: &[PathBuf]) -> anyhow::Result<Files> {
    let mut files = Files::default();
    let whole = [context.snapshot().await.workspace.directory.clone()];
    for path in if named.is_empty() { &whole } else { named } {
        path.symlink_metadata().with_context(|| path.display().to_string())?;
        if !path.is_dir() {
            let kind = FileKind::of(&context.host.environment, &normalise(path));
            ensure!(
                kind != FileKind::Other,
                "{} is not a tool set, a role, a chat or a configuration file.",
                path.display()
            );
            files.paths.push(normalise(path));
            continue;
        }
        let folder = if path.ends_with(FOLDER) { normalise(path) } else { real(path) };
        let workspace = context.host.workspaces.at(&folder).await.workspace.clone();
        let graph = files
            .graphs
            .entry(workspace.directory.clone())
            .or_insert_with(|| Arc::new(Graph::scan_with_aliases(&workspace)))
            .clone();
        let is_below = |path: &PathBuf| path.starts_with(&folder);
        files
            .paths
            .extend(workspace.files().map(|file| file.path.clone()).filter(|path| named.is_empty() || is_below(path)));
        files.paths.extend(
            graph
                .artifacts
                .iter()
                .filter(|artifact| artifact.import.is_none())
                .map(|artifact| artifact.path.clone())
                .filter(is_below),
        );
        if workspace.root.is_none() {
            files.paths.extend(
                disk::entries(&folder.join(FOLDER))
                    .into_iter()
                    .filter(|path| Kind::of(&path.to_string_lossy()).is_some()),
            );
        }
        files.strays.extend(graph.strays.iter().filter(|path| is_below(path)).cloned());
        files.obstacles.extend(graph.obstacles.iter().filter(|(path, _)| is_below(path)).cloned());
    }
    let mut seen = std::collections::HashSet::new();
    files.paths.retain(|path| seen.insert(path.clone()));
    files.strays.retain(|path| seen.insert(path.clone()));
    ensure!(
        !files.paths.is_empty() || !named.is_empty(),
        "There is no `.sgpt.json` here or above. `toolset init` writes one."
    );
    Ok(files)
}
