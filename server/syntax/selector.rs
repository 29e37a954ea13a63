//! Names of tool sets and roles: `//title`, `//dir:title`, and either behind `@import`.

/// How a name at a repository's root is spelled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spelling {
    /// `//jira`: the only one that SGPT resolves.
    Canonical,
    /// `//:jira`.
    Colon,
    /// `jira`.
    Bare,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selector<'a> {
    pub import: Option<&'a str>,
    /// What follows `//` or `//:`.
    pub name: &'a str,
    pub spelling: Spelling,
}

impl<'a> Selector<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (import, rest) = match text.strip_prefix('@').and_then(|rest| rest.split_once("//")) {
            Some((import, rest)) => (Some(import), Some(rest)),
            None => (None, text.strip_prefix("//")),
        };
        let (name, spelling) = match rest {
            None => (text, Spelling::Bare),
            Some(rest) => rest.strip_prefix(':').map_or((rest, Spelling::Canonical), |name| (name, Spelling::Colon)),
        };
        Self { import, name, spelling }
    }

    /// Each directory and title that the name can stand for. Both may hold colons, so there can be several.
    pub fn readings(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let name = self.name;
        let is_clean = |directory: &str| directory.split('/').all(|segment| !matches!(segment, "" | "." | ".."));
        let nested = name.match_indices(':').map(|(at, _)| (&name[..at], &name[at + 1..]));
        let nested = nested.filter(move |(directory, _)| self.spelling != Spelling::Colon && is_clean(directory));
        std::iter::once(("", name)).chain(nested).filter(|(_, title)| !title.contains('/'))
    }
}

pub fn spell(import: Option<&str>, directory: &str, title: &str, spelling: Spelling) -> String {
    let import = import.map(|name| format!("@{name}")).unwrap_or_default();
    match spelling {
        _ if !directory.is_empty() => format!("{import}//{directory}:{title}"),
        Spelling::Colon => format!("{import}//:{title}"),
        Spelling::Bare if import.is_empty() => title.to_owned(),
        _ => format!("{import}//{title}"),
    }
}
