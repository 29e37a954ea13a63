//! A chat's header with its roles and the configuration's defaults expanded, as SGPT expands them.

use super::{Need, Snapshot};
use crate::syntax::directives::{Directives, Name};
use crate::syntax::wording::quoted;
use crate::syntax::{Code, Finding, timeline};
use crate::workspace::attachments::MAX_FILES;
use crate::workspace::disk::Flaw;
use crate::workspace::graph::{Artifact, Kind, Target};
use std::collections::HashSet;
use std::path::PathBuf;

const MAX_INCLUDE_DEPTH: usize = 64;

#[derive(Default)]
pub struct Expansion {
    pub prompts: Vec<String>,
    pub toolsets: Vec<Artifact>,
    pub built_in_tools: Vec<String>,
    pub model: Option<String>,
    pub files: Vec<Attached>,
    pub errors: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub struct Attached {
    pub path: PathBuf,
    /// The folder that it is expected in: its repository's root, or that of the lores.
    pub root: PathBuf,
}

/// `with_files` also lists what each `@file` and lore brings in.
pub fn expand(snapshot: &Snapshot, with_files: bool) -> Expansion {
    let mut expander = Expander { snapshot, with_files, visited: HashSet::new(), expansion: Expansion::default() };
    let (header, chat) = (Directives::parse(timeline::header(snapshot.text())), &snapshot.workspace.configuration.chat);
    expander
        .expansion
        .errors
        .extend(header.findings.first_error().map(|error| format!("In the header: {}", error.message)));
    header.values(Name::Tool).for_each(|tool| expander.tool(tool, None));
    let default_role = header.one(Name::Role).is_none().then_some(&chat.default_role).filter(|role| !role.is_empty());
    let of_default_role = default_role.and_then(|role| expander.role(role, None, 0));
    let model = expander.directives(&header, None, 0).or(of_default_role);
    chat.default_tools.iter().for_each(|tool| expander.tool(tool, None));
    let mut expansion = expander.expansion;
    for lore in chat.default_lores.iter().filter(|_| with_files) {
        match snapshot.workspace.lore(lore) {
            Ok((path, root)) => expansion.files.push(Attached { path, root }),
            Err(error) => expansion.errors.push(format!("In `default_lores`: {error}")),
        }
    }
    let mut seen = HashSet::new();
    expansion.files.retain(|file| seen.insert(file.path.clone()));
    expansion.errors.dedup();
    Expansion {
        model: model
            .or_else(|| Some(snapshot.workspace.trusted.chat.default_model.clone()).filter(|model| !model.is_empty())),
        ..expansion
    }
}

/// What the tool set at `path` enables.
pub fn need(snapshot: &Snapshot, path: &std::path::Path) -> Option<Need> {
    Need::in_text(&snapshot.workspace, &snapshot.read(path).ok()?.text)
}

struct Expander<'a> {
    snapshot: &'a Snapshot,
    with_files: bool,
    visited: HashSet<PathBuf>,
    expansion: Expansion,
}

impl Expander<'_> {
    fn resolve(&mut self, kind: Kind, selector: &str, home: Option<&str>) -> Option<Target> {
        let resolved = self.snapshot.workspace.resolve(self.snapshot.graph.as_deref(), kind, selector, home);
        resolved
            .map(|resolved| resolved.target)
            .map_err(|_| self.expansion.errors.push(format!("There is no {} {}.", kind.noun(), quoted(selector))))
            .ok()
    }

    fn tool(&mut self, selector: &str, home: Option<&str>) {
        match self.resolve(Kind::ToolSet, selector, home) {
            Some(Target::Artifact(artifact)) if !self.expansion.toolsets.contains(&artifact) => {
                self.expansion.toolsets.push(artifact)
            }
            Some(Target::BuiltIn(_)) if !self.expansion.built_in_tools.iter().any(|name| name == selector) => {
                self.expansion.built_in_tools.push(selector.into())
            }
            _ => {}
        }
    }

    /// Returns the role's model. A role that is met again adds nothing.
    fn role(&mut self, selector: &str, home: Option<&str>, depth: usize) -> Option<String> {
        let (Target::Artifact(role) | Target::Alias(role)) = self.resolve(Kind::Role, selector, home)? else {
            return None;
        };
        if !self.visited.insert(role.path.clone()) {
            return None;
        }
        let source = self.snapshot.read(&role.path);
        let text = source.as_ref().map_or("", |source| &source.text);
        let directives = Directives::parse(text);
        let too_deep = (depth >= MAX_INCLUDE_DEPTH).then(|| {
            Finding::new(
                Code::Directive,
                Default::default(),
                format!("Roles may include each other {MAX_INCLUDE_DEPTH} levels deep."),
            )
        });
        let garbled = source
            .as_ref()
            .ok()
            .filter(|source| source.flaw == Some(Flaw::Invalid))
            .and_then(|source| source.flaw_finding(Code::Syntax));
        if let Some(error) =
            source.as_ref().err().or(directives.findings.first_error()).or(too_deep.as_ref()).or(garbled.as_ref())
        {
            self.expansion.errors.push(self.snapshot.workspace.cite(&role.path, text, error));
            return None;
        }
        self.directives(&directives, role.import.as_deref(), depth + 1)
    }

    fn directives(&mut self, directives: &Directives, home: Option<&str>, depth: usize) -> Option<String> {
        let included: Vec<_> = directives.values(Name::Role).filter_map(|role| self.role(role, home, depth)).collect();
        self.expansion
            .prompts
            .extend(Some(directives.prompt().replace("\r\n", "\n")).filter(|prompt| !prompt.is_empty()));
        directives.values(Name::Tool).for_each(|tool| self.tool(tool, home));
        let workspace = &self.snapshot.workspace;
        for written in directives.values(Name::File).filter(|_| self.with_files) {
            match workspace.attachment(written, home).map(|attachment| attachment.files()) {
                Ok(files) if files.len() > MAX_FILES => {
                    self.expansion.errors.push(format!("{} holds more than {MAX_FILES} files.", quoted(written)))
                }
                Ok(files) => self
                    .expansion
                    .files
                    .extend(files.into_iter().map(|path| Attached { path, root: workspace.base(home).into() })),
                Err(error) => self.expansion.errors.push(error),
            }
        }
        directives.one(Name::Model).map(|model| model.to_string()).or(included.into_iter().next())
    }
}
