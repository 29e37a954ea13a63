//! What `.sgpt.json` and `toolset.toml` have in common.

use super::disk::{MAX_FILE_BYTES, Source};
use super::{Environment, trust};
use crate::syntax::{Action, Code, Finding, Findings, Span};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// The user's own file.
    Own,
    /// A repository's file that is trusted, or asks for nothing.
    InEffect,
    /// It asks for something that is not granted.
    Withheld,
}

#[derive(Clone)]
pub struct ConfigurationFile {
    pub path: PathBuf,
    pub source: Source,
    pub standing: Standing,
    /// Whether its contents are known.
    pub is_read: bool,
    pub findings: Findings,
}

impl ConfigurationFile {
    /// `unsaved` stands in for what is on disk.
    pub(super) fn read(environment: &Environment, path: PathBuf, is_own: bool, unsaved: Option<Source>) -> Self {
        let standing = if is_own { Standing::Own } else { Standing::InEffect };
        let mut file =
            Self { path, source: Source::default(), standing, is_read: false, findings: Findings::default() };
        if !is_own && !trust::may_read(environment, &file.path, file.folder()) {
            return Self { standing: Standing::Withheld, ..file };
        }
        match unsaved.map_or_else(|| Source::read(&file.path, MAX_FILE_BYTES), Ok) {
            Ok(source) => (file.source, file.is_read) = (source, true),
            Err(error) => file.findings.push(unreadable(error)),
        }
        file
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The first mistake that leaves the file's meaning in doubt.
    pub fn fatal(&self) -> Option<&Finding> {
        let is_slip = |finding: &Finding| {
            finding.code == Code::MissingField || finding.fixes.iter().any(|fix| fix.action == Some(Action::Resave))
        };
        self.findings.iter().find(|finding| !is_slip(finding))
    }
}

pub fn unreadable(cause: impl std::fmt::Display) -> Finding {
    Finding::new(Code::Unreadable, Span::default(), format!("The file cannot be read: {cause}."))
}
