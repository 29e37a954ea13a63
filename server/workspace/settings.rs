//! `toolset.toml`: what SGPT's strict files have no place for.

use super::configuration::typed;
use super::trust::{self, Grant};
use super::{ConfigurationFile, Environment, Standing, real};
use crate::syntax::format::{self, SETTINGS};
use crate::syntax::{Code, Severity, json};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A line to start from, for a server that declares nothing.
pub const USUAL_READS: &str = r#"read_only = ["Get*", "List*", "Describe*"]"#;
const DEFAULT_TOKEN_BUDGET: u64 = 10_000;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    token_budget: i64,
    levels: BTreeMap<String, String>,
    pub clients: BTreeMap<String, ClientSettings>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct ClientSettings {
    pub ca: Option<PathBuf>,
    pub authority: Option<String>,
    pub max_message_bytes: Option<i64>,
    pub timeout_seconds: Option<i64>,
    pub read_only: Vec<String>,
    pub review_all: bool,
    pub protos: Vec<PathBuf>,
    pub descriptor_sets: Vec<PathBuf>,
}

pub struct SettingsLayer {
    pub file: ConfigurationFile,
    /// With absolute paths.
    pub settings: Settings,
}

impl SettingsLayer {
    pub(super) fn load(environment: &Environment, mut file: ConfigurationFile) -> Self {
        let text = file.source.text.clone();
        let (root, mut findings) = json::parse_toml(&text);
        format::check(&text, &root, &SETTINGS, &mut findings);
        file.findings.extend(findings);
        let mut settings: Settings = typed(&format::canonical(&root, &SETTINGS).unwrap_or_default());
        let paths = settings
            .clients
            .values_mut()
            .flat_map(|client| client.ca.iter_mut().chain(&mut client.protos).chain(&mut client.descriptor_sets));
        paths.for_each(|path| *path = real(&environment.path(&path.to_string_lossy(), file.folder())));
        let mut layer = Self { file, settings };
        let grants = layer.grants(environment);
        if layer.file.standing == Standing::InEffect
            && !grants.is_empty()
            && !trust::covers(environment, &layer.file.path, &grants)
        {
            layer.file.standing = Standing::Withheld;
        }
        layer
    }

    pub(super) fn grants(&self, environment: &Environment) -> Vec<Grant> {
        let mut grants = Vec::new();
        for (name, client) in &self.settings.clients {
            let mut add = |kind, fact: &str, shown: String| {
                grants.push(Grant::new(&[kind, name, fact], format!("for \"{name}\", {shown}")))
            };
            if let Some(ca) = &client.ca {
                let contents =
                    super::disk::digest(super::disk::read_bytes(ca, super::disk::MAX_FILE_BYTES).unwrap_or_default());
                add("ca", &contents, format!("trust the certificates in {}", environment.show(ca)));
            }
            client
                .authority
                .iter()
                .for_each(|authority| add("authority", authority, format!("address the server as {authority}")));
            client
                .read_only
                .iter()
                .for_each(|pattern| add("read_only", pattern, format!("run {pattern} without asking")));
            for path in client.protos.iter().chain(&client.descriptor_sets) {
                add(
                    "descriptors",
                    &path.to_string_lossy(),
                    format!("make calls and tools from the descriptors in {}", environment.show(path)),
                );
            }
        }
        grants
    }

    /// Whether all that is withheld is the use of the repository's own descriptors beyond editing.
    pub fn only_lends_descriptors(&self) -> bool {
        let is_plain = |client: &ClientSettings| {
            let stays_inside = client
                .protos
                .iter()
                .chain(&client.descriptor_sets)
                .all(|path| trust::is_inside(path, self.file.folder()));
            stays_inside && client.ca.is_none() && client.authority.is_none() && client.read_only.is_empty()
        };
        self.file.is_read && self.settings.clients.values().all(is_plain)
    }
}

impl Settings {
    /// Lays `layer` over these. Its descriptors are not merged, since trust follows each file.
    pub(super) fn merge(&mut self, layer: &SettingsLayer) {
        let more = layer.settings.clone();
        self.token_budget = if more.token_budget > 0 { more.token_budget } else { self.token_budget };
        self.levels.extend(more.levels);
        for (name, more) in more.clients {
            let client = self.clients.entry(name).or_default();
            client.review_all |= more.review_all;
            client.max_message_bytes = more.max_message_bytes.or(client.max_message_bytes);
            client.timeout_seconds = more.timeout_seconds.or(client.timeout_seconds);
            if layer.file.standing != Standing::Withheld {
                client.ca = more.ca.or(client.ca.take());
                client.authority = more.authority.or(client.authority.take());
                client.read_only.extend(more.read_only);
            }
        }
    }

    pub fn token_budget(&self) -> u64 {
        if self.token_budget > 0 { self.token_budget as u64 } else { DEFAULT_TOKEN_BUDGET }
    }

    /// The severity to report, or `None` for a code that is turned off.
    pub fn level(&self, code: Code, usual: Severity) -> Option<Severity> {
        match self.levels.get(code.name()).map(String::as_str) {
            Some("off") => None,
            Some("error") => Some(Severity::Error),
            Some("warning") => Some(Severity::Warning),
            Some("info") => Some(Severity::Info),
            _ => Some(usual),
        }
    }
}
