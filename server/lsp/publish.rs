//! Keeps the editor's diagnostics, lenses and hints current as documents, files and engines change.

use super::{Session, extensions};
use crate::analysis::FileKind;
use crate::host::{Freshness, Watcher};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tower_lsp_server::ls_types::{Diagnostic, Uri};

/// How long typing must pause before the work that only other files wait for.
const PAUSE: Duration = Duration::from_millis(60);

/// The tasks of one open document.
#[derive(Default)]
pub struct Publication {
    stale: Notify,
    edited: Notify,
    closed: CancellationToken,
}

impl Session {
    pub(super) async fn diagnostics(&self, uri: &Uri) -> Option<(Vec<Diagnostic>, Option<i32>)> {
        let view = self.quick_view(uri).await?;
        let report = self.host.diagnose(view.snapshot).await;
        Some((report.findings.iter().map(|finding| self.diagnostic(&view.text, finding)).collect(), view.version))
    }

    pub(super) fn opened(self: &Arc<Self>, uri: Uri) {
        let publication = Arc::<Publication>::default();
        self.publications.insert(uri.as_str().into(), publication.clone()).inspect(|old| old.closed.cancel());
        self.mirror_chat(&uri, publication.closed.clone());
        let session = self.clone();
        tokio::spawn(async move {
            publication
                .closed
                .run_until_cancelled(futures::future::join(
                    session.push(&uri, &publication),
                    session.settle(&uri, &publication),
                ))
                .await
        });
    }

    pub(super) fn changed(&self, uri: &Uri) {
        self.buffers.get(uri.as_str()).inspect(|buffer| buffer.edited.notify_one());
        if let Some(publication) = self.publications.get(uri.as_str()) {
            publication.stale.notify_one();
            publication.edited.notify_one();
        }
    }

    pub(super) async fn closed(&self, uri: Uri) {
        self.buffers.remove(uri.as_str());
        if let Some((_, publication)) = self.publications.remove(uri.as_str()) {
            publication.closed.cancel();
            self.host.changes.send_replace(());
            let _turn = self.publishing.lock().await;
            self.client.publish_diagnostics(uri, Vec::new(), None).await;
        }
    }

    /// Works on the newest version only, and drops a result that a newer one has overtaken.
    async fn push(&self, uri: &Uri, publication: &Publication) {
        if self.editor().pulls {
            return;
        }
        let mut last = None;
        loop {
            let diagnosed = futures::FutureExt::catch_unwind(std::panic::AssertUnwindSafe(self.diagnostics(uri)))
                .await
                .ok()
                .flatten();
            let turn = self.publishing.lock().await;
            let current = self.host.documents.get(uri.as_str()).map(|document| document.version);
            if let Some((diagnostics, version)) =
                diagnosed.clone().filter(|(_, version)| *version == current && diagnosed != last)
                && !publication.closed.is_cancelled()
            {
                self.client.publish_diagnostics(uri.clone(), diagnostics, version).await;
                last = diagnosed;
            }
            drop(turn);
            publication.stale.notified().await;
        }
    }

    /// Opening a file is an explicit use of its engines. After an edit, the files that refer to it are checked again.
    async fn settle(&self, uri: &Uri, publication: &Publication) {
        for is_opening in std::iter::once(true).chain(std::iter::repeat(false)) {
            let Some(view) = self
                .view(uri, |kind| if kind == FileKind::Chat { Freshness::Recent } else { Freshness::Unneeded })
                .await
            else {
                return;
            };
            self.host.enable_file(&view.snapshot, is_opening);
            let is_referred_to = matches!(view.snapshot.kind, FileKind::ToolSet | FileKind::Role);
            let refers = |path: &std::path::Path| {
                path != view.snapshot.path && FileKind::of(&self.host.environment, path) != FileKind::ToolSet
            };
            if is_opening
                || (is_referred_to
                    && (self.editor().is_ours || self.host.documents.all().iter().any(|other| refers(&other.path))))
            {
                self.host.changes.send_replace(());
            }
            drop(view);
            publication.edited.notified().await;
            while tokio::time::timeout(PAUSE, publication.edited.notified()).await.is_ok() {}
        }
    }

    /// Runs for the life of the server.
    pub(super) async fn follow_changes(self: Arc<Self>) {
        let (mut changes, touched) = (self.host.changes.subscribe(), Arc::new(Notify::new()));
        let mut watcher = Watcher::new(&self.host, touched.clone());
        // A file may have been opened before this task started.
        changes.mark_changed();
        loop {
            let was_touched = tokio::select! {
                _ = changes.changed() => false,
                () = touched.notified() => true,
            };
            if was_touched {
                tokio::time::sleep(PAUSE).await;
                self.host.recheck();
                changes.mark_unchanged();
            }
            // Watching comes first, so that a change is either seen by the refresh or reported after it.
            watcher.update(&self.host, was_touched);
            self.refresh_editor();
            for document in self.host.documents.all().iter().filter(|_| self.editor().pulls) {
                // An editor need not pull for a file that is out of sight, and its engine is still to be retried.
                let snapshot = self.host.snapshot(&document.path, Some(document), Freshness::Unneeded).await;
                self.host.enable_file(&snapshot, false);
            }
        }
    }

    /// Nothing here waits for the editor's answer.
    pub(super) fn refresh_editor(self: &Arc<Self>) {
        self.publications.iter().for_each(|publication| publication.stale.notify_one());
        let session = self.clone();
        tokio::spawn(async move {
            let (client, editor) = (&session.client, session.editor());
            let when = |is_wanted: bool, request| futures::future::OptionFuture::from(is_wanted.then_some(request));
            let refreshes = [
                when(editor.pulls, futures::FutureExt::boxed(client.workspace_diagnostic_refresh())),
                when(editor.refreshes_lenses, Box::pin(client.code_lens_refresh())),
                when(editor.refreshes_hints, Box::pin(client.inlay_hint_refresh())),
            ];
            session.tell_ours::<extensions::Changed>(serde_json::json!({})).await;
            futures::future::join_all(refreshes).await;
        });
    }
}
