//! Finds the files that apply in a folder, and combines them as far as each is trusted.

use super::configuration::{self, Configuration};
use super::disk::{Source, Stamps};
use super::environment::{CONFIGURATION_FILE, LOCAL_CONFIGURATION_FILE, SETTINGS_FILE};
use super::graph::Repository;
use super::protos::{Origin, Protos};
use super::{
    Barrier, Client, ConfigurationFile, Endpoint, Environment, Layer, SettingsLayer, Standing, Workspace, real, trust,
};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The nearest folder at or above `directory` that has a `.sgpt.json`.
pub fn root_of(directory: &Path) -> Option<&Path> {
    directory.ancestors().find(|folder| folder.join(CONFIGURATION_FILE).symlink_metadata().is_ok())
}

struct Loader<'a> {
    environment: &'a Environment,
    unsaved: Option<(&'a Path, &'a Source)>,
    stamps: Stamps,
}

impl Loader<'_> {
    fn file(&mut self, path: PathBuf, is_own: bool) -> Option<ConfigurationFile> {
        let unsaved = self.unsaved.filter(|unsaved| unsaved.0 == path).map(|unsaved| unsaved.1.clone());
        let exists = self.stamps.add(&path) && !path.is_dir();
        if !exists && unsaved.is_none() {
            return None;
        } else if !is_own {
            self.stamps.add(&trust::record_path(self.environment, &path));
        }
        Some(ConfigurationFile::read(self.environment, path, is_own, unsaved))
    }

    /// Each evaluation is a process of its own, so they run side by side.
    fn evaluate(&mut self, files: Vec<ConfigurationFile>) -> Vec<Layer> {
        let environment = self.environment;
        let layers: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> =
                files.into_iter().map(|file| scope.spawn(move || Layer::load(environment, file))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        layers.iter().flat_map(|layer| layer.evaluation.files.keys()).for_each(|path| _ = self.stamps.add(path));
        layers
    }

    /// Imports by name. Of their own configuration, only `ignore` counts.
    fn imports(&mut self, workspace: &Workspace) -> Vec<Repository> {
        let mut names: Vec<_> = workspace.configuration.imports.iter().map(|import| import.name.as_str()).collect();
        names.sort();
        names.dedup();
        let roots = names.into_iter().filter_map(|name| Some((name, workspace.import_root(name)?)));
        let load = |(name, root): (&str, PathBuf)| {
            let main = self.file(root.join(CONFIGURATION_FILE), false)?;
            let files = self.file(root.join(LOCAL_CONFIGURATION_FILE), false).into_iter().chain([main]).collect();
            let layers = self.evaluate(files);
            let is_sound = layers.iter().all(|layer| layer.file.fatal().is_none());
            let ignore: Vec<_> =
                layers.into_iter().filter(|_| is_sound).flat_map(|layer| layer.configuration.ignore).collect();
            Some(Repository::new(Some(name), root, &ignore))
        };
        roots.filter_map(load).collect()
    }
}

