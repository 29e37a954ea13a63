//! Commands. Each returns at once; what waits for the user or the network goes on behind it.

use super::{Session, View, convert};
use crate::analysis::commands::*;
use crate::analysis::{FileKind, expansion};
use crate::host::Freshness;
use crate::review::{Toolbox, sheet};
use crate::syntax::inert;
use crate::workspace::disk::{self, Flaw, MAX_FILE_BYTES, Source};
use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::Value;
use std::path::Path;
use std::sync::Arc;
use tower_lsp_server::ls_types::{MessageActionItem, MessageType, ShowDocumentParams, Uri};

const SHOWING: std::time::Duration = std::time::Duration::from_secs(5);

/// `docs/protocol.md` says which command takes which.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Arguments {
    pub uri: Option<Uri>,
    pub call: Option<usize>,
    pub reason: String,
    pub tool: Option<String>,
    pub tools: Option<Vec<String>>,
    pub method: String,
    pub quote: String,
    pub target: Option<Uri>,
    pub text: String,
}

impl Session {
    pub(super) async fn execute(self: &Arc<Self>, command: &str, argument: Value) -> anyhow::Result<Option<Value>> {
        ensure!(ALL.contains(&command), "There is no command {command}.");
        let arguments: Arguments = match argument {
            Value::Null => Arguments::default(),
            Value::String(uri) => Arguments { uri: uri.parse().ok(), ..Arguments::default() },
            object => serde_json::from_value(object).context("The command's argument is not valid")?,
        };
        let view = self.view_or_folder(arguments.uri.as_ref(), Freshness::Unneeded).await;
        let (session, path) = (self.clone(), view.snapshot.path.clone());
        match command {
            TRUST => self.behind(async move { session.trust(view).await }),
            SHOW_TOOLS => self.behind(async move { session.show_tools(view).await }),
            REFRESH => {
                let need = expansion::need(&view.snapshot, &path).filter(|_| view.snapshot.kind == FileKind::ToolSet);
                self.host.refresh(need.as_ref().map(|need| &*need.client));
                self.host.enable_file(&view.snapshot, true);
            }
            RESAVE => {
                let source = Source::read(&path, MAX_FILE_BYTES)?;
                ensure!(
                    source.flaw != Some(Flaw::Invalid),
                    "The file is not valid UTF-8, so rewriting it would lose text."
                );
                disk::write(&path, source.text.replace("\r\n", "\n").replace('\r', "\n").as_bytes())?;
                self.host.recheck();
            }
            CREATE => {
                let target =
                    arguments.target.as_ref().and_then(convert::path).context("The command needs a `target`.")?;
                disk::create(&target, &arguments.text)?;
                self.host.recheck();
                self.behind(async move { session.show(&target).await });
            }
            _ => return self.execute_in_chat(command, arguments, view).await,
        }
        Ok(None)
    }

    /// A command need not be about a file.
    pub(super) async fn view_or_folder(&self, uri: Option<&Uri>, graph: Freshness) -> View {
        let path = uri.and_then(convert::path);
        if let Some(uri) = uri.filter(|_| path.as_ref().is_some_and(|path| !path.is_dir()))
            && let Some(view) = self.view(uri, |_| graph).await
        {
            return view;
        }
        let folder = path
            .or_else(|| self.host.workspaces.folders.lock().first().cloned())
            .unwrap_or_else(|| self.host.environment.home.clone());
        View {
            snapshot: self.host.snapshot_at(&folder, graph).await,
            text: convert::Text { rope: Default::default(), unit: self.editor().unit },
            version: None,
        }
    }

    /// Runs `work` on its own, and shows the user its error.
    pub(super) fn behind(&self, work: impl Future<Output = anyhow::Result<()>> + Send + 'static) {
        let client = self.client.clone();
        tokio::spawn(async move {
            if let Err(error) = work.await {
                client.show_message(MessageType::ERROR, plain(&format!("{error:#}").replace('\n', " "))).await;
            }
        });
    }

    /// The index of the answer that the user picks.
    pub(super) async fn ask(&self, question: &str, answers: &[&str]) -> Option<usize> {
        let items =
            answers.iter().map(|title| MessageActionItem { title: (*title).into(), properties: Default::default() });
        let picked = self
            .client
            .show_message_request(MessageType::WARNING, plain(question), Some(items.collect()))
            .await
            .ok()??;
        answers.iter().position(|title| *title == picked.title)
    }

    pub(super) async fn show(&self, path: &Path) -> anyhow::Result<()> {
        let params = ShowDocumentParams {
            uri: self.uri(path).context("The path has no URI.")?,
            external: None,
            take_focus: Some(true),
            selection: None,
        };
        // Helix opens documents without saying that it can, so every editor is asked.
        if tokio::time::timeout(SHOWING, self.client.show_document(params)).await != Ok(Ok(true)) {
            self.client.show_message(MessageType::INFO, format!("Open {}", path.display())).await;
        }
        Ok(())
    }

    async fn trust(&self, view: View) -> anyhow::Result<()> {
        let (workspace, environment) = (view.snapshot.workspace, &self.host.environment);
        let mut petitions = tokio::task::spawn_blocking(move || workspace.petitions()).await?;
        petitions.retain(|petition| !petition.is_granted(environment));
        ensure!(!petitions.is_empty(), "The saved files ask for nothing that is not trusted already.");
        let wishes: Vec<_> = petitions.iter().map(|petition| petition.describe(environment)).collect();
        if self.ask(&format!("Trust this repository?\n{}", wishes.join("\n")), &["Trust", "Cancel"]).await == Some(0) {
            petitions.iter().try_for_each(|petition| petition.grant(environment))?;
            self.host.recheck();
        }
        Ok(())
    }

    async fn show_tools(&self, view: View) -> anyhow::Result<()> {
        let snapshot = &view.snapshot;
        let toolbox = Toolbox::open(snapshot, &self.host.engines, std::slice::from_ref(&snapshot.path), |_| true).await;
        toolbox.refusals.first().cloned().map_or(Ok(()), Err)?;
        let title = snapshot.path.file_stem().unwrap_or_default().to_string_lossy();
        self.show(&self.read_only_file(&format!("{title}.tools.md"), &sheet::markdown(&toolbox))?).await
    }
}

/// VS Code turns `[text](command:…)` in a message into a link.
fn plain(message: &str) -> String {
    inert::prose(message).replace("](", "] (")
}
