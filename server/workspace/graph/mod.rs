//! The tool sets and roles of a repository and its imports.

mod ignore;
mod repository;
mod resolve;
mod walk;

pub use repository::{Repository, is_git_ignored};
pub use resolve::{BUILT_IN_TOOLS, Miss, Resolved, Target};

use super::Workspace;
use crate::syntax::directives::{Directives, Name};
use crate::syntax::selector::{self, Spelling};
use foldhash::HashMap;
use rayon::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

pub const FOLDER: &str = ".sgpt";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Role,
    ToolSet,
}

impl Kind {
    pub fn suffix(self) -> &'static str {
        match self {
            Kind::Role => ".role.md",
            Kind::ToolSet => ".toolset",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Kind::Role => "role",
            Kind::ToolSet => "tool set",
        }
    }

    /// The kind and the title in a file's name.
    pub fn of(name: &str) -> Option<(Self, &str)> {
        [Kind::Role, Kind::ToolSet].into_iter().find_map(|kind| Some((kind, name.strip_suffix(kind.suffix())?)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Artifact {
    pub kind: Kind,
    pub import: Option<Arc<str>>,
    /// From the repository's root, with `/`. Empty at the root.
    pub directory: String,
    pub title: String,
    pub path: PathBuf,
}

impl Artifact {
    pub fn selector(&self) -> String {
        self.spelled(None, Spelling::Canonical)
    }

    /// As it is written in a role of the import `home`, or with `None` in the repository itself.
    pub fn spelled(&self, home: Option<&str>, spelling: Spelling) -> String {
        selector::spell(
            self.import.as_deref().filter(|import| Some(*import) != home),
            &self.directory,
            &self.title,
            spelling,
        )
    }
}

#[derive(Default, PartialEq)]
pub struct Graph {
    /// In SGPT's order.
    pub artifacts: Vec<Artifact>,
    /// Files named like artifacts, in places where SGPT does not look.
    pub strays: Vec<PathBuf>,
    /// Folders that would stop SGPT's scan, and why.
    pub obstacles: Vec<(PathBuf, String)>,
    /// Every key that a role answers to, with its index. The first claim stays.
    role_keys: HashMap<String, usize>,
}

impl Graph {
    /// Lists the artifacts, and opens none.
    pub fn scan(workspace: &Workspace) -> Self {
        let mut graph = Self::default();
        for repository in &workspace.repositories {
            let found = walk::walk(repository);
            graph.artifacts.extend(found.artifacts);
            if repository.import.is_none() {
                (graph.strays, graph.obstacles) = (found.strays, found.obstacles);
            }
        }
        graph
    }

    /// Also reads the roles, for their aliases.
    pub fn scan_with_aliases(workspace: &Workspace) -> Self {
        let mut graph = Self::scan(workspace);
        let keys = |(index, role): (usize, &Artifact)| {
            let source = workspace.read(role).unwrap_or_default();
            let alias =
                Directives::parse(&source.text).one(Name::Alias).map(|alias| alias_key(role.import.as_deref(), alias));
            std::iter::once(role.selector()).chain(alias).map(move |key| (key, index))
        };
        let claims: Vec<_> = graph
            .artifacts
            .par_iter()
            .enumerate()
            .filter(|(_, artifact)| artifact.kind == Kind::Role)
            .flat_map_iter(keys)
            .collect();
        graph.role_keys = claims.into_iter().rev().collect();
        graph
    }

    pub fn of(&self, kind: Kind) -> impl Iterator<Item = &Artifact> {
        self.artifacts.iter().filter(move |artifact| artifact.kind == kind)
    }

    pub fn role(&self, key: &str) -> Option<&Artifact> {
        self.role_keys.get(key).map(|index| &self.artifacts[*index])
    }

    pub fn aliases(&self) -> impl Iterator<Item = (&str, &Artifact)> {
        let keys = self.role_keys.iter().map(|(key, index)| (key.as_str(), &self.artifacts[*index]));
        keys.filter(|(key, role)| *key != role.selector())
    }
}

/// What a role's `@alias` is looked up by.
pub fn alias_key(import: Option<&str>, alias: &str) -> String {
    import.map_or_else(|| alias.into(), |import| format!("@{import}//{alias}"))
}
