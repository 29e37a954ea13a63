//! What is known about one engine at one moment.

use super::descriptors::{Library, Service};
use crate::syntax::Code;
use foldhash::HashSet;
use std::sync::Arc;

/// A service, with the types that it uses.
#[derive(Clone)]
pub struct Api {
    pub library: Arc<Library>,
    pub service: Arc<Service>,
}

impl Api {
    pub fn find(library: &Arc<Library>, name: &str) -> Option<Self> {
        Some(Self { service: library.service(name)?.clone(), library: library.clone() })
    }
}

/// Why an engine could not be asked. The text has no secret in it.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    Unreachable(String),
    Unauthenticated(String),
    NoReflection(String),
}

impl Failure {
    pub fn code(&self) -> Code {
        match self {
            Failure::Unreachable(_) => Code::EngineUnreachable,
            Failure::Unauthenticated(_) => Code::EngineUnauthenticated,
            Failure::NoReflection(_) => Code::NoReflection,
        }
    }

    pub fn explain(&self, client: &str) -> String {
        match self {
            Failure::Unreachable(cause) if cause.contains('`') || cause.contains("TLS") => {
                format!("{client} cannot be reached: {cause}.")
            }
            Failure::Unreachable(cause) => {
                format!("{client} cannot be reached: {cause}. Check its `base_url`, and that the server is running.")
            }
            Failure::Unauthenticated(cause) => {
                format!("{client} refused the credentials: {cause}. Check its `api_key` and `api_key_header`.")
            }
            Failure::NoReflection(cause) => format!(
                "{client} does not offer reflection: {cause}. Turn it on, or name its `.proto` files in `toolset.toml`."
            ),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Idle,
    Dialling,
    Ready,
    Failed(Failure),
}

#[derive(Clone, Default)]
pub struct Catalog {
    pub state: State,
    /// The services that the server names.
    pub listing: Vec<String>,
    /// What this process has fetched on the current connection.
    pub live: Arc<Library>,
    /// The symbols that it has asked for, found or not.
    pub asked: HashSet<String>,
    /// What an earlier process or connection fetched. It serves editing, never calls.
    pub remembered: Arc<Library>,
}

pub enum Lookup {
    Found(Api),
    Unknown,
    /// It is listed, and reflection did not describe it.
    Undescribed,
    NotAsked,
}

impl Catalog {
    pub fn fetched(&self, service: &str) -> Lookup {
        match Api::find(&self.live, service) {
            Some(api) => Lookup::Found(api),
            None if !self.asked.contains(service) => Lookup::NotAsked,
            None if self.listing.iter().any(|listed| listed == service) => Lookup::Undescribed,
            None => Lookup::Unknown,
        }
    }

    pub fn lookup(&self, service: &str) -> Lookup {
        match self.fetched(service) {
            Lookup::NotAsked => Api::find(&self.remembered, service).map_or(Lookup::NotAsked, Lookup::Found),
            answer => answer,
        }
    }

    pub fn lacks(&self, services: &[String]) -> bool {
        self.state != State::Ready
            || services.iter().any(|name| !self.asked.contains(name) && self.live.service(name).is_none())
    }
}
