//! Where chats live: in the user's state folder, private, each beside its record.

use super::Record;
use crate::analysis::FileKind;
use crate::syntax::timeline::{self, YOU};
use crate::workspace::disk::{self, MAX_CHAT_BYTES, Source};
use crate::workspace::{Environment, real};
use std::path::{Path, PathBuf};

/// A file that belongs to the chat at `path`.
pub fn beside(path: &Path, ending: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.with_file_name(format!("{}.{ending}", name.trim_end_matches(FileKind::CHAT_SUFFIX)))
}

pub fn record_path(path: &Path) -> PathBuf {
    beside(path, "record.jsonl")
}

pub fn result_name(call: usize) -> String {
    format!("result-{call}.json")
}

/// A record from anywhere else could come from a stranger's repository.
pub fn is_ours(environment: &Environment, path: &Path) -> bool {
    path.starts_with(real(&environment.chats()))
}

fn folder(environment: &Environment, workspace: &Path) -> PathBuf {
    let digest = disk::digest(workspace.as_os_str().as_encoded_bytes());
    real(&environment.chats()).join(format!(
        "{}-{}",
        slug(&workspace.file_name().unwrap_or_default().to_string_lossy()),
        &digest[..8]
    ))
}

fn slug(text: &str) -> String {
    text.chars()
        .take(40)
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
        .collect::<String>()
        .trim_matches('-')
        .to_owned()
}

/// Writes a chat that ends in a `## You` section, and its empty record.
pub fn create(
    environment: &Environment,
    workspace: &Path,
    topic: &str,
    header: &[String],
    draft: &str,
) -> anyhow::Result<PathBuf> {
    let folder = folder(environment, workspace);
    disk::create_private_folder(&folder)?;
    let stem = format!(
        "{}-{}",
        jiff::Zoned::now().strftime("%Y-%m-%d-%H%M"),
        Some(slug(topic)).filter(|slug| !slug.is_empty()).unwrap_or("chat".into())
    );
    let names = (1..).map(|count| if count == 1 { stem.clone() } else { format!("{stem}-{count}") });
    // The lock file is made first and exclusively, so two processes never take one name.
    for path in names.map(|name| folder.join(name + FileKind::CHAT_SUFFIX)).filter(|path| !path.exists()) {
        match std::fs::File::create_new(beside(&path, "lock")) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => continue,
            created => drop(created?),
        }
        Record::create(&record_path(&path), workspace)?;
        let header: String = header.iter().map(|line| format!("{line}\n")).collect();
        disk::write(&path, format!("{header}\n{YOU}\n\n{draft}").trim_start().as_bytes())?;
        return Ok(path);
    }
    unreachable!("the names never run out")
}

/// A workspace's chats, the newest first, each with its first message.
pub fn list(environment: &Environment, workspace: &Path, most: usize) -> Vec<(PathBuf, String)> {
    let mut paths = disk::entries(&folder(environment, workspace));
    paths.retain(|path| path.to_string_lossy().ends_with(FileKind::CHAT_SUFFIX));
    paths.sort_by_cached_key(|path| {
        std::cmp::Reverse(record_path(path).metadata().and_then(|metadata| metadata.modified()).ok())
    });
    let opening = |path: PathBuf| {
        let text = Source::read(&path, MAX_CHAT_BYTES).unwrap_or_default().text;
        let first = timeline::sections(&text).into_iter().find_map(|section| {
            section.body.slice(&text).trim().lines().next().filter(|_| section.kind == timeline::Kind::You)
        });
        (path, crate::syntax::wording::clipped(first.unwrap_or_default(), 60))
    };
    paths.into_iter().take(most).map(opening).collect()
}

pub fn delete(path: &Path, calls: usize) -> std::io::Result<()> {
    let own = [path.into(), record_path(path), beside(path, "lock")]
        .into_iter()
        .chain((0..calls).map(|call| beside(path, &result_name(call))));
    own.filter(|path| path.exists()).try_for_each(std::fs::remove_file)
}
