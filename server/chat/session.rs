//! One chat in this process: its record, its view, and the right to act on it.

use super::record::{Ending, Event};
use super::view::{self, Mirror, Piece};
use super::{Record, calls, store};
use crate::analysis::commands::{self, Command};
use crate::analysis::{ChatFacts, Snapshot};
use crate::engine::Engines;
use crate::syntax::Edit;
use crate::workspace::disk::{self, MAX_CHAT_BYTES, Source};
use anyhow::{Context, bail};
use futures::future::BoxFuture;
use parking_lot::{Mutex, MutexGuard};
use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{Semaphore, SemaphorePermit, watch};
use tokio_util::sync::CancellationToken;

/// What a chat needs from whoever runs it.
pub trait Surroundings: Send + Sync {
    /// The chat's file and its workspace, as they are now.
    fn snapshot(&self) -> BoxFuture<'_, Snapshot>;
    fn engines(&self) -> &Engines;
    fn confirm(&self, question: String) -> BoxFuture<'_, bool>;
}

pub struct Chat {
    pub path: PathBuf,
    record: Mutex<Record>,
    /// What the editor's buffer is known to hold.
    pub mirror: Mutex<Mirror>,
    activity: Semaphore,
    pub(super) stop: Mutex<CancellationToken>,
    /// Identities of the tools that are allowed until the process exits.
    pub(super) allowed: Mutex<HashSet<String>>,
    /// Signalled at every event, and when activity starts or ends.
    pub changes: watch::Sender<()>,
}

/// The right to append to the record, among this process's tasks and among processes.
pub(super) struct Claim<'a> {
    file: File,
    _task: SemaphorePermit<'a>,
}

impl Drop for Claim<'_> {
    /// Closing is not enough: a child process that is just starting has a copy of the file.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

impl Chat {
    /// A file that has lost its record starts a new one in `workspace`.
    pub fn open(path: &Path, workspace: &Path) -> anyhow::Result<Self> {
        let record = store::record_path(path);
        let is_lost = record.metadata().map_or(path.exists(), |metadata| metadata.len() == 0);
        let chat = Self {
            path: path.into(),
            record: Mutex::new(if is_lost { Record::create(&record, workspace)? } else { Record::open(&record)? }),
            mirror: Mutex::default(),
            activity: Semaphore::new(1),
            stop: Mutex::default(),
            allowed: Mutex::default(),
            changes: watch::Sender::new(()),
        };
        chat.recover();
        Ok(chat)
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock()
    }

    pub(super) fn note(&self, event: Event) {
        self.record().note(event);
        self.changes.send_replace(());
    }

    pub(super) fn commit(&self, event: Event) -> anyhow::Result<()> {
        self.record().commit(event)?;
        self.changes.send_replace(());
        Ok(())
    }

    pub(super) fn note_once(&self, text: String) {
        if !self.record().state.has_note(&text) {
            self.note(Event::Note { text });
        }
    }

    pub fn is_busy(&self) -> bool {
        self.activity.available_permits() == 0
    }

    /// Takes in what another process has done.
    pub fn refresh(&self) {
        if self.record().refresh().unwrap_or(false) {
            self.changes.send_replace(());
        }
    }

    /// Closes what a process that died left open, unless one is at work.
    pub fn recover(&self) {
        let _ = self.activity.try_acquire().map(|task| self.claim_from(task));
    }

    /// Waits up to `patience` for this process's other tasks.
    pub(super) async fn claim(&self, patience: Duration) -> anyhow::Result<Claim<'_>> {
        let task = tokio::time::timeout(patience, self.activity.acquire()).await;
        self.claim_from(task.ok().context("The chat is busy. Wait for it, or stop it.")??)
    }

    fn claim_from<'a>(&self, task: SemaphorePermit<'a>) -> anyhow::Result<Claim<'a>> {
        self.record().refresh().context("The chat's record cannot be read")?;
        // Windows locks no file that is open only to append.
        let file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(store::beside(&self.path, "lock"))
            .context("The chat's folder cannot be written")?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("Another editor or terminal is running this chat."),
            locked => locked?,
        }
        self.refresh();
        self.close_open_work("The reply was cut off when the server stopped.");
        Ok(Claim { file, _task: task })
    }

    /// Gives every call that is neither finished nor waiting its one result, and ends a reply that is under way.
    pub(super) fn close_open_work(&self, reason: &str) {
        if self.record().state.is_replying() {
            self.note(Event::Failed { reason: reason.into() });
        }
        let open: Vec<_> = self
            .record()
            .state
            .calls()
            .filter(|call| call.ending.is_none() && !call.is_waiting())
            .map(|call| (call.number, call.consent.is_some()))
            .collect();
        for (call, was_sent) in open {
            let (ending, message) =
                if was_sent { (Ending::Unknown, calls::UNKNOWN_OUTCOME) } else { (Ending::Stopped, calls::NOT_RUN) };
            self.refuse(call, ending, None, message);
        }
    }

    pub fn view(&self) -> Vec<Arc<Piece>> {
        view::pieces(&self.record().state, &self.path)
    }

    /// What the record says about `text`, the chat's file as the editor has it.
    pub fn facts(&self, text: &str) -> ChatFacts {
        self.refresh();
        let facts = self.mirror.lock().facts(text, &self.view());
        let record = self.record();
        let control = |is_offered: bool, name, title: &str| is_offered.then(|| Command::new(name, title));
        let (is_idle, has_waiting) = (!self.is_busy(), record.state.waiting().next().is_some());
        let controls = [
            control(is_idle, commands::SEND, if has_waiting && facts.has_draft { "Reject and send" } else { "Send" }),
            control(is_idle && record.state.is_owed_a_reply(), commands::RETRY, "Retry"),
            control(!is_idle || has_waiting, commands::STOP, "Stop"),
            control(true, commands::PICK_TOOLS, "Pick tools…"),
        ];
        ChatFacts { controls: controls.into_iter().flatten().collect(), ..facts }
    }

    /// Brings the file on disk up to date, for when no editor holds it.
    pub fn save(&self) -> std::io::Result<()> {
        let text = Source::read(&self.path, MAX_CHAT_BYTES)?.text;
        let edits = Mirror::default().plan(&text, &self.view(), false);
        if edits.is_empty() { Ok(()) } else { disk::write(&self.path, Edit::apply(&text, &edits).as_bytes()) }
    }

    pub async fn delete(&self) -> anyhow::Result<()> {
        self.interrupt();
        let _claim = self.claim(Duration::MAX).await?;
        Ok(store::delete(&self.path, self.record().state.call_count())?)
    }

    /// Ends whatever is under way or queued.
    pub fn interrupt(&self) {
        std::mem::take(&mut *self.stop.lock()).cancel();
    }
}
