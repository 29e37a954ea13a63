//! Names from the workspace: clients, models, selectors, lores and tools. None of them dials anything.

use super::{Item, ItemKind};
use crate::analysis::Snapshot;
use crate::syntax::format::Names;
use crate::syntax::selector::{Selector, Spelling};
use crate::syntax::toolset::ToolSet;
use crate::tools::Api;
use crate::tools::descriptors::short_name;
use crate::tools::selection::Selection;
use crate::workspace::disk;
use crate::workspace::graph::{BUILT_IN_TOOLS, FOLDER, Kind};

/// What SGPT's built-in `agent` is called as.
const AGENT_TOOLS: [&str; 5] =
    ["create_agents", "message_agent", "get_operations", "cancel_operations", "wait_operations"];

pub fn complete(snapshot: &Snapshot, names: Names, typed: &str) -> Vec<Item> {
    let workspace = &snapshot.workspace;
    match names {
        Names::Client => workspace
            .clients
            .values()
            .map(|client| Item::new(&client.name, ItemKind::Service).detail(&client.address))
            .collect(),
        Names::Tool => selectors(snapshot, Kind::ToolSet, typed),
        Names::Role => selectors(snapshot, Kind::Role, typed),
        Names::Model => {
            let models = workspace.configuration.models.iter();
            let aliases = models
                .clone()
                .filter(|model| !model.alias.is_empty())
                .map(|model| Item::new(&model.alias, ItemKind::Value).detail(&model.name));
            let providers = ["openai", "anthropic", "google", "ollama"]
                .map(|provider| Item::new(format!("providers/{provider}/models/"), ItemKind::Folder));
            aliases.chain(models.map(|model| Item::new(&model.name, ItemKind::Value))).chain(providers).collect()
        }
        Names::Lore => {
            let of_repository = |repository: &crate::workspace::graph::Repository| {
                let prefix = repository.import.as_ref().map(|name| format!("@{name}//")).unwrap_or_default();
                let ids = disk::entries(&repository.root.join(FOLDER).join("lores")).into_iter();
                ids.filter_map(move |path| {
                    Some(Item::new(
                        format!("{prefix}lores/{}", path.file_name()?.to_str()?.strip_suffix(".md")?),
                        ItemKind::File,
                    ))
                })
            };
            workspace.repositories.iter().flat_map(of_repository).collect()
        }
        Names::CalledTool => called_tools(snapshot)
            .into_iter()
            .filter(|tool| !tool.name.is_empty())
            .map(|tool| Item::new(tool.name, ItemKind::Method))
            .collect(),
        Names::Nothing | Names::Service | Names::Method | Names::Code => Vec::new(),
    }
}

/// In the spelling that is being typed.
fn selectors(snapshot: &Snapshot, kind: Kind, typed: &str) -> Vec<Item> {
    let (written, home) = (Selector::parse(typed), snapshot.home());
    let spelling = if written.spelling == Spelling::Colon { Spelling::Colon } else { Spelling::Canonical };
    let prefix = &typed[..typed.len() - written.name.len()];
    let artifacts = snapshot.artifacts(kind).filter(|artifact| artifact.path != snapshot.path).map(|artifact| {
        let file = format!("{}/{FOLDER}/{}{}", artifact.directory, artifact.title, kind.suffix());
        Item::new(artifact.spelled(home.filter(|_| !typed.starts_with('@')), spelling), ItemKind::Artifact)
            .detail(file.trim_start_matches('/'))
    });
    let mut others: Vec<_> = match kind {
        Kind::ToolSet => BUILT_IN_TOOLS
            .iter()
            .map(|(name, doc)| Item::new(*name, ItemKind::Keyword).detail("built into SGPT").doc(*doc))
            .collect(),
        Kind::Role => {
            let aliases =
                snapshot.graph.iter().flat_map(|graph| graph.aliases()).filter(|(_, role)| role.path != snapshot.path);
            aliases
                .map(|(alias, role)| {
                    Item::new(alias, ItemKind::Artifact).detail(format!("alias of {}", role.selector()))
                })
                .collect()
        }
    };
    others.sort_by(|a, b| a.label.cmp(&b.label));
    // An imported role cannot name the importer's own artifacts.
    let resolves = |item: &Item| home.is_none() || snapshot.resolve(kind, &item.label).is_ok();
    let mut seen = foldhash::HashSet::default();
    artifacts
        .chain(others)
        .filter(|item| item.label.starts_with(prefix) && resolves(item) && seen.insert(item.label.clone()))
        .collect()
}

/// A name that a permission rule can match.
pub struct CalledTool {
    /// Only a prefix, ending in `_`, where the methods are not known yet; empty where a tool set is broken.
    pub name: String,
    pub method: Option<(Api, usize)>,
}

pub fn called_tools(snapshot: &Snapshot) -> Vec<CalledTool> {
    let plain = |name: String| CalledTool { name, method: None };
    let mut tools = Vec::new();
    for source in snapshot.artifacts(Kind::ToolSet).filter_map(|artifact| snapshot.read(&artifact.path).ok()) {
        let toolset = ToolSet::parse(&source.text);
        let knowledge = snapshot.knowledge_for(&toolset);
        tools.extend(toolset.fatal().map(|_| plain(String::new())));
        for (entry, service) in toolset.entries().filter_map(|entry| Some((entry, entry.service()?))) {
            match knowledge.as_ref().and_then(|knowledge| knowledge.api(service)) {
                Some(api) => tools.extend(Selection::new(&api, entry).picks.iter().map(|pick| CalledTool {
                    name: api.service.tool_name(pick.method),
                    method: Some((api.clone(), pick.method.index)),
                })),
                None if entry.lists_all() => tools.push(plain(format!("{}_", short_name(service)))),
                None => {
                    tools.extend(entry.methods().map(|method| plain(format!("{}_{}", short_name(service), &**method))))
                }
            }
        }
    }
    tools.sort_by(|a, b| a.name.cmp(&b.name));
    tools.dedup_by(|a, b| a.name == b.name);
    tools.extend(
        BUILT_IN_TOOLS
            .iter()
            .map(|(name, _)| *name)
            .filter(|name| *name != "agent")
            .chain(AGENT_TOOLS)
            .map(|name| plain(name.into())),
    );
    tools
}
