//! Enables a tool set: dials its engine, and finds the methods that it lists.

use super::Target;
use crate::analysis::diagnostics::entry;
use crate::analysis::{Knowledge, Snapshot};
use crate::engine::{Engine, Engines};
use crate::syntax::toolset::ToolSet;
use crate::syntax::wording::quoted;
use crate::syntax::{Code, Finding, Findings};
use crate::tools::schema::{Deriver, prose};
use crate::tools::selection::Selection;
use crate::tools::wire::malonaz::ai::ai_engine::v1::CreateServiceToolSetRequest;
use crate::tools::{Api, Lookup, State, Tool, ai_engine};
use crate::workspace::disk::Flaw;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Refusal {
    /// The tool set has an error.
    Broken(String),
    /// Its engine, or the configuration, does not allow finding out.
    Unverified(String),
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (Refusal::Broken(message) | Refusal::Unverified(message)) = self;
        out.write_str(message)
    }
}

impl std::error::Error for Refusal {}

/// The methods of one `tool_sets` entry.
pub struct Group {
    pub api: Api,
    pub targets: Vec<Target>,
    /// Where the endpoint serves `AiEngine`: what to ask it.
    request: Option<(Arc<Engine>, CreateServiceToolSetRequest)>,
}

/// Uses only descriptors that this process fetched, or local ones that stand in for reflection.
pub async fn enable(snapshot: &Snapshot, engines: &Engines, path: &Path) -> Result<Vec<Group>, Refusal> {
    let workspace = &snapshot.workspace;
    if let Some(bar) = workspace.bar_to_calls() {
        return Err(Refusal::Unverified(bar));
    }
    let source = snapshot.read(path).map_err(|unread| if unread.code == Code::Untrusted { Refusal::Unverified } else { Refusal::Broken }(workspace.cite(path, "", &unread)))?;
    let broken = |finding: &Finding| Refusal::Broken(workspace.cite(path, &source.text, finding));
    let toolset = ToolSet::parse(&source.text);
    if let Some(finding) =
        toolset.fatal().or(source.flaw_finding(Code::Syntax).filter(|_| source.flaw == Some(Flaw::Invalid)).as_ref())
    {
        return Err(broken(finding));
    }
    let name = toolset.engine().cloned().unwrap_or_default();
    let unknown = || {
        broken(&Finding::new(
            Code::UnknownEngine,
            name.span,
            format!("The configuration's `grpc_clients` has no {}.", quoted(&name)),
        ))
    };
    let client = workspace.clients.get(&*name).ok_or_else(unknown)?;
    let engine =
        client.endpoint.as_ref().ok().filter(|_| !workspace.environment.offline).map(|endpoint| engines.get(endpoint));
    let catalog = match &engine {
        Some(engine) => Arc::new(crate::tools::Catalog {
            remembered: Arc::default(),
            ..(*engine.resolve(&toolset.services()).await).clone()
        }),
        None => snapshot.live.catalog(client),
    };
    let knowledge =
        Arc::new(Knowledge { workspace: workspace.clone(), client: client.clone(), catalog, is_paused: false });
    if let Some(gap) = knowledge.gap(name.span) {
        return Err(Refusal::Unverified(gap.message));
    }
    let mut groups = Vec::new();
    for (entry, service) in toolset.entries().filter_map(|entry| Some((entry, entry.service()?))) {
        let api = api(&knowledge, service, engine.is_some())?.ok_or_else(|| {
            broken(&Finding::new(
                Code::UnknownService,
                service.span,
                format!("{} has no service {}.", quoted(&name), quoted(service)),
            ))
        })?;
        let (selection, mut findings) = (Selection::new(&api, entry), Findings::default());
        entry::errors(entry, &selection, &mut findings);
        if let Some(error) = findings.first_error() {
            return Err(broken(error));
        }
        let target = |pick: &crate::tools::selection::Pick| Target {
            knowledge: knowledge.clone(),
            engine: engine.clone(),
            api: api.clone(),
            index: pick.method.index,
            options: selection.configuration(pick.method).deriver.options.clone(),
            is_discoverable: selection.is_discoverable(pick.method),
            toolset: path.into(),
        };
        let serves_tools = knowledge.catalog.state == State::Ready
            && knowledge.catalog.listing.iter().any(|name| name == ai_engine::SERVICE);
        // The engine has no limit on size, so it is not asked for what would be refused anyway.
        let usable = || {
            selection
                .picks
                .iter()
                .map(|pick| pick.method)
                .filter(|method| selection.configuration(method).deriver.refusal(method).is_none())
                .collect::<Vec<_>>()
        };
        let request =
            engine.clone().filter(|_| serves_tools).map(|engine| (engine, ai_engine::request(&selection, &usable())));
        groups.push(Group {
            targets: selection.picks.iter().map(target).collect(),
            request: request.filter(|(_, request)| !request.method_names.is_empty()),
            api: api.clone(),
        });
    }
    Ok(groups)
}

/// `None` if the service does not exist.
fn api(knowledge: &Knowledge, service: &str, may_call: bool) -> Result<Option<Api>, Refusal> {
    let is_withheld = may_call && knowledge.client.protos.as_ref().is_some_and(|protos| !protos.is_trusted());
    match if is_withheld { knowledge.catalog.fetched(service) } else { knowledge.lookup(service) } {
        Lookup::Found(api) => Ok(Some(api)),
        Lookup::Unknown => Ok(None),
        _ if is_withheld => Err(Refusal::Unverified(format!(
            "Only local descriptors describe {}, and they are not trusted. Run `toolset trust`.",
            quoted(service)
        ))),
        _ => Err(Refusal::Unverified(format!(
            "There are no descriptors for {}. Name its `.proto` files in `toolset.toml`.",
            quoted(service)
        ))),
    }
}

impl Group {
    pub fn has_ai_engine(&self) -> bool {
        self.request.is_some()
    }

    /// Each target's tool, or why it has none: from the endpoint's `AiEngine` where it has one, else derived here.
    pub async fn tools(&self) -> Result<Vec<Result<Tool, String>>, Refusal> {
        let derivers =
            self.targets.iter().map(|target| (target.method(), Deriver::new(&self.api, target.options.clone())));
        let Some((engine, request)) = &self.request else {
            return Ok(derivers.map(|(method, deriver)| deriver.tool(method)).collect());
        };
        let service = &self.api.service.full_name;
        let set = engine.tool_set(request).await.map_err(|cause| {
            Refusal::Unverified(format!("The server's `AiEngine` made no tools for {}: {cause}.", quoted(service)))
        })?;
        let served = |(method, deriver): (_, Deriver)| {
            deriver.refusal(method).map_or(Ok(()), Err)?;
            let tool = ai_engine::find(&set, &format!("{service}.{}", method.name))
                .ok_or("the server's `AiEngine` left it out")?;
            Ok(if tool.description.trim().is_empty() {
                Tool { description: prose::method(&self.api, method), ..tool }
            } else {
                tool
            })
        };
        Ok(derivers.map(served).collect())
    }
}
