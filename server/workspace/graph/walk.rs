//! The parallel scan of one repository. It is all system calls, so each folder is listed once and never probed.

use super::ignore::Rules;
use super::{FOLDER, Graph, Kind, Repository};
use parking_lot::Mutex;
use std::path::Path;

pub fn walk(repository: &Repository) -> Graph {
    let walker = Walker { repository, found: Mutex::default() };
    rayon::in_place_scope(|scope| walker.visit(scope, String::new(), repository.rules.clone()));
    let mut graph = walker.found.into_inner();
    // Breadth first with children by name, which is the same as by depth and then by path.
    graph.artifacts.sort_by_cached_key(|artifact| {
        let depth = artifact.directory.split_terminator('/').count();
        (depth, artifact.directory.replace('/', "\0"), artifact.kind, artifact.path.file_name().map(ToOwned::to_owned))
    });
    graph.strays.sort();
    graph.obstacles.sort();
    graph
}

struct Walker<'a> {
    repository: &'a Repository,
    found: Mutex<Graph>,
}

impl Walker<'_> {
    fn visit<'s>(&'s self, scope: &rayon::Scope<'s>, directory: String, mut rules: Rules) {
        let folder = self.repository.root.join(&directory);
        let mut children = Vec::new();
        self.list(&folder, |name, is_folder| match name {
            FOLDER => self.collect(&directory, &folder.join(FOLDER)),
            ".gitignore" if !is_folder => rules = rules.with_gitignore(&directory, &folder),
            ".git" => {}
            _ if is_folder => {
                children.push(if directory.is_empty() { name.to_owned() } else { [&directory, name].join("/") })
            }
            _ if Kind::of(name).is_some() => self.found.lock().strays.push(folder.join(name)),
            _ => {}
        });
        for child in children {
            if let Some(rules) = rules.enter(&child) {
                scope.spawn(move |scope| self.visit(scope, child, rules));
            }
        }
    }

    fn collect(&self, directory: &str, folder: &Path) {
        self.list(folder, |name, is_folder| match Kind::of(name) {
            _ if is_folder => {}
            Some((kind, title)) => self.found.lock().artifacts.push(self.repository.artifact(kind, directory, title)),
            None if Kind::of(name.to_lowercase().trim_end_matches(".json").trim_end_matches(".txt")).is_some() => {
                self.found.lock().strays.push(folder.join(name))
            }
            None => {}
        });
    }

    /// Gives each name, and whether it is a folder. A symlink to one is not.
    fn list(&self, folder: &Path, mut each: impl FnMut(&str, bool)) {
        match folder.read_dir() {
            Ok(entries) => entries.flatten().for_each(|entry| {
                each(&entry.file_name().to_string_lossy(), entry.file_type().is_ok_and(|kind| kind.is_dir()))
            }),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
            Err(error) => self.found.lock().obstacles.push((folder.into(), error.to_string())),
        }
    }
}
