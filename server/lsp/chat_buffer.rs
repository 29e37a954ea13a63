//! Streams a chat's record into its buffer: versioned edits, one in flight, each confirmed by the change that follows.

use super::convert::Text;
use super::{Session, extensions};
use crate::chat::Chat;
use crate::chat::view::Mirror;

use crate::workspace::disk::MAX_CHAT_BYTES;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tower_lsp_server::ls_types::{TextEdit, Uri};

/// Tokens that arrive within this time share one edit.
const BATCH: Duration = Duration::from_millis(12);
/// How long an edit may go unconfirmed before it is made again.
const CONFIRMATION: Duration = Duration::from_secs(1);
const ATTEMPTS: u32 = 5;

#[derive(Default)]
pub struct Buffer {
    pub edited: Notify,
    restores: AtomicBool,
    wakes: Notify,
}

impl Buffer {
    pub fn restore(&self) {
        self.restores.store(true, Ordering::Relaxed);
        self.wakes.notify_one();
    }
}

impl Session {
    /// Does nothing unless the document is one of the user's chats.
    pub(super) fn mirror_chat(self: &Arc<Self>, uri: &Uri, closed: CancellationToken) {
        let Some(chat) = self.host.documents.get(uri.as_str()).and_then(|document| self.host.chat(&document.path).ok())
        else {
            return;
        };
        *chat.mirror.lock() = Mirror::default();
        chat.recover();
        let (session, uri, buffer) = (self.clone(), uri.clone(), Arc::<Buffer>::default());
        self.buffers.insert(uri.as_str().into(), buffer.clone());
        tokio::spawn(async move { closed.run_until_cancelled(session.mirror(&uri, &chat, &buffer)).await });
    }

    async fn mirror(self: &Arc<Self>, uri: &Uri, chat: &Chat, buffer: &Buffer) -> Option<()> {
        let (mut changes, mut announced) = (chat.changes.subscribe(), None);
        loop {
            changes.mark_unchanged();
            let (document, is_busy) = (self.host.documents.get(uri.as_str())?, chat.is_busy());
            let (version, restores) = (document.version, buffer.restores.load(Ordering::Relaxed));
            let edits = chat.mirror.lock().plan(&document.source(MAX_CHAT_BYTES).ok()?.text, &chat.view(), restores);
            let edits = Text { rope: document.rope.clone(), unit: self.editor().unit }.edits(edits);
            drop(document);
            let is_behind = !edits.is_empty();
            if is_behind && self.deliver(uri, version, edits, buffer).await {
                continue;
            }
            buffer.restores.fetch_and(!restores, Ordering::Relaxed);
            let state = Some((is_busy, chat.view().len(), chat.record().state.waiting().count()));
            if std::mem::replace(&mut announced, state) != state || !is_busy {
                self.refresh_editor();
                self.tell_ours::<extensions::ChatChanged>(serde_json::json!({ "uri": uri, "busy": is_busy })).await;
            }
            tokio::select! {
                _ = changes.changed() => {}
                () = buffer.wakes.notified() => {}
                () = self.next_version(uri, version, buffer), if is_behind => {}
            }
        }
    }

    /// Returns whether the buffer has changed. Each attempt is the same edit, since an earlier one may yet land.
    async fn deliver(&self, uri: &Uri, version: i32, edits: Vec<TextEdit>, buffer: &Buffer) -> bool {
        let edit = self.workspace_edit(vec![(uri.clone(), Some(version), edits)], None);
        for _ in 0..ATTEMPTS {
            let (answer, ()) = tokio::join!(self.client.apply_edit(edit.clone()), sleep(BATCH));
            // An editor that ignores versions would apply a second copy, so for it there is no giving up on the first.
            let may_repeat = self.editor().has_versioned_edits || !answer.is_ok_and(|answer| answer.applied);
            let patience = if may_repeat { CONFIRMATION } else { Duration::MAX };
            if timeout(patience, self.next_version(uri, version, buffer)).await.is_ok() {
                return true;
            }
        }
        false
    }

    async fn next_version(&self, uri: &Uri, old: i32, buffer: &Buffer) {
        while self.host.documents.get(uri.as_str()).is_some_and(|document| document.version == old) {
            buffer.edited.notified().await;
        }
    }
}
