//! What is known of one client's services: from reflection, the cache, or local descriptors.

use super::{Live, Snapshot};
use crate::syntax::toolset::ToolSet;
use crate::syntax::wording::counted;
use crate::syntax::{Action, Code, Finding, Span};
use crate::tools::descriptors::{Library, Method};
use crate::tools::{Api, Catalog, Failure, Lookup, State};
use crate::workspace::permissions::{Subject, Verdict};
use crate::workspace::{Barrier, Client, Workspace};
use std::sync::Arc;

/// Services that a file enables, and so wants resolved.
#[derive(Clone)]
pub struct Need {
    pub client: Arc<Client>,
    pub services: Vec<String>,
}

impl Need {
    /// Of the tool set that the snapshot is of.
    pub fn of(snapshot: &Snapshot) -> Option<Self> {
        Self::in_text(&snapshot.workspace, snapshot.text())
    }

    pub fn in_text(workspace: &Workspace, text: &str) -> Option<Self> {
        let toolset = ToolSet::parse(text);
        Some(Self { client: workspace.clients.get(&**toolset.engine()?)?.clone(), services: toolset.services() })
    }
}

#[derive(Clone)]
pub struct Knowledge {
    pub workspace: Arc<Workspace>,
    pub client: Arc<Client>,
    pub catalog: Arc<Catalog>,
    pub is_paused: bool,
}

impl Knowledge {
    pub fn new(workspace: &Arc<Workspace>, client: &Arc<Client>, live: &dyn Live) -> Self {
        Self {
            workspace: workspace.clone(),
            client: client.clone(),
            catalog: live.catalog(client),
            is_paused: live.is_paused(workspace, client),
        }
    }

    fn local(&self) -> Option<&Arc<Library>> {
        self.client.protos.as_ref().map(|protos| &protos.compiled().library)
    }

    /// Whether local descriptors stand in for reflection.
    pub fn relies_on_local(&self) -> bool {
        let cannot_reflect =
            self.workspace.environment.offline || matches!(self.catalog.state, State::Failed(Failure::NoReflection(_)));
        cannot_reflect && self.local().is_some_and(|library| !library.files().is_empty())
    }

    pub fn lookup(&self, service: &str) -> Lookup {
        let local = || Api::find(self.local()?, service).map(Lookup::Found);
        match (self.catalog.lookup(service), &self.client.protos) {
            (_, Some(protos)) if self.relies_on_local() => {
                local().unwrap_or(if protos.compiled().errors.is_empty() { Lookup::Unknown } else { Lookup::NotAsked })
            }
            (Lookup::Found(api), Some(protos)) => Lookup::Found(protos.comment(api)),
            (answer @ (Lookup::NotAsked | Lookup::Undescribed), _) => local().unwrap_or(answer),
            (answer, _) => answer,
        }
    }

    pub fn api(&self, service: &str) -> Option<Api> {
        if let Lookup::Found(api) = self.lookup(service) { Some(api) } else { None }
    }

    /// The services worth offering, by name.
    pub fn services(&self) -> Vec<&str> {
        let local = self
            .local()
            .filter(|_| self.catalog.state != State::Ready)
            .into_iter()
            .flat_map(|library| library.services());
        let mut names: Vec<_> =
            self.catalog.listing.iter().map(String::as_str).chain(local.map(|service| &*service.full_name)).collect();
        names.retain(|name| !name.starts_with("grpc.reflection."));
        names.sort();
        names.dedup();
        names
    }

    pub fn subject<'a>(&'a self, api: &'a Api, method: &'a Method) -> Subject<'a> {
        let is_local = self.local().is_some_and(|library| Arc::ptr_eq(library, &api.library));
        let vouches = |protos: &crate::workspace::Protos| {
            protos.vouches_for(&self.workspace.environment, &api.service.full_name, &method.name)
        };
        // With reflection still to come, local descriptors only show what to expect.
        let decides = is_local && matches!(self.catalog.state, State::Failed(Failure::NoReflection(_)) | State::Ready);
        let is_vouched_for =
            !decides || (method.has_no_side_effects() && self.client.protos.as_ref().is_some_and(vouches));
        Subject { client: &self.client, service: &api.service, method, is_vouched_for }
    }

    pub fn verdict(&self, api: &Api, method: &Method) -> Verdict {
        self.workspace.permissions.decide(&self.subject(api, method), None, false)
    }

    /// Why the engine has not confirmed a tool set, unless it has or is about to.
    pub fn gap(&self, span: Span) -> Option<Finding> {
        let refresh = |finding: Finding| finding.action("Dial the engine again", Action::Refresh);
        match (&self.client.endpoint, &self.catalog.state) {
            (Err(barrier @ Barrier::Invalid { code, .. }), _) => {
                Some(Finding::new(*code, span, self.client.explain(barrier)))
            }
            _ if self.relies_on_local() => None,
            (Err(barrier), _) => Some(
                Finding::new(Code::Untrusted, span, self.client.explain(barrier))
                    .action("Review and trust this repository…", Action::Trust),
            ),
            _ if self.is_paused => Some(refresh(Finding::new(
                Code::Unverified,
                span,
                format!("{} has a new address, which is not dialled until you refresh or use it.", self.client.label()),
            ))),
            (_, State::Failed(failure)) => {
                Some(refresh(Finding::new(failure.code(), span, failure.explain(&self.client.label()))))
            }
            _ => None,
        }
    }

    /// A word for programs, and a few for people.
    pub fn state(&self) -> (&'static str, String) {
        let (word, words) = match (&self.client.endpoint, &self.catalog.state) {
            (Err(Barrier::Invalid { .. }), _) => ("invalid", "not configured right"),
            _ if self.relies_on_local() => ("local", "local descriptors"),
            (Err(Barrier::Untrusted), _) => ("untrusted", "not trusted"),
            _ if self.workspace.environment.offline => ("offline", "offline"),
            _ if self.is_paused => ("idle", "address changed"),
            (_, State::Idle) => ("idle", "not dialled"),
            (_, State::Dialling) => ("dialling", "dialling…"),
            (_, State::Ready) => return ("ready", format!("connected, {}", counted(self.services().len(), "service"))),
            (_, State::Failed(Failure::Unreachable(_))) => ("unreachable", "unreachable"),
            (_, State::Failed(Failure::Unauthenticated(_))) => ("unauthenticated", "key refused"),
            (_, State::Failed(Failure::NoReflection(_))) => ("no-reflection", "no reflection"),
        };
        (word, words.into())
    }
}
