//! The sample workspace.

use crate::workspace::{CONFIGURATION_FILE, Environment, Standing, Workspace, disk};
use anyhow::ensure;
use std::path::Path;
use std::sync::Arc;
use tokio::net::TcpListener;

pub const TOOLSET: &str = include_str!("files/jira.toolset");
const CONFIGURATION: &str = include_str!("files/configuration.jsonnet");
const FILES: [(&str, &str); 4] = [
    (".sgpt/jira.toolset", TOOLSET),
    (".sgpt/planner.role.md", include_str!("files/planner.role.md")),
    ("onikisu/.sgpt.json", "{}\n"),
    ("onikisu/.sgpt/jira.toolset", TOOLSET),
];

/// Writes and trusts the workspace, and gives the socket that it points at. Files that exist are kept.
pub async fn prepare(environment: &Arc<Environment>, folder: &Path) -> anyhow::Result<TcpListener> {
    let path = folder.join(CONFIGURATION_FILE);
    let load = || Workspace::load(environment.clone(), folder, None);
    let old = if path.exists() { std::fs::read_to_string(&path)? } else { CONFIGURATION.replace("PORT", "0") };
    let port: u16 =
        old.split_once("127.0.0.1:").and_then(|(_, rest)| rest.split('"').next()?.parse().ok()).unwrap_or_default();
    // Only what the demo wrote, or the user has trusted since, is trusted again.
    let is_trusted = || load().files().any(|file| file.path == path && file.standing == Standing::InEffect);
    let is_ours = old == CONFIGURATION.replace("PORT", &port.to_string())
        || (old.lines().next() == CONFIGURATION.lines().next() && is_trusted());
    ensure!(
        is_ours,
        "{} is not the demo's own, or has changes that are not trusted. Name an empty folder.",
        path.display()
    );
    // The same port again lets an editor that is still open go on.
    let listener = match TcpListener::bind(("127.0.0.1", port)).await {
        Ok(listener) => listener,
        Err(_) => TcpListener::bind(("127.0.0.1", 0)).await?,
    };
    FILES
        .iter()
        .filter(|(name, _)| !folder.join(name).exists())
        .try_for_each(|(name, text)| disk::create(&folder.join(name), text))?;
    disk::write(&path, old.replacen(&format!("127.0.0.1:{port}"), &listener.local_addr()?.to_string(), 1).as_bytes())?;
    load()
        .petitions()
        .iter()
        .filter(|petition| petition.file == path)
        .try_for_each(|petition| petition.grant(environment))?;
    Ok(listener)
}
