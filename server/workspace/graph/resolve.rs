//! What a selector names.

use super::{Artifact, Graph, Kind, alias_key};
use crate::syntax::selector::{Selector, Spelling};
use crate::workspace::Workspace;

/// Valid names in a role, with what each does in SGPT.
pub const BUILT_IN_TOOLS: [(&str, &str); 8] = [
    ("read_files", "Reads files."),
    ("search_lores", "Searches the repository's lores."),
    ("exec_shell", "Runs a shell command, after review."),
    ("diff", "Applies a diff to a file, after review."),
    ("replace", "Replaces text in a file, after review."),
    ("read_image", "Reads an image."),
    ("read_document", "Reads a document."),
    ("agent", "Starts sub-agents, after review."),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// With its description.
    BuiltIn(&'static str),
    Artifact(Artifact),
    /// A role, by its `@alias`.
    Alias(Artifact),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resolved {
    pub target: Target,
    /// The spelling that SGPT needs, where it would not resolve the one given.
    pub for_sgpt: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Miss {
    UnknownImport(String),
    NotFound,
}

impl Resolved {
    pub fn artifact(self) -> Option<Artifact> {
        match self.target {
            Target::Artifact(artifact) | Target::Alias(artifact) => Some(artifact),
            Target::BuiltIn(_) => None,
        }
    }
}

impl Workspace {
    /// Resolves `text` as it stands in a role of the import `home`, or with `None` anywhere else. Only aliases need `graph`.
    pub fn resolve(&self, graph: Option<&Graph>, kind: Kind, text: &str, home: Option<&str>) -> Result<Resolved, Miss> {
        if let Some((_, description)) = BUILT_IN_TOOLS.iter().find(|(name, _)| kind == Kind::ToolSet && *name == text) {
            return Ok(Resolved { target: Target::BuiltIn(description), for_sgpt: None });
        }
        // What SGPT looks up, by exact equality.
        let key = match text.strip_prefix("//") {
            Some(rest) if home.is_some() => alias_key(home, rest),
            _ if kind == Kind::Role && !text.starts_with('@') => alias_key(home, text),
            _ => text.to_owned(),
        };
        if let Some(role) =
            graph.and_then(|graph| graph.role(&key)).filter(|role| kind == Kind::Role && role.selector() != key)
        {
            return Ok(Resolved { target: Target::Alias(role.clone()), for_sgpt: None });
        }
        let selector = Selector::parse(text);
        let import = selector.import.or(home);
        let repository = self
            .repository(import)
            .ok_or_else(|| import.map_or(Miss::NotFound, |name| Miss::UnknownImport(name.into())))?;
        let may_be_nested = selector.spelling != Spelling::Bare || (kind == Kind::Role && home.is_some());
        let mut readings = selector.readings().filter(|(directory, _)| may_be_nested || directory.is_empty());
        let artifact =
            readings.find_map(|(directory, title)| repository.find(kind, directory, title)).ok_or(Miss::NotFound)?;
        let for_sgpt = (artifact.selector() != key)
            .then(|| artifact.spelled(home.filter(|_| selector.import.is_none()), Spelling::Canonical));
        Ok(Resolved { target: Target::Artifact(artifact), for_sgpt })
    }
}
