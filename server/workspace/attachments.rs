//! The files that `@file` and `default_lores` bring into a chat.

use super::graph::FOLDER;
use super::{Workspace, disk};
use crate::syntax::wording::quoted;
use std::path::{Path, PathBuf};

pub const MAX_FILES: usize = 2000;

/// What one `@file` names.
pub struct Attachment {
    pub path: PathBuf,
    is_recursive: bool,
}

impl Workspace {
    /// The folder that relative paths start at, in a role of the import `home`.
    pub fn base(&self, home: Option<&str>) -> &Path {
        self.repository(home).map_or(&self.directory, |repository| &repository.root)
    }

    pub fn attachment(&self, written: &str, home: Option<&str>) -> Result<Attachment, String> {
        let folder = written.strip_suffix("...").filter(|folder| folder.is_empty() || folder.ends_with('/'));
        let path = self.environment.path(folder.unwrap_or(written), self.base(home));
        match path.metadata() {
            Ok(metadata) if folder.is_some() && !metadata.is_dir() => Err("`/...` may follow only a folder.".into()),
            Ok(_) => Ok(Attachment { path, is_recursive: folder.is_some() }),
            Err(_) if written.contains(['*', '?']) => Err(format!(
                "There is no file {}. `@file` takes no wildcards: name a folder, or `folder/...`.",
                quoted(written)
            )),
            Err(_) => Err(format!(
                "There is no file {}. Paths start at {}.",
                quoted(written),
                self.environment.show(self.base(home))
            )),
        }
    }

    /// The file of `lores/ID` or `@import//lores/ID`, and the folder of its lores.
    pub fn lore(&self, written: &str) -> Result<(PathBuf, PathBuf), String> {
        let (import, rest) = written
            .strip_prefix('@')
            .and_then(|rest| rest.split_once("//"))
            .map_or((None, written), |(import, rest)| (Some(import), rest));
        let id = rest
            .strip_prefix("lores/")
            .filter(|id| !id.is_empty())
            .ok_or("A lore is named `lores/ID` or `@import//lores/ID`.")?;
        let root = match import {
            Some(name) => self.import_root(name).ok_or_else(|| format!("There is no import {}.", quoted(name)))?,
            None => self.root.clone().ok_or("Outside a repository there are no lores.")?,
        };
        let folder = root.join(FOLDER).join("lores");
        let path = path_clean::clean(folder.join(format!("./{id}.md")));
        if path.is_file() {
            Ok((path, folder))
        } else {
            Err(format!("There is no file {}.", self.environment.show(&path)))
        }
    }
}

impl Attachment {
    /// As in SGPT, no ignore rule applies. It stops soon after [`MAX_FILES`].
    pub fn files(&self) -> Vec<PathBuf> {
        let (mut files, mut pending) = (Vec::new(), vec![self.path.clone()]);
        while let Some(path) = pending.pop().filter(|_| files.len() <= MAX_FILES) {
            if !path.is_dir() {
                files.push(path);
            } else if path == self.path || (self.is_recursive && !path.is_symlink()) {
                pending.extend(disk::entries(&path).into_iter().rev());
            }
        }
        files
    }
}
