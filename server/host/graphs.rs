//! A workspace with its last scan. A cheap scan is simply repeated; a costly one is renewed behind the answers.

use super::workspaces::blocking;
use crate::analysis::FileKind;
use crate::workspace::Workspace;
use crate::workspace::graph::Graph;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::watch::Sender;

const CHEAP: Duration = Duration::from_millis(4);
/// Scanning in the background takes at most one part in this many of the time.
const REST: u32 = 10;
/// How long diagnostics wait for a first scan.
const PATIENCE: Duration = Duration::from_millis(25);

/// How much a caller needs the graph.
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    Unneeded,
    /// Whatever is at hand.
    IfReady,
    /// Wait for the first scan.
    Recent,
    /// Wait for a new scan.
    Exact,
}

impl Freshness {
    /// Only files that hold selectors need a graph.
    pub fn in_file(self, kind: FileKind) -> Self {
        if matches!(kind, FileKind::Role | FileKind::Chat | FileKind::Configuration) { self } else { Self::Unneeded }
    }
}

pub struct Slot {
    pub workspace: Arc<Workspace>,
    last: Mutex<Option<Scan>>,
    scanning: tokio::sync::Mutex<()>,
    resting: tokio::sync::Mutex<()>,

    changes: Sender<()>,
}

#[derive(Clone)]
struct Scan {
    graph: Arc<Graph>,
    started: Instant,
    /// The least that one has taken, so that a busy moment does not count.
    cost: Duration,
}

impl Slot {
    pub fn new(workspace: Workspace, changes: Sender<()>) -> Self {
        Self {
            workspace: Arc::new(workspace),
            last: Mutex::default(),
            scanning: Default::default(),
            resting: Default::default(),
            changes,
        }
    }

    pub fn known_graph(&self) -> Option<Arc<Graph>> {
        self.last.lock().as_ref().map(|scan| scan.graph.clone())
    }

    pub async fn graph(self: &Arc<Self>, freshness: Freshness) -> Option<Arc<Graph>> {
        let (last, asked) = (self.last.lock().clone(), Instant::now());
        let renew = |since| tokio::spawn(self.clone().scan(since));
        match (freshness, last) {
            (Freshness::Unneeded, _) => return None,
            (Freshness::Exact, _) => _ = renew(Some(asked)).await,
            (_, Some(scan)) if scan.cost <= CHEAP => _ = renew(Some(asked)).await,
            (_, Some(_)) => drop(tokio::spawn(self.clone().scan_when_rested(asked))),
            (Freshness::Recent, None) => _ = renew(None).await,
            (Freshness::IfReady, None) => _ = tokio::time::timeout(PATIENCE, renew(None)).await,
        }
        self.known_graph()
    }

    /// Late rather than never, since the caller may be the only one to have heard of a change.
    async fn scan_when_rested(self: Arc<Self>, asked: Instant) {
        let _turn = self.resting.lock().await;
        let outdated = self.last.lock().clone().filter(|scan| scan.started < asked);
        if let Some(Scan { started, cost, .. }) = outdated {
            tokio::time::sleep_until((started + cost * REST).into()).await;
            self.clone().scan(Some(asked)).await;
        }
    }

    /// Scans, unless there is a scan that started after `since`.
    async fn scan(self: Arc<Self>, since: Option<Instant>) {
        let _turn = self.scanning.lock().await;
        let last = self.last.lock().clone();
        if last.as_ref().is_some_and(|scan| Some(scan.started) >= since) {
            return;
        }
        let (workspace, started) = (self.workspace.clone(), Instant::now());
        let graph = Arc::new(blocking(move || Graph::scan_with_aliases(&workspace)).await);
        let cost = last.as_ref().map_or(Duration::MAX, |scan| scan.cost).min(started.elapsed());
        *self.last.lock() = Some(Scan { graph: graph.clone(), started, cost });
        if last.is_none_or(|scan| scan.graph != graph) {
            self.changes.send_replace(());
        }
    }
}
