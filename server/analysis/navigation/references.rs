//! Every place that names a tool set, a role or a client.

use super::Destination;
use crate::analysis::thing::{self, Mention, Thing};
use crate::analysis::{FileKind, Snapshot};
use crate::syntax::format::Names;
use crate::workspace::graph::{Artifact, Kind, Resolved};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One mention in one file.
pub(super) struct Use {
    pub path: PathBuf,
    pub text: Arc<String>,
    /// The import whose role it stands in.
    pub home: Option<Arc<str>>,
    pub mention: Mention,
}

impl Use {
    pub fn resolve(&self, snapshot: &Snapshot) -> Option<Resolved> {
        snapshot
            .workspace
            .resolve(snapshot.graph.as_deref(), self.mention.selects()?, &self.mention.text, self.home.as_deref())
            .ok()
    }
}

/// The mentions that `keep` accepts, in the configuration, this file, and every artifact of `kind`.
pub(super) fn uses(snapshot: &Snapshot, kind: Kind, keep: impl Fn(&Use) -> bool + Sync) -> Vec<Use> {
    let mut files: Vec<(&Path, _)> =
        snapshot.artifacts(kind).map(|artifact| (artifact.path.as_path(), artifact.import.clone())).collect();
    files.extend(snapshot.workspace.files().map(|file| (file.path.as_path(), None)));
    if files.iter().all(|(path, _)| *path != snapshot.path) {
        files.push((&snapshot.path, None));
    }
    let in_file = |(path, home): &(&Path, Option<Arc<str>>)| {
        let text = snapshot.read(path).unwrap_or_default().text;
        let mentions = thing::all(FileKind::of(&snapshot.workspace.environment, path), &text);
        mentions
            .into_iter()
            .map(|mention| Use { path: path.into(), text: text.clone(), home: home.clone(), mention })
            .filter(&keep)
            .collect::<Vec<_>>()
    };
    files.par_iter().flat_map_iter(in_file).collect()
}

/// Of the client or the selector at `offset`, or else of the file itself.
pub fn references(snapshot: &Snapshot, offset: usize) -> Vec<Destination> {
    let mention = thing::at(snapshot, offset);
    let is_client = |mention: &Mention| matches!(mention.thing, Thing::Named(Names::Client));
    let selected = |mention: &Mention| snapshot.resolve(mention.selects()?, &mention.text).ok()?.artifact();
    let found = match mention.as_ref().filter(|mention| is_client(mention)) {
        Some(client) => {
            uses(snapshot, Kind::ToolSet, |found| is_client(&found.mention) && found.mention.text == client.text)
        }
        None => {
            let Some(Artifact { path, .. }) =
                mention.as_ref().and_then(selected).or_else(|| snapshot.workspace.identify(&snapshot.path))
            else {
                return Vec::new();
            };
            uses(snapshot, Kind::Role, |found| {
                found.resolve(snapshot).and_then(Resolved::artifact).is_some_and(|artifact| artifact.path == path)
            })
        }
    };
    found
        .into_iter()
        .map(|found| Destination::Text { path: found.path, text: found.text, span: found.mention.span })
        .collect()
}
