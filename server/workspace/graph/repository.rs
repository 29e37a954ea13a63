//! One repository's artifacts, found by path. This needs no scan, so it is always current.

use super::ignore::Rules;
use super::{Artifact, FOLDER, Kind};
use crate::workspace::disk::{MAX_FILE_BYTES, Source};
use crate::workspace::root_of;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Repository {
    /// The name that it is imported under.
    pub import: Option<Arc<str>>,
    pub root: PathBuf,
    pub(super) rules: Rules,
}

impl Repository {
    pub fn new(import: Option<&str>, root: PathBuf, ignore: &[String]) -> Self {
        Self {
            import: import.map(Into::into),
            root,
            rules: Rules::default().with("", ignore.iter().map(String::as_str)),
        }
    }

    /// The artifact that has this name, or would have it.
    pub fn artifact(&self, kind: Kind, directory: &str, title: &str) -> Artifact {
        let path = self.root.join(directory).join(FOLDER).join(format!("{title}{}", kind.suffix()));
        Artifact { kind, import: self.import.clone(), directory: directory.into(), title: title.into(), path }
    }

    pub fn find(&self, kind: Kind, directory: &str, title: &str) -> Option<Artifact> {
        let artifact = self.artifact(kind, directory, title);
        let exists = artifact.path.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir());
        // Selectors are case-sensitive, and the usual file systems elsewhere are not.
        let is_exact = || {
            cfg!(target_os = "linux") || artifact.path.ancestors().take_while(|path| *path != self.root).all(is_listed)
        };
        (exists && is_exact() && self.enters(directory)).then_some(artifact)
    }

    /// The artifact that a file at `path` is, whether or not it exists.
    pub fn identify(&self, path: &Path) -> Option<Artifact> {
        let (kind, title) = Kind::of(path.file_name()?.to_str()?)?;
        let directory = self.directory(path.parent().filter(|folder| folder.ends_with(FOLDER))?.parent()?)?;
        self.enters(&directory).then(|| self.artifact(kind, &directory, title))
    }

    fn directory(&self, folder: &Path) -> Option<String> {
        let names: Option<Vec<_>> = folder.strip_prefix(&self.root).ok()?.iter().map(|name| name.to_str()).collect();
        Some(names?.join("/"))
    }

    fn enters(&self, directory: &str) -> bool {
        let is_walked = |path: &str| {
            !matches!(path.rsplit('/').next(), Some(".git" | FOLDER)) && !self.root.join(path).is_symlink()
        };
        directory.is_empty() || (prefixes(directory).all(is_walked) && self.admits(directory, Rules::enter))
    }

    /// Walks down to `path`, taking in each `.gitignore` on the way.
    fn admits(&self, path: &str, enter: impl Fn(&Rules, &str) -> Option<Rules>) -> bool {
        let step = |(rules, parent): (Rules, &str), child| {
            Some((enter(&rules.with_gitignore(parent, &self.root.join(parent)), child)?, child))
        };
        prefixes(path).try_fold((self.rules.clone(), ""), step).is_some()
    }
}

/// Whether git would leave a file out. Unlike in the scan, a negation covers only what it names.
pub fn is_git_ignored(path: &Path, root: &Path) -> bool {
    let top = root.ancestors().find(|folder| folder.join(".git").exists()).or(root_of(root)).unwrap_or(root);
    let excluded = Source::read(&top.join(".git/info/exclude"), MAX_FILE_BYTES).unwrap_or_default().text;
    let repository = Repository::new(None, top.into(), &excluded.lines().map(Into::into).collect::<Vec<_>>());
    let enter = |rules: &Rules, child: &str| rules.enter(child).map(|_| rules.clone());
    repository.directory(path).is_none_or(|path| !repository.admits(&path, enter))
}

/// `a`, `a/b`, `a/b/c`.
fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).chain([path])
}

fn is_listed(path: &Path) -> bool {
    path.parent().is_some_and(|folder| crate::workspace::disk::entries(folder).iter().any(|entry| entry == path))
}
