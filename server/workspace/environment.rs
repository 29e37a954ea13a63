//! Where this process keeps things, and the global flags that it was started with.

use etcetera::BaseStrategy;
use std::path::{Path, PathBuf};

pub const CONFIGURATION_FILE: &str = ".sgpt.json";
pub const LOCAL_CONFIGURATION_FILE: &str = ".sgpt.json.local";
pub const SETTINGS_FILE: &str = "toolset.toml";

#[derive(Clone, Debug)]
pub struct Environment {
    pub home: PathBuf,
    pub user_configuration: PathBuf,
    /// Trust and chats.
    pub state: PathBuf,
    pub cache: PathBuf,
    /// The `toolset` binary, which evaluates Jsonnet in a child process.
    pub program: PathBuf,
    pub offline: bool,
    pub trusts_all: bool,
}

impl Environment {
    pub fn detect() -> anyhow::Result<Self> {
        // On Windows too, where the usual folder for state is copied to a domain's servers.
        let folders = etcetera::base_strategy::Xdg::new()?;
        Ok(Self {
            state: real(&folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("toolset")),
            cache: real(&folders.cache_dir().join("toolset")),
            ..Self::at_home(folders.home_dir(), std::env::current_exe()?)
        })
    }

    pub fn at_home(home: &Path, program: PathBuf) -> Self {
        Self {
            user_configuration: normalise(&home.join(".config/sgpt").join(CONFIGURATION_FILE)),
            state: home.join(".local/state/toolset"),
            cache: home.join(".cache/toolset"),
            home: real(home),
            program,
            offline: false,
            trusts_all: false,
        }
    }

    pub fn user_settings(&self) -> PathBuf {
        normalise(&self.home.join(".config/toolset").join(SETTINGS_FILE))
    }

    pub fn chats(&self) -> PathBuf {
        self.state.join("chats")
    }

    /// A path as the configuration writes it: `~/` is home, and a relative one starts at `base`.
    pub fn path(&self, written: &str, base: &Path) -> PathBuf {
        path_clean::clean(written.strip_prefix("~/").map_or_else(|| base.join(written), |rest| self.home.join(rest)))
    }

    /// A path as messages show it.
    pub fn show(&self, path: &Path) -> String {
        let shown = relative(path, &self.home);
        crate::syntax::inert::line(&if path.starts_with(&self.home) { format!("~/{shown}") } else { shown })
    }
}

/// A path from `base`, with `/` on every system. One outside `base` stays whole.
pub fn relative(path: &Path, base: &Path) -> String {
    path.strip_prefix(base).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// With symlinks resolved, as far as the path exists.
pub fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let existing = path
        .ancestors()
        .find_map(|ancestor| Some(dunce::canonicalize(ancestor).ok()?.join(path.strip_prefix(ancestor).ok()?)));
    path_clean::clean(existing.unwrap_or(path))
}

/// The one name that a file is known by. It and its `.sgpt` folder may be symlinks, which count where they stand.
pub fn normalise(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if folder.ends_with(super::graph::FOLDER) => normalise(folder).join(name),
        (Some(folder), Some(name)) => real(&Path::new(".").join(folder)).join(name),
        _ => real(path),
    }
}
