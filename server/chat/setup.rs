//! What a round needs, from the header and the configuration: the model, the tools and the system prompt.

use super::model::{self, Backend};
use super::record::Event;
use super::{Chat, Surroundings};
use crate::analysis::Snapshot;
use crate::analysis::expansion::{self, Attached, Expansion};
use crate::review::Toolbox;
use crate::syntax::wording::listed;
use crate::syntax::{inert, json};
use crate::tools::discovery;
use crate::tools::schema::prose;
use crate::workspace::graph::is_git_ignored;
use crate::workspace::{Secrets, disk, real, relative};
use anyhow::{Context, anyhow, bail};

/// All of a chat's files together.
const MAX_ATTACHED_BYTES: usize = 4 << 20;

pub struct Setup {
    pub model: String,
    pub backend: Box<dyn Backend>,
    pub toolbox: Toolbox,
    pub system: String,
    pub secrets: Secrets,
}

impl Chat {
    pub(super) async fn set_up(&self, around: &dyn Surroundings) -> anyhow::Result<Setup> {
        let snapshot = around.snapshot().await;
        let expansion = expansion::expand(&snapshot, true);
        if let Some(error) = snapshot.workspace.bar_to_calls().or(expansion.errors.first().cloned()) {
            bail!(error);
        }
        let (model, backend) = model::choose(&snapshot.workspace, around.engines(), expansion.model.as_deref())?;
        self.announce(&snapshot, &expansion);
        self.confirm_files(around, &snapshot, &expansion.files).await?;
        let toolsets: Vec<_> = expansion.toolsets.iter().map(|artifact| artifact.path.clone()).collect();
        let toolbox = Toolbox::open(&snapshot, around.engines(), &toolsets, |_| true).await;
        if let Some(refusal) = toolbox.refusals.first() {
            bail!(refusal.clone());
        }
        for (target, reason) in &toolbox.left_out {
            self.note_once(format!("{} is left out: {reason}.", target.label()));
        }
        let protocol = (!toolbox.gates.is_empty()).then(|| discovery::PROTOCOL.to_owned());
        let secrets = model::secrets(&snapshot.workspace);
        let system =
            prose::join(expansion.prompts.into_iter().chain(protocol).chain(attachments(&expansion.files)?), "\n\n");
        Ok(Setup { model, backend, toolbox, system: secrets.hide_in_data(system), secrets })
    }

    /// Says which files a send will carry, and which of the header's tools do not run here.
    pub(super) fn announce(&self, snapshot: &Snapshot, expansion: &Expansion) {
        if !expansion.files.is_empty() {
            let names =
                expansion.files.iter().map(|file| inert::code(&snapshot.workspace.environment.show(&file.path)));
            self.note_once(format!("These files are sent to the model: {}.", prose::join(names, ", ")));
        }
        if !expansion.built_in_tools.is_empty() {
            self.note_once(format!(
                "SGPT's built-in tools do not run in this chat: {}.",
                listed(&expansion.built_in_tools)
            ));
        }
    }

    async fn confirm_files(
        &self,
        around: &dyn Surroundings,
        snapshot: &Snapshot,
        files: &[Attached],
    ) -> anyhow::Result<()> {
        let mut doubtful: Vec<_> =
            files.iter().filter(|file| is_sensitive(file)).map(|file| real(&file.path)).collect();
        doubtful.retain(|path| !self.record().state.confirmed.contains(path));
        if doubtful.is_empty() {
            return Ok(());
        }
        let names: String =
            doubtful.iter().map(|path| format!("\n  - {}", snapshot.workspace.environment.show(path))).collect();
        if !around
            .confirm(format!(
                "Send these files to the model? They are hidden, git-ignored, or outside their repository:{names}"
            ))
            .await
        {
            bail!(
                "Nothing was sent: a hidden, git-ignored or outside file was not confirmed. Retry to be asked again, or remove the role or `@file` that brings it in."
            );
        }
        self.commit(Event::Confirmed { files: doubtful })
    }
}

fn is_sensitive(file: &Attached) -> bool {
    let target = real(&file.path);
    let is_hidden_or_outside = target
        .strip_prefix(&file.root)
        .map_or(true, |rest| rest.iter().any(|name| name.as_encoded_bytes().starts_with(b".")));
    is_hidden_or_outside || is_git_ignored(&target, &file.root)
}

fn attachments(files: &[Attached]) -> anyhow::Result<Vec<String>> {
    let mut room = MAX_ATTACHED_BYTES;
    let read = |file: &Attached| {
        let name = relative(&file.path, &file.root);
        let source =
            disk::Source::read(&file.path, MAX_ATTACHED_BYTES).with_context(|| format!("{name} cannot be sent"))?;
        let text = if source.text.contains('\0') { "(not text)" } else { &source.text };
        room = room
            .checked_sub(text.len())
            .ok_or_else(|| anyhow!("The chat's files are more than {} MiB together.", MAX_ATTACHED_BYTES >> 20))?;
        Ok(format!("The file {}:\n{}", json::quote(&name), inert::fenced("", text)))
    };
    files.iter().map(read).collect()
}
