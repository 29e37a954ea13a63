//! The tools on offer: opened at the first listing, and again when something that they were made from has changed.

use super::Server;
use crate::host::Freshness;
use crate::review::{Offered, Toolbox};
use crate::workspace::Workspace;
use crate::workspace::disk::Stamps;
use rmcp::model::{Tool, ToolAnnotations};
use std::sync::Arc;

pub struct Opened {
    toolbox: Arc<Toolbox>,
    workspace: Arc<Workspace>,
    toolsets: Stamps,
}

impl Server {
    /// A tool set that was refused is tried again at a listing, or when the tool that is `wanted` may be in it.
    pub(super) async fn toolbox(&self, wanted: Option<&str>) -> Arc<Toolbox> {
        let mut opened = self.opened.lock().await;
        let is_usable = |toolbox: &Toolbox| match wanted.and_then(|name| toolbox.find(name)) {
            Some(Offered::Method(entry)) => entry.target.is_current(),
            Some(Offered::Discovery(_)) => true,
            None => toolbox.refusals.is_empty() && toolbox.entries.iter().all(|entry| entry.target.is_current()),
        };
        if let Some(opened) = opened.as_ref().filter(|opened| {
            opened.workspace.stamps.are_current() && opened.toolsets.are_current() && is_usable(&opened.toolbox)
        }) {
            return opened.toolbox.clone();
        }
        let (snapshot, mut toolsets) =
            (self.host.snapshot_at(&self.options.directory, Freshness::Unneeded).await, Stamps::default());
        self.options.toolsets.iter().for_each(|path| _ = toolsets.add(path));
        let toolbox = Arc::new(
            Toolbox::open(&snapshot, &self.host.engines, &self.options.toolsets, |target| {
                !self.options.read_only || target.is_read_only()
            })
            .await,
        );
        toolbox.refusals.iter().for_each(|refusal| eprintln!("toolset: {refusal}"));
        toolbox
            .left_out
            .iter()
            .for_each(|(target, reason)| eprintln!("toolset: {} is left out: {reason}.", target.label()));
        opened.insert(Opened { toolbox, workspace: snapshot.workspace, toolsets }).toolbox.clone()
    }

    pub(super) fn listing(&self, toolbox: &Toolbox) -> Vec<Tool> {
        let discovered = self.discovered.lock();
        let tools: Vec<_> = if self.options.all {
            toolbox.entries.iter().map(|entry| &entry.tool).collect()
        } else {
            toolbox.attached(&discovered).collect()
        };
        let describe = |tool: &crate::tools::Tool| {
            let is_read_only =
                !matches!(toolbox.find(&tool.name), Some(Offered::Method(entry)) if !entry.target.is_read_only());
            let schema = serde_json::from_str::<rmcp::model::JsonObject>(&tool.schema).unwrap_or_default();
            Tool::new(tool.name.clone(), tool.description.clone(), schema)
                .with_annotations(ToolAnnotations::new().read_only(is_read_only))
        };
        tools.into_iter().map(describe).collect()
    }
}
