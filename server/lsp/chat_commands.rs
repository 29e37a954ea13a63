//! The commands that start a chat, and those within one.

use super::commands::Arguments;
use super::extensions::ChatChanged;
use super::{Session, View};
use crate::analysis::commands::*;
use crate::analysis::{FileKind, Snapshot, Waiting, actions};
use crate::chat::{Chat, Intent, Order, store};
use crate::host::{Freshness, Listed, NewChat};
use crate::syntax::{inert, timeline};
use crate::workspace::graph::Kind;
use crate::workspace::relative;
use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};
use std::sync::Arc;
use tower_lsp_server::ls_types::ProgressToken;

/// An editor's message shows only so many buttons.
const MAX_CHOICES: usize = 20;

impl Session {
    pub(super) async fn execute_in_chat(
        self: &Arc<Self>,
        command: &str,
        arguments: Arguments,
        view: View,
    ) -> anyhow::Result<Option<Value>> {
        let (session, snapshot) = (self.clone(), &view.snapshot);
        match command {
            NEW_CHAT | NEW_CALL => return self.start_chat(command == NEW_CALL, arguments, snapshot).await.map(Some),
            OPEN_CHAT => {
                self.behind(async move { session.open_chat(&view.snapshot).await });
                return Ok(None);
            }
            _ => {}
        }
        let chat = self.host.chat(&snapshot.path)?;
        let shown = |waiting: &Waiting| waiting.request.map(|span| span.slice(snapshot.text()).to_owned());
        let order = match command {
            SEND => chat.order_draft(snapshot.text()),
            STOP => chat.order(Intent::Stop),
            RETRY => chat.order(Intent::Retry),
            APPROVE | ALLOW => {
                let waiting = waiting(snapshot, arguments.call)?;
                chat.order(Intent::Approve {
                    call: waiting.call,
                    request: shown(waiting).context("The request must stand between a pair of ``` fences.")?,
                    always: command == ALLOW,
                })
            }
            REJECT => {
                let waiting = waiting(snapshot, arguments.call)?;
                chat.order(Intent::Reject { call: waiting.call, request: shown(waiting), reason: arguments.reason })
            }
            _ => {
                let uri = arguments.uri.context("The command needs a `uri`.")?;
                match command {
                    RESTORE => _ = self.buffers.get(uri.as_str()).inspect(|buffer| buffer.restore()),
                    PICK_TOOLS => self.behind(async move { session.pick_tools(uri, arguments.tools).await }),
                    _ => self.behind(async move { session.delete_chat(&chat).await }),
                }
                return Ok(None);
            }
        };
        self.behind(async move { session.act(&chat, order).await });
        Ok(None)
    }

