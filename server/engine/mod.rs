//! Engines: dialled when first enabled, once per process, and remembered on disk.

mod cache;
mod call;
mod connection;
mod reflection;
mod session;

pub use call::{Reply, STREAM_MESSAGES, STREAM_TIME};
pub use connection::{Connection, Raw, explain, is_too_large, was_never_sent};
pub use session::Engine;

use crate::workspace::{Endpoint, Environment};
use dashmap::DashMap;
use std::sync::Arc;
use tokio::sync::watch;

pub struct Engines {
    environment: Arc<Environment>,
    engines: DashMap<Endpoint, Arc<Engine>>,
    changes: watch::Sender<()>,
}

impl Engines {
    /// `changes` is signalled whenever more is known about an engine.
    pub fn new(environment: Arc<Environment>, changes: watch::Sender<()>) -> Self {
        Self { environment, engines: DashMap::new(), changes }
    }

    /// Dials nothing.
    pub fn get(&self, endpoint: &Endpoint) -> Arc<Engine> {
        if let Some(engine) = self.engines.get(endpoint) {
            return engine.clone();
        }
        let create = || Arc::new(Engine::new(&self.environment, endpoint.clone(), self.changes.clone()));
        self.engines.entry(endpoint.clone()).or_insert_with(create).clone()
    }

    /// Drops the connections and all that they taught. Calls under way finish on the old ones.
    pub fn start_over(&self, which: impl Fn(&Endpoint) -> bool) {
        self.engines.retain(|endpoint, _| !which(endpoint));
        self.changes.send_replace(());
    }
}