impl Workspace {
    /// The workspace as SGPT sees it from `directory`. `unsaved` stands in for one configuration file.
    pub fn load(environment: Arc<Environment>, directory: &Path, unsaved: Option<(&Path, &Source)>) -> Self {
        let mut loader = Loader { environment: &environment, unsaved, stamps: Stamps::default() };
        let (user_configuration, user_settings) = (environment.user_configuration.clone(), environment.user_settings());
        let mut files = Vec::from_iter(loader.file(user_configuration.clone(), true));
        let mut settings = Vec::from_iter(loader.file(user_settings.clone(), true));
        let mut root = None;
        for folder in directory.ancestors().collect::<Vec<_>>().into_iter().rev() {
            let mut file = |name| {
                Some(folder.join(name))
                    .filter(|path| ![&user_configuration, &user_settings].contains(&path))
                    .and_then(|path| loader.file(path, false))
            };
            let main = file(CONFIGURATION_FILE);
            let is_root = main.is_some() || folder.join(CONFIGURATION_FILE) == user_configuration;
            files.extend(main.into_iter().chain(file(LOCAL_CONFIGURATION_FILE)));
            settings.extend((is_root || folder == directory).then(|| file(SETTINGS_FILE)).flatten());
            root = is_root.then_some(folder).or(root);
        }
        let mut workspace = Workspace {
            directory: directory.into(),
            root: root.map(Into::into),
            layers: loader.evaluate(files),
            settings_layers: settings.into_iter().map(|file| SettingsLayer::load(&environment, file)).collect(),
            ..Workspace::empty(environment.clone())
        };
        workspace.combine();
        let primary = workspace.root.clone().map(|root| Repository::new(None, root, &workspace.configuration.ignore));
        workspace.repositories = primary.into_iter().chain(loader.imports(&workspace)).collect();
        workspace
            .settings_layers
            .iter()
            .flat_map(|layer| layer.settings.clients.values())
            .flat_map(|client| &client.ca)
            .for_each(|ca| _ = loader.stamps.add(ca));
        Workspace { stamps: loader.stamps, ..workspace }
    }

    fn combine(&mut self) {
        let merged = |layers: &mut dyn Iterator<Item = &Layer>| -> Configuration {
            let mut value = serde_json::json!({});
            layers
                .filter(|layer| layer.value.is_object())
                .for_each(|layer| configuration::merge(&mut value, layer.value.clone()));
            configuration::typed(&value)
        };
        self.configuration = merged(&mut self.layers.iter());
        self.trusted = merged(&mut self.layers.iter().filter(|layer| layer.is_trusted()));
        self.settings_layers.iter().for_each(|layer| self.settings.merge(layer));
        for (place, layer) in self.layers.iter().enumerate() {
            self.permissions.add(
                &layer.configuration.chat.permissions,
                &self.environment.show(&layer.file.path),
                layer.is_trusted(),
            );
            for (index, declared) in
                layer.configuration.grpc_clients.iter().enumerate().filter(|(_, client)| !client.name.is_empty())
            {
                self.keys.add(&declared.api_key, "<key>");
                if !layer.is_trusted()
                    && self.clients.get(&declared.name).is_some_and(|known| self.layers[known.origin.0].is_trusted())
                {
                    continue;
                }
                let settings = self.settings.clients.get(&declared.name).cloned().unwrap_or_default();
                let client = Client {
                    name: declared.name.clone(),
                    address: crate::syntax::inert::line(&layer.secrets.hide(&declared.base_url)),
                    endpoint: if layer.is_trusted() {
                        Endpoint::new(declared, &settings, self.root.as_ref().unwrap_or(&self.directory))
                    } else {
                        Err(Barrier::Untrusted)
                    },
                    origin: (place, index),
                    protos: self.protos(&declared.name),
                    settings,
                };
                self.clients.insert(declared.name.clone(), Arc::new(client));
            }
        }
    }

    fn protos(&self, client: &str) -> Option<Protos> {
        let mut protos = Protos::default();
        for SettingsLayer { file, settings } in self.settings_layers.iter().rev() {
            let Some(settings) = settings.clients.get(client) else { continue };
            let paths = settings
                .protos
                .iter()
                .map(|path| (path, true))
                .chain(settings.descriptor_sets.iter().map(|path| (path, false)));
            let named_by = (file.standing != Standing::Own).then(|| file.path.clone());
            protos.origins.extend(paths.map(|(path, is_folder)| Origin {
                path: path.clone(),
                is_folder,
                named_by: named_by.clone(),
                is_trusted: file.standing != Standing::Withheld,
            }));
        }
        (!protos.origins.is_empty()).then_some(protos)
    }

    /// Where an import points, whether or not a repository is there. The first of a name wins.
    pub fn import_root(&self, name: &str) -> Option<PathBuf> {
        let import = self.configuration.imports.iter().find(|import| import.name == name && !import.path.is_empty())?;
        Some(real(&self.environment.path(&import.path, self.root.as_ref().unwrap_or(&self.directory))))
    }
}
