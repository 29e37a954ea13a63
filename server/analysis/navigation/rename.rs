//! Renaming a tool set or a role: the file moves, and every selector follows in its own spelling.

use super::references::{Use, uses};
use crate::analysis::{Snapshot, thing};
use crate::syntax::selector::{Selector, Spelling};
use crate::syntax::wording::quoted;
use crate::syntax::{Edit, Span};
use crate::workspace::graph::{Artifact, BUILT_IN_TOOLS, Kind, Target};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Default)]
pub struct Changes {
    /// Each file's text, and its edits.
    pub edits: BTreeMap<PathBuf, (Arc<String>, Vec<Edit>)>,
    /// To be done after the edits.
    pub moved: Option<(PathBuf, PathBuf)>,
}

/// The title in the selector at `offset`, and its artifact.
pub fn renamable(snapshot: &Snapshot, offset: usize) -> Option<(Span, Artifact)> {
    let mention = thing::at(snapshot, offset)?;
    let Target::Artifact(artifact) = snapshot.resolve(mention.selects()?, &mention.text).ok()?.target else {
        return None;
    };
    Some((Span::new(mention.span.end.checked_sub(artifact.title.len())?, mention.span.end), artifact))
}

pub fn rename(snapshot: &Snapshot, offset: usize, title: &str) -> Result<Changes, String> {
    let (_, artifact) =
        renamable(snapshot, offset).ok_or("Only a selector that names a tool set or a role can be renamed.")?;
    if title.is_empty() || title.contains(|c: char| c.is_control() || "/\\:\"'".contains(c)) {
        return Err(format!(
            "{} cannot be a title: give the name alone, without slashes, colons or quotes.",
            quoted(title)
        ));
    }
    let to = artifact.path.with_file_name(format!("{title}{}", artifact.kind.suffix()));
    if to.symlink_metadata().is_ok() {
        return Err(format!("{} already exists.", snapshot.workspace.environment.show(&to)));
    }
    Ok(Changes { edits: follow_move(snapshot, &artifact.path, &to).edits, moved: Some((artifact.path, to)) })
}

/// The edits that keep selectors right when a file or a folder moves.
pub fn follow_move(snapshot: &Snapshot, from: &Path, to: &Path) -> Changes {
    let respelled = |found: &Use| {
        let Target::Artifact(old) = found.resolve(snapshot)?.target else { return None };
        let new = snapshot
            .workspace
            .identify(&path_clean::clean(to.join(old.path.strip_prefix(from).ok()?)))
            .filter(|new| new.kind == old.kind)?;
        let written = Selector::parse(&found.mention.text);
        let is_shadowed =
            written.spelling == Spelling::Bare && BUILT_IN_TOOLS.iter().any(|(name, _)| *name == new.title);
        Some(new.spelled(
            found.home.as_deref().filter(|_| written.import.is_none()),
            if is_shadowed { Spelling::Canonical } else { written.spelling },
        ))
    };
    let mut changes = Changes::default();
    // The user's own configuration serves other repositories too, and is never written.
    for found in uses(snapshot, Kind::Role, |found| {
        found.mention.selects().is_some() && found.path != snapshot.workspace.environment.user_configuration
    }) {
        if let Some(selector) = respelled(&found).filter(|selector| *selector != found.mention.text) {
            changes
                .edits
                .entry(found.path)
                .or_insert((found.text, Vec::new()))
                .1
                .push(Edit::replace(found.mention.span, selector));
        }
    }
    changes
}
