//! SGPT's ignore rules. They prune folders only, and a rule that matches a folder covers all below it.

use crate::workspace::disk::{self, MAX_FILE_BYTES};
use crate::workspace::glob::{self, Class, Pattern};
use std::path::Path;
use std::sync::Arc;

struct Rule {
    is_negated: bool,
    /// The length of the path of the folder that it is relative to.
    base: usize,
    target: Target,
}

enum Target {
    Name(Pattern<Class>),
    Path(Pattern<Pattern<Class>>),
}

/// The rules that can still decide about the children of one folder. The last match wins.
#[derive(Clone, Default)]
pub struct Rules(Arc<Vec<Arc<Rule>>>);

impl Rules {
    pub fn with<'a>(&self, directory: &str, lines: impl IntoIterator<Item = &'a str>) -> Self {
        let added = lines.into_iter().filter_map(|line| rule(line, directory.len())).map(Arc::new);
        Self(Arc::new(self.0.iter().cloned().chain(added).collect()))
    }

    /// A byte order mark stays, as in SGPT.
    pub fn with_gitignore(&self, directory: &str, folder: &Path) -> Self {
        match disk::read_bytes(&folder.join(".gitignore"), MAX_FILE_BYTES) {
            Ok(bytes) => self.with(directory, String::from_utf8_lossy(&bytes).split('\n')),
            Err(_) => self.clone(),
        }
    }

    /// The rules inside `path`, a child of their folder, unless it is ignored.
    pub fn enter(&self, path: &str) -> Option<Self> {
        let name = path.rsplit('/').next().unwrap_or(path);
        let matches = |rule: &Arc<Rule>| match &rule.target {
            Target::Name(pattern) => glob::matches(pattern, name),
            Target::Path(pattern) => {
                glob::sequence(pattern, path[rule.base..].trim_start_matches('/').split('/'), glob::matches)
            }
        };
        match self.0.iter().rposition(matches) {
            None => Some(self.clone()),
            // The negation covers everything below, so no earlier rule can win there.
            Some(index) => self.0[index].is_negated.then(|| Self(Arc::new(self.0[index + 1..].to_vec()))),
        }
    }
}

fn rule(line: &str, base: usize) -> Option<Rule> {
    let line = Some(line.trim_end_matches([' ', '\t', '\r'])).filter(|line| !line.starts_with('#'))?;
    let pattern = line.strip_prefix('!').unwrap_or(line);
    let is_negated = pattern.len() < line.len();
    let pattern = Some(pattern.strip_suffix('/').unwrap_or(pattern)).filter(|pattern| !pattern.is_empty())?;
    if !pattern.contains('/') {
        return Some(Rule { is_negated, base, target: Target::Name(glob::parse(pattern)?) });
    }
    let segment = |text| if text == "**" { Some(None) } else { glob::parse(text).map(Some) };
    let mut segments: Pattern<_> =
        pattern.strip_prefix('/').unwrap_or(pattern).split('/').map(segment).collect::<Option<_>>()?;
    if segments.last().is_some_and(Option::is_none) {
        segments.push(glob::parse("*"));
    }
    Some(Rule { is_negated, base, target: Target::Path(segments) })
}
