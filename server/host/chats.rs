//! Opens chats, and gives them their surroundings.

use super::{Freshness, Host};
use crate::analysis::{FileKind, Snapshot};
use crate::chat::{Chat, Intent, Order, Surroundings, store};
use crate::engine::Engines;
use anyhow::ensure;
use futures::future::BoxFuture;
use std::path::Path;
use std::sync::Arc;

#[derive(Default)]
pub struct NewChat {
    pub topic: String,
    pub tools: Vec<String>,
    pub role: Option<String>,
    pub model: Option<String>,
    pub draft: String,
}

struct Around<'a, F> {
    host: &'a Arc<Host>,
    path: &'a Path,
    confirm: F,
}

impl<F: Fn(String) -> BoxFuture<'static, bool> + Send + Sync> Surroundings for Around<'_, F> {
    fn snapshot(&self) -> BoxFuture<'_, Snapshot> {
        Box::pin(async {
            self.host.snapshot(self.path, self.host.documents.at(self.path).as_deref(), Freshness::Recent).await
        })
    }

    fn engines(&self) -> &Engines {
        &self.host.engines
    }

    fn confirm(&self, question: String) -> BoxFuture<'_, bool> {
        (self.confirm)(question)
    }
}

impl Host {
    pub fn chat(&self, path: &Path) -> anyhow::Result<Arc<Chat>> {
        if let Some(chat) = self.chats.get(path) {
            return Ok(chat.clone());
        }
        let is_chat =
            FileKind::of(&self.environment, path) == FileKind::Chat && store::is_ours(&self.environment, path);
        ensure!(is_chat, "This is not one of your chats. Start one with `toolset.chat.new`.");
        let workspace =
            self.workspaces.folders.lock().first().cloned().unwrap_or_else(|| self.environment.home.clone());
        Ok(self.chats.entry(path.into()).or_try_insert_with(|| Chat::open(path, &workspace).map(Arc::new))?.clone())
    }

    pub async fn new_chat(self: &Arc<Self>, workspace: &Path, new: NewChat) -> anyhow::Result<Arc<Chat>> {
        let named = new
            .role
            .iter()
            .map(|role| ("role", role))
            .chain(new.tools.iter().map(|tool| ("tool", tool)))
            .chain(new.model.iter().map(|model| ("model", model)));
        let mut header = Vec::new();
        for (directive, value) in named {
            ensure!(
                !value.contains(['"', '\n', '\r']),
                "{} cannot be written in a directive.",
                crate::syntax::wording::quoted(value)
            );
            header.push(format!("@{directive}(\"{value}\")"));
        }
        let chat = self.chat(&store::create(&self.environment, workspace, &new.topic, &header, &new.draft)?)?;
        self.act(&chat, chat.order(Intent::Announce), |_| Box::pin(async { false })).await?;
        Ok(chat)
    }

    /// Acts on a chat, and saves its file unless an editor holds it.
    pub async fn act(
        self: &Arc<Self>,
        chat: &Chat,
        order: Order,
        confirm: impl Fn(String) -> BoxFuture<'static, bool> + Send + Sync,
    ) -> anyhow::Result<()> {
        let acted = chat.act(&Around { host: self, path: &chat.path, confirm }, order).await;
        let saved = if self.documents.at(&chat.path).is_none() && chat.path.exists() { chat.save() } else { Ok(()) };
        acted.and(Ok(saved?))
    }

    pub async fn delete_chat(&self, chat: &Chat) -> anyhow::Result<()> {
        chat.delete().await?;
        self.chats.remove(&chat.path);
        Ok(())
    }
}