    async fn act(self: &Arc<Self>, chat: &Chat, order: Order) -> anyhow::Result<()> {
        let confirm = |question: String| -> futures::future::BoxFuture<'static, bool> {
            let session = self.clone();
            Box::pin(async move { session.ask(&question, &["Send", "Cancel"]).await == Some(0) })
        };
        let (session, (done, is_done)) = (self.clone(), tokio::sync::oneshot::channel::<()>());
        let progress = tokio::spawn(async move {
            let token = ProgressToken::String(uuid::Uuid::new_v4().to_string());
            if session.editor().shows_progress && session.client.create_work_done_progress(token.clone()).await.is_ok()
            {
                let progress = session.client.progress(token, "Chat").with_message("working").begin().await;
                let _ = is_done.await;
                progress.finish().await;
            }
        });
        let acted = self.host.act(chat, order, confirm).await;
        drop(done);
        // In some editors the end of progress wipes a message that came before it.
        let _ = tokio::time::timeout(std::time::Duration::from_secs(1), progress).await;
        acted
    }

    async fn start_chat(
        self: &Arc<Self>,
        is_call: bool,
        arguments: Arguments,
        snapshot: &Snapshot,
    ) -> anyhow::Result<Value> {
        let chosen = arguments.tool.as_ref().map(|tool| {
            snapshot
                .workspace
                .resolve(None, Kind::ToolSet, tool, None)
                .ok()
                .and_then(|found| found.artifact())
                .context("There is no such tool set.")
        });
        let artifact = chosen.transpose()?.or_else(|| snapshot.workspace.identify(&snapshot.path));
        let toolset = artifact.as_ref().filter(|artifact| artifact.kind == Kind::ToolSet);
        ensure!(
            !is_call || toolset.is_some(),
            "No selector names this file, so a chat cannot enable it. Put it in a `.sgpt` folder under a `.sgpt.json`."
        );
        let source = relative(&snapshot.path, &snapshot.workspace.directory);
        let language = snapshot
            .path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "");
        let origin = if source.is_empty() { String::new() } else { format!("From {}:\n\n", inert::code(&source)) };
        let quoted = origin + &inert::fenced(&language, arguments.quote.trim_end_matches(['\r', '\n'])) + "\n\n";
        let new = NewChat {
            topic: artifact.as_ref().map(|artifact| artifact.title.clone()).unwrap_or_default(),
            tools: toolset.iter().map(|artifact| artifact.selector()).collect(),
            role: artifact.as_ref().filter(|artifact| artifact.kind == Kind::Role).map(|artifact| artifact.selector()),
            draft: if arguments.quote.is_empty() {
                String::new()
            } else {
                timeline::defuse(&snapshot.workspace.keys.hide_in_data(quoted))
            },
            model: None,
        };
        let chat = self.host.new_chat(&snapshot.workspace.directory, new).await?;
        let proposal = toolset
            .filter(|_| is_call)
            .map(|artifact| Intent::Propose { toolset: artifact.path.clone(), method: arguments.method });
        let (session, answer) = (self.clone(), json!({ "uri": self.uri(&chat.path) }));
        self.behind(async move {
            if let Some(proposal) = proposal
                && let Err(error) = session.act(&chat, chat.order(proposal)).await
            {
                session.host.delete_chat(&chat).await?;
                bail!(error);
            }
            session.show(&chat.path).await
        });
        Ok(answer)
    }

    async fn open_chat(&self, snapshot: &Snapshot) -> anyhow::Result<()> {
        let chats = store::list(&self.host.environment, &snapshot.workspace.directory, MAX_CHOICES);
        ensure!(!chats.is_empty(), "This workspace has no chats yet.");
        let title = |(path, opening): &(std::path::PathBuf, String)| {
            inert::line(
                format!(
                    "{}  {opening}",
                    path.file_name().unwrap_or_default().to_string_lossy().trim_end_matches(FileKind::CHAT_SUFFIX)
                )
                .trim(),
            )
        };
        let titles: Vec<_> = chats.iter().map(title).collect();
        match self.ask("Open which chat?", &titles.iter().map(String::as_str).collect::<Vec<_>>()).await {
            Some(picked) => self.show(&chats[picked].0).await,
            None => Ok(()),
        }
    }

    async fn delete_chat(&self, chat: &Chat) -> anyhow::Result<()> {
        match self.ask("Delete this chat and its record for good?", &["Delete", "Cancel"]).await {
            Some(0) => self.host.delete_chat(chat).await?,
            _ => return Ok(()),
        }
        self.tell_ours::<ChatChanged>(json!({ "uri": self.uri(&chat.path), "busy": false, "deleted": true })).await;
        Ok(())
    }

    /// Sets the header's tool sets. Without a list, it asks for one to turn on or off.
    async fn pick_tools(&self, uri: tower_lsp_server::ls_types::Uri, tools: Option<Vec<String>>) -> anyhow::Result<()> {
        let view = async || self.view(&uri, |_| Freshness::Recent).await.context("The chat is not open.");
        let tools = match tools {
            Some(tools) => tools,
            None => {
                let listed = Listed::all(&view().await?.snapshot);
                let titles: Vec<_> = listed
                    .iter()
                    .take(MAX_CHOICES)
                    .map(|set| format!("{} {}", if set.is_picked { "Remove" } else { "Add" }, set.selector))
                    .collect();
                let Some(picked) =
                    self.ask("Which tool set?", &titles.iter().map(String::as_str).collect::<Vec<_>>()).await
                else {
                    return Ok(());
                };
                listed
                    .into_iter()
                    .enumerate()
                    .filter(|(index, set)| set.is_picked != (*index == picked))
                    .map(|(_, set)| set.selector)
                    .collect()
            }
        };
        let view = view().await?;
        let edits = view.text.edits(actions::set_tools(&view.snapshot, &tools));
        if !edits.is_empty() {
            ensure!(
                self.client
                    .apply_edit(self.workspace_edit(vec![(uri.clone(), view.version, edits)], None))
                    .await?
                    .applied,
                "The chat changed meanwhile. Pick again."
            );
        }
        Ok(())
    }
}

/// Without a number, there must be no doubt about which call is meant.
fn waiting(snapshot: &Snapshot, call: Option<usize>) -> anyhow::Result<&Waiting> {
    match (&snapshot.chat.waiting[..], call) {
        (all, Some(call)) => all.iter().find(|waiting| waiting.call == call).context("That call is no longer waiting."),
        ([only], None) => Ok(only),
        ([], None) => bail!("No call is waiting."),
        _ => bail!("Several calls are waiting. Put the cursor on one."),
    }
}
