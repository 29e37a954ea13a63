//! A workspace's tool sets with the state of their engines, for pickers and views. It dials nothing.

use crate::analysis::{FileKind, Snapshot, diagnostics, expansion, method};
use crate::syntax::directives::Name;
use crate::syntax::toolset::ToolSet;
use crate::tools::selection::Selection;
use crate::tools::{Lookup, State};
use crate::workspace::graph::{Artifact, Kind};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    #[serde(skip)]
    pub artifact: Artifact,
    pub selector: String,
    pub is_broken: bool,
    /// In a chat: whether its header names it, and whether anything enables it.
    pub is_picked: bool,
    pub is_enabled: bool,
    pub engine: Option<ListedEngine>,
    /// Empty until the engine is enabled. The cache stands in until it answers.
    pub methods: Vec<ListedMethod>,
}

#[derive(Serialize)]
pub struct ListedEngine {
    pub name: String,
    pub address: String,
    pub state: &'static str,
    pub detail: String,
}

#[derive(Serialize)]
pub struct ListedMethod {
    pub service: String,
    pub name: String,
    pub detail: String,
}

impl Listed {
    pub fn all(snapshot: &Snapshot) -> Vec<Self> {
        let header = snapshot.kind.directives(snapshot.text()).filter(|_| snapshot.kind == FileKind::Chat);
        let picked: Vec<_> = header
            .iter()
            .flat_map(|header| header.values(Name::Tool))
            .filter_map(|tool| snapshot.resolve(Kind::ToolSet, tool).ok()?.artifact())
            .collect();
        let enabled = header.map(|_| expansion::expand(snapshot, false).toolsets).unwrap_or_default();
        snapshot
            .artifacts(Kind::ToolSet)
            .map(|artifact| Self {
                is_picked: picked.contains(artifact),
                is_enabled: enabled.contains(artifact),
                ..Self::new(snapshot, artifact)
            })
            .collect()
    }

    fn new(snapshot: &Snapshot, artifact: &Artifact) -> Self {
        let source = snapshot.read(&artifact.path).unwrap_or_default();
        let toolset = ToolSet::parse(&source.text);
        let knowledge = snapshot.knowledge_for(&toolset);
        let (mut methods, mut findings) = (Vec::new(), toolset.findings.clone());
        if let Some(knowledge) =
            knowledge.as_ref().filter(|knowledge| knowledge.catalog.state != State::Idle || knowledge.relies_on_local())
        {
            for (entry, api) in toolset.entries().filter_map(|entry| Some((entry, knowledge.api(entry.service()?)?))) {
                let selection = Selection::new(&api, entry);
                diagnostics::entry::errors(entry, &selection, &mut findings);
                let listed = |method: &crate::tools::descriptors::Method| ListedMethod {
                    service: api.service.full_name.to_string(),
                    name: method.name.clone(),
                    detail: method::summary(knowledge, &selection, method),
                };
                methods.extend(selection.picks.iter().map(|pick| listed(pick.method)));
            }
        }
        let is_unknown = |service: &String| {
            knowledge.as_ref().is_some_and(|knowledge| matches!(knowledge.lookup(service), Lookup::Unknown))
        };
        let lacks_service = toolset.services().iter().any(is_unknown);
        let engine = knowledge.map(|knowledge| {
            let (state, detail) = knowledge.state();
            ListedEngine {
                name: knowledge.client.name.clone(),
                address: knowledge.client.address.clone(),
                state,
                detail,
            }
        });
        let is_broken = findings.first_error().is_some() || engine.is_none() || lacks_service;
        Self {
            selector: artifact.selector(),
            artifact: artifact.clone(),
            is_broken,
            is_picked: false,
            is_enabled: false,
            engine,
            methods,
        }
    }
}
