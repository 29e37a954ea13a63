//! What the user has agreed that a repository's files may do.
//!
//! Trust is a set of grants per file. Only their digests are stored, since an address can hold a secret.

use super::disk::{self, digest};
use super::{Environment, real};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;

/// One thing that a file may do.
#[derive(Clone, Debug, PartialEq)]
pub struct Grant {
    /// For the user, without secrets. Empty where another grant's text covers it.
    pub shown: String,
    digest: String,
}

impl Grant {
    /// `facts` identify the grant in stored records, so rewording `shown` never asks anyone again.
    pub fn new(facts: &[&str], shown: String) -> Self {
        Self { digest: digest(serde_json::json!(facts).to_string()), shown }
    }

    pub fn to_read(environment: &Environment, path: &Path) -> Self {
        Self::new(&["file", &path.to_string_lossy()], format!("read the file {}", environment.show(path)))
    }
}

/// Everything that one file asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct Petition {
    pub file: PathBuf,
    pub grants: Vec<Grant>,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    version: u32,
    file: PathBuf,
    grants: BTreeSet<String>,
}

pub fn record_path(environment: &Environment, file: &Path) -> PathBuf {
    environment.state.join("trust").join(digest(file.as_os_str().as_encoded_bytes()) + ".json")
}

pub fn covers(environment: &Environment, file: &Path, grants: &[Grant]) -> bool {
    let stored =
        || -> Option<Record> { serde_json::from_slice(&std::fs::read(record_path(environment, file)).ok()?).ok() };
    environment.trusts_all
        || stored().is_some_and(|record| {
            record.version == VERSION && grants.iter().all(|grant| record.grants.contains(&grant.digest))
        })
}

impl Petition {
    pub fn grant(&self, environment: &Environment) -> io::Result<()> {
        let record = Record {
            version: VERSION,
            file: self.file.clone(),
            grants: self.grants.iter().map(|grant| grant.digest.clone()).collect(),
        };
        disk::write(&record_path(environment, &self.file), &serde_json::to_vec_pretty(&record)?)
    }

    pub fn is_granted(&self, environment: &Environment) -> bool {
        covers(environment, &self.file, &self.grants)
    }

    pub fn describe(&self, environment: &Environment) -> String {
        let lines = self
            .grants
            .iter()
            .filter(|grant| !grant.shown.is_empty())
            .map(|grant| format!("\n  - {}", crate::syntax::inert::line(&grant.shown)));
        format!("{} may:{}", environment.show(&self.file), lines.collect::<String>())
    }
}

/// Returns whether there was anything to revoke.
pub fn revoke(environment: &Environment, file: &Path) -> io::Result<bool> {
    match std::fs::remove_file(record_path(environment, file)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true),
    }
}

/// Whether a resolved path is part of a repository. `.git` is not: it holds the checkout's credentials.
pub fn is_inside(path: &Path, root: &Path) -> bool {
    path.strip_prefix(root).is_ok_and(|rest| rest.iter().all(|name| !name.eq_ignore_ascii_case(".git")))
}

/// The grant that reading `path` needs, if it is a symlink out of its repository.
pub fn link_grant(environment: &Environment, path: &Path, root: &Path) -> Option<Grant> {
    let target = real(path);
    (!is_inside(&target, root)).then(|| Grant::to_read(environment, &target))
}

pub fn may_read(environment: &Environment, path: &Path, root: &Path) -> bool {
    link_grant(environment, path, root).is_none_or(|grant| covers(environment, path, &[grant]))
}
