//! Reading and writing files, and noticing that they changed.

use crate::syntax::{Code, Finding, Span};
use sha2::{Digest, Sha256};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// For tool sets, roles and configuration.
pub const MAX_FILE_BYTES: usize = 8 << 20;
pub const MAX_CHAT_BYTES: usize = 128 << 20;

/// How a file's bytes differ from plain UTF-8.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    Bom,
    Utf16,
    Invalid,
}

#[derive(Clone, Debug, Default)]
pub struct Source {
    /// Without any byte order mark.
    pub text: Arc<String>,
    pub flaw: Option<Flaw>,
}

pub fn too_large(bytes: usize, limit: usize) -> String {
    format!("it is {:.1} MiB, and the limit is {} MiB", bytes as f64 / f64::from(1 << 20), limit >> 20)
}

/// Refuses devices and pipes too, which could block or never end.
pub fn read_bytes(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    match metadata.len() as usize {
        _ if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        bytes if bytes > limit => Err(io::Error::other(too_large(bytes, limit))),
        _ => std::fs::read(path),
    }
}

impl Source {
    pub fn read(path: &Path, limit: usize) -> io::Result<Self> {
        let bytes = read_bytes(path, limit)?;
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let flaw = match () {
            _ if is_malformed => Some(Flaw::Invalid),
            _ if encoding != encoding_rs::UTF_8 => Some(Flaw::Utf16),
            _ => (text.len() < bytes.len()).then_some(Flaw::Bom),
        };
        Ok(Self { text: Arc::new(text.into()), flaw })
    }

    pub fn flaw_finding(&self, code: Code) -> Option<Finding> {
        let first = Span::new(0, self.text.ceil_char_boundary(1));
        Some(match self.flaw? {
            Flaw::Bom => {
                Finding::new(code, first, "The file starts with a byte order mark (BOM), which SGPT trips over.")
                    .resave("Remove the BOM", [])
            }
            Flaw::Utf16 => Finding::new(code, first, "The file is UTF-16, and SGPT reads only UTF-8.")
                .resave("Save it as UTF-8", []),
            Flaw::Invalid => {
                let span = self.text.find(char::REPLACEMENT_CHARACTER).map_or(first, |at| Span::new(at, at + 3));
                Finding::new(code, span, "The file is not valid UTF-8. Save it as UTF-8.")
            }
        })
    }
}

/// Replaces a file in one step. A new one is private; one that exists keeps its permissions and any symlink to it.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = super::real(path);
    let folder = path.parent().unwrap_or(&path);
    create_private_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    // On Windows, `persist` cannot replace a file that another process is reading.
    let written = file.keep()?.1;
    std::fs::rename(&written, &path).inspect_err(|_| _ = std::fs::remove_file(&written))
}

/// Writes a file for a repository, and never over one that exists.
pub fn create(path: &Path, text: &str) -> io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    std::fs::File::create_new(path)?.write_all(text.as_bytes())
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// The entries of a folder by name. One that cannot be read has none.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Paths as they were just before they were read, absent ones too.
#[derive(Debug, Default)]
pub struct Stamps(Vec<(PathBuf, Option<Stamp>)>);

type Stamp = (u64, SystemTime);

fn stamp(path: &Path) -> Option<Stamp> {
    path.metadata().and_then(|metadata| Ok((metadata.len(), metadata.modified()?))).ok()
}

impl Stamps {
    /// Returns whether the path exists.
    pub fn add(&mut self, path: &Path) -> bool {
        let stamp = stamp(path);
        self.0.push((path.into(), stamp));
        stamp.is_some()
    }

    pub fn are_current(&self) -> bool {
        self.0.iter().all(|(path, old)| stamp(path) == *old)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(path, _)| path.as_path())
    }
}
