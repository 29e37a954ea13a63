//! One engine over the life of the process: what is known of it, and when to ask again.

use super::cache::Cache;
use super::{Connection, reflection};
use crate::tools::wire::malonaz::ai::v1::ToolSet;
use crate::tools::{Catalog, State};
use crate::workspace::{Endpoint, Environment};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};
use tokio::sync::{OnceCell, watch};
use tokio_util::sync::CancellationToken;

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_secs(30);

pub struct Engine {
    pub connection: Connection,
    cache: Cache,
    recalled: Once,
    known: Mutex<Known>,
    /// Held while reflecting, so that each service is resolved once however many ask.
    turn: tokio::sync::Mutex<()>,
    changes: watch::Sender<()>,
}

#[derive(Default)]
struct Known {
    catalog: Arc<Catalog>,
    version: Option<&'static str>,
    /// The socket that the catalog was fetched over. The next one may lead to a changed server.
    socket_closed: Option<CancellationToken>,
    /// When the last attempt failed, and how long to leave it.
    failure: Option<(Instant, Duration)>,
    /// Set while a background task runs: the services for its next pass.
    wanted: Option<Vec<String>>,
    /// By encoded request.
    tool_sets: HashMap<Vec<u8>, Arc<OnceCell<ToolSet>>>,
}

impl Engine {
    pub(super) fn new(environment: &Environment, endpoint: Endpoint, changes: watch::Sender<()>) -> Self {
        let cache = Cache::new(environment, &endpoint);
        Self {
            connection: Connection::new(endpoint),
            cache,
            recalled: Once::new(),
            known: Mutex::default(),
            turn: Default::default(),
            changes,
        }
    }

    fn known(&self) -> parking_lot::MutexGuard<'_, Known> {
        let mut known = self.known.lock();
        if known.socket_closed.take_if(|closed| closed.is_cancelled()).is_some() {
            let Catalog { listing, live, remembered, .. } = (*known.catalog).clone();
            let remembered = if live.files().is_empty() { remembered } else { live };
            *known = Known {
                catalog: Arc::new(Catalog { listing, remembered, ..Catalog::default() }),
                wanted: known.wanted.take(),
                ..Known::default()
            };
        }
        known
    }

    /// What this process has fetched.
    pub fn fetched(&self) -> Arc<Catalog> {
        self.known().catalog.clone()
    }

    /// That, and what the disk remembers.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.recalled.call_once(|| {
            let (listing, remembered) = self.cache.load();
            let mut known = self.known();
            let catalog = Arc::make_mut(&mut known.catalog);
            catalog.remembered = remembered;
            if catalog.state != State::Ready {
                catalog.listing = listing;
            }
        });
        self.fetched()
    }

    /// Resolves `services` in the background, unless they are known or a failure is too recent.
    pub fn enable(self: &Arc<Self>, services: &[String]) {
        let mut known = self.known();
        if !known.catalog.lacks(services) || known.failure.is_some_and(|(when, wait)| when.elapsed() < wait) {
            return;
        }
        if let Some(wanted) = &mut known.wanted {
            wanted.extend_from_slice(services);
            wanted.sort();
            return wanted.dedup();
        }
        known.wanted = Some(services.to_vec());
        let engine = self.clone();
        tokio::spawn(async move {
            loop {
                let services = engine.known().wanted.replace(Vec::new()).unwrap_or_default();
                let is_ready = engine.resolve(&services).await.state == State::Ready;
                if engine.known().wanted.take_if(|wanted| wanted.is_empty() || !is_ready).is_some() {
                    break;
                }
            }
        });
    }

    /// Dials if need be, and returns once `symbols` have been asked for or that has failed.
    pub async fn resolve(&self, symbols: &[String]) -> Arc<Catalog> {
        let called = Instant::now();
        let _turn = self.turn.lock().await;
        let (before, version) = {
            let mut known = self.known();
            // A failure that came while waiting is this caller's answer too.
            if !known.catalog.lacks(symbols) || known.failure.is_some_and(|(when, _)| when > called) {
                return known.catalog.clone();
            } else if known.catalog.state == State::Idle {
                Arc::make_mut(&mut known.catalog).state = State::Dialling;
            }
            (known.catalog.clone(), known.version)
        };
        let reflected = reflection::reflect(&self.connection, &before, version, symbols).await;
        let catalog = self.learn(reflected);
        if catalog.state == State::Ready {
            self.cache.store(&catalog);
        }
        self.changes.send_replace(());
        catalog
    }

    fn learn(&self, reflected: Result<(Catalog, &'static str), crate::tools::Failure>) -> Arc<Catalog> {
        let (mut known, changes) = (self.known(), self.changes.clone());
        // Whoever still needs the engine when told of a change enables it again. So nothing is retried for nobody.
        let remind = move |event: Option<CancellationToken>, wait| {
            tokio::spawn(async move {
                futures::future::OptionFuture::from(event.map(CancellationToken::cancelled_owned)).await;
                tokio::time::sleep(wait).await;
                changes.send_replace(());
            })
        };
        match reflected {
            Ok((catalog, version)) => {
                known.catalog = Arc::new(Catalog { remembered: known.catalog.remembered.clone(), ..catalog });
                (known.version, known.failure) = (Some(version), None);
                if known.socket_closed.replace(self.connection.socket_closed()).is_none() {
                    remind(known.socket_closed.clone(), FIRST_RETRY);
                }
            }
            Err(failure) => {
                let wait = known.failure.map_or(FIRST_RETRY, |(_, wait)| (wait * 2).min(LAST_RETRY));
                Arc::make_mut(&mut known.catalog).state = State::Failed(failure);
                (known.version, known.failure) = (None, Some((Instant::now(), wait)));
                remind(None, wait);
            }
        }
        known.catalog.clone()
    }

    pub(super) fn tool_set_slot(&self, request: &[u8]) -> Arc<OnceCell<ToolSet>> {
        self.known().tool_sets.entry(request.to_vec()).or_default().clone()
    }
}
