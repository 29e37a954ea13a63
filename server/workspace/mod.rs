//! Configuration, settings, trust, and the graph of tool sets and roles.

pub mod attachments;
mod client;
pub mod configuration;
mod configuration_file;
pub mod disk;
mod environment;
mod glob;
mod grants;
pub mod graph;
pub mod jsonnet;
mod layer;
mod load;
pub mod permissions;
mod protos;
mod secrets;
mod settings;
pub mod trust;

pub use client::{Barrier, Client, Endpoint};
pub use configuration_file::{ConfigurationFile, Standing, unreadable};
pub use environment::{
    CONFIGURATION_FILE, Environment, LOCAL_CONFIGURATION_FILE, SETTINGS_FILE, normalise, real, relative,
};
pub use layer::{Layer, Place, without_secrets};
pub use load::root_of;
pub use protos::Protos;
pub use secrets::Secrets;
pub use settings::{ClientSettings, Settings, SettingsLayer, USUAL_READS};

use crate::syntax::position::Unit;
use crate::syntax::{Action, Code, Finding, Span};
use configuration::Configuration;
use disk::{MAX_FILE_BYTES, Source, Stamps};
use graph::{Artifact, Graph, Repository};
use permissions::Permissions;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use trust::Petition;

/// Everything that applies in one folder, as it was on disk at one moment.
pub struct Workspace {
    pub environment: Arc<Environment>,
    pub directory: PathBuf,
    pub root: Option<PathBuf>,
    /// From the user's file down to the deepest.
    pub layers: Vec<Layer>,
    pub settings_layers: Vec<SettingsLayer>,
    /// All layers, for the names in them.
    pub configuration: Configuration,
    /// The trusted layers, for anything that decides where data goes.
    pub trusted: Configuration,
    pub settings: Settings,
    pub clients: BTreeMap<String, Arc<Client>>,
    pub permissions: Permissions,
    /// The primary one first, if there is one.
    pub repositories: Vec<Repository>,
    pub keys: Secrets,
    pub stamps: Stamps,
}

impl Workspace {
    fn empty(environment: Arc<Environment>) -> Self {
        Self {
            environment,
            directory: PathBuf::new(),
            root: None,
            layers: Vec::new(),
            settings_layers: Vec::new(),
            configuration: Configuration::default(),
            trusted: Configuration::default(),
            settings: Settings::default(),
            clients: BTreeMap::new(),
            permissions: Permissions::default(),
            repositories: Vec::new(),
            keys: Secrets::default(),
            stamps: Stamps::default(),
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &ConfigurationFile> {
        self.layers.iter().map(|layer| &layer.file).chain(self.settings_layers.iter().map(|layer| &layer.file))
    }

    /// Why the configuration cannot be relied on, if a file of it is broken.
    pub fn fault(&self) -> Option<String> {
        self.files().find_map(|file| Some(self.cite(&file.path, &file.source.text, file.fatal()?)))
    }

    /// Why no call may be made. A file that is not understood may hold a deny rule.
    pub fn bar_to_calls(&self) -> Option<String> {
        let unread = || self.files().find(|file| !file.is_read);
        self.fault().or_else(|| {
            Some(format!(
                "{} cannot be read until it is trusted. Run `toolset trust`.",
                self.environment.show(&unread()?.path)
            ))
        })
    }

    /// A finding as one line, with its file and line number.
    pub fn cite(&self, path: &Path, text: &str, finding: &Finding) -> String {
        let line = Unit::Utf8.position(&text.into(), finding.span.start).line + 1;
        format!("{}:{line}: {}", self.environment.show(path), finding.message)
    }

    pub fn repository(&self, import: Option<&str>) -> Option<&Repository> {
        self.repositories.iter().find(|repository| repository.import.as_deref() == import)
    }

    /// The innermost repository that holds `path`.
    pub fn repository_of(&self, path: &Path) -> Option<&Repository> {
        self.repositories
            .iter()
            .rev()
            .filter(|repository| path.starts_with(&repository.root))
            .max_by_key(|repository| repository.root.as_os_str().len())
    }

    pub fn identify(&self, path: &Path) -> Option<Artifact> {
        self.repository_of(path)?.identify(path)
    }

    pub fn read(&self, artifact: &Artifact) -> Result<Source, Finding> {
        self.read_file(&artifact.path, MAX_FILE_BYTES)
    }

    /// A symlink out of its repository is read only if trusted, since a finding would quote it.
    pub fn read_file(&self, path: &Path, limit: usize) -> Result<Source, Finding> {
        let is_link = path.ancestors().take(2).any(Path::is_symlink);
        if is_link
            && self
                .repository_of(path)
                .is_some_and(|repository| !trust::may_read(&self.environment, path, &repository.root))
        {
            let message = "This is a symlink to a file outside its repository, so it is not read until you trust it. Run `toolset trust`.";
            return Err(
                Finding::new(Code::Untrusted, Span::default(), message).action("Review and trust…", Action::Trust)
            );
        }
        Source::read(path, limit).map_err(unreadable)
    }

    /// What the repository's files ask for, granted or not. It evaluates them in full, and sends nothing.
    pub fn petitions(&self) -> Vec<Petition> {
        let unconfined = Arc::new(Environment { trusts_all: true, ..(*self.environment).clone() });
        let open = Workspace::load(unconfined, &self.directory, None);
        let environment = &*self.environment;
        let of_layers = open.layers.iter().map(|layer| (&layer.file, layer.wishes(environment)));
        let of_settings = open.settings_layers.iter().map(|layer| {
            let protos = layer.settings.clients.keys().filter_map(|name| open.clients.get(name)?.protos.as_ref());
            (&layer.file, layer.grants(environment).into_iter().chain(protos.flat_map(Protos::read_grants)).collect())
        });
        let of_files = of_layers.chain(of_settings).filter(|(file, _)| file.standing != Standing::Own).map(
            |(file, grants): (_, Vec<_>)| Petition {
                file: file.path.clone(),
                grants: trust::link_grant(environment, &file.path, file.folder()).into_iter().chain(grants).collect(),
            },
        );
        let of_link = |artifact: Artifact| {
            let grant = trust::link_grant(environment, &artifact.path, &open.repository_of(&artifact.path)?.root)?;
            Some(Petition { file: artifact.path, grants: vec![grant] })
        };
        of_files
            .chain(Graph::scan(&open).artifacts.into_iter().filter_map(of_link))
            .filter(|petition| !petition.grants.is_empty())
            .collect()
    }
}
