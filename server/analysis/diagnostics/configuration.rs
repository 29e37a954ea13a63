//! One layer of the configuration against the merged whole.

use super::{first_line, names, rules};
use crate::analysis::Snapshot;
use crate::syntax::address::Address;
use crate::syntax::json::{self, Node, Step};
use crate::syntax::wording::quoted;
use crate::syntax::{Action, Code, Finding, Findings, Severity, Span};
use crate::workspace::configuration::GrpcClient;
use crate::workspace::graph::Kind;
use crate::workspace::{Barrier, ClientSettings, ConfigurationFile, Endpoint, Layer, Standing, without_secrets};

pub fn check(snapshot: &Snapshot, findings: &mut Findings) {
    let workspace = &snapshot.workspace;
    let Some(layer) = workspace.layers.iter().find(|layer| layer.file.path == snapshot.path) else { return };
    findings.extend(layer.file.findings.iter().cloned());
    let mut checker = Checker { snapshot, layer, outline: json::outline(&layer.file.source.text), findings };
    let configuration = &layer.configuration;
    configuration.grpc_clients.iter().enumerate().for_each(|(index, client)| checker.client(index, client));
    checker.names();
    configuration
        .chat
        .permissions
        .iter()
        .enumerate()
        .fold(None, |known, (index, rule)| rules::check(&mut checker, index, rule, known));
    findings.extend(untrusted(&layer.file));
    let is_innermost = workspace.layers.last().is_some_and(|last| last.file.path == layer.file.path);
    if is_innermost && workspace.configuration.ai_service.is_empty() && !configuration.grpc_clients.is_empty() {
        let message = "SGPT needs an `ai_service` to start. Here, chats go straight to the model's provider.";
        findings.push(Finding::new(Code::NoAiService, first_line(snapshot.text()), message));
    }
}

pub fn untrusted(file: &ConfigurationFile) -> Option<Finding> {
    let message = "This file is not trusted as it is now, so it serves editing only: nothing that it names is dialled, read or allowed. Run `toolset trust`.";
    let finding = Finding::new(Code::Untrusted, first_line(&file.source.text), message);
    (file.standing == Standing::Withheld).then(|| finding.action("Review and trust this repository…", Action::Trust))
}

pub struct Checker<'a> {
    pub snapshot: &'a Snapshot,
    pub layer: &'a Layer,
    outline: Node<'a>,
    findings: &'a mut Findings,
}

impl Checker<'_> {
    /// Reports what `check` finds in the evaluated `value` at `path`, where that is written.
    pub fn at<I: IntoIterator<Item = Finding>>(&mut self, path: &[Step], value: &str, check: impl FnOnce(Span) -> I) {
        let place = self.layer.place(&self.outline, path, value);
        // What was computed from withheld inputs says nothing about the real value.
        if place.is_literal || !self.layer.evaluation.is_blind {
            for mut finding in check(place.span) {
                finding.fixes.retain(|fix| place.is_literal || fix.edits.is_empty());
                self.findings.push(without_secrets(finding, &self.layer.secrets));
            }
        }
    }

    fn client(&mut self, index: usize, client: &GrpcClient) {
        let path = |key| [Step::Key("grpc_clients"), Step::Index(index), Step::Key(key)];
        let url = &client.base_url;
        self.at(&path("base_url"), url, |span| match Address::parse(url) {
            Err(cause) if !url.is_empty() => {
                let finding = Finding::new(Code::BaseUrl, span, format!("{} cannot be dialled: {cause}.", quoted(url)));
                Some(Address::mend(url).into_iter().fold(finding, |finding, mended| finding.meant(&mended)))
            }
            Ok(Address::Tcp { host, .. }) if host.starts_with('[') && !url.ends_with(']') => Some(
                Finding::new(Code::BaseUrl, span, "This works here, but SGPT cannot dial an IPv6 address with a port.")
                    .severity(Severity::Info),
            ),
            _ => None,
        });
        let with_any_address = GrpcClient { base_url: "localhost".into(), ..client.clone() };
        let (key, code, message) =
            match Endpoint::new(&with_any_address, &ClientSettings::default(), &self.snapshot.path) {
                Err(Barrier::Invalid { key, code, cause }) => (key, code, format!("{cause}.")),
                Ok(Endpoint { header: None, .. }) => (
                    "api_key",
                    Code::NoKey,
                    "This client has no key, so no header is sent. SGPT would refuse to start.".into(),
                ),
                Ok(Endpoint { header: Some((_, key)), .. }) if key != client.api_key => (
                    "api_key",
                    Code::ApiKey,
                    "The key ends with a line break, which fails every call in SGPT. Wrap it in `std.trim(…)`.".into(),
                ),
                _ => return,
            };
        let value = if key == "api_key" { &client.api_key } else { &client.api_key_header };
        self.at(&path(key), value, |span| [Finding::new(code, span, message)]);
    }

    fn names(&mut self) {
        let (snapshot, configuration) = (self.snapshot, &self.layer.configuration);
        let (workspace, chat, key) = (&snapshot.workspace, &configuration.chat, Step::Key);
        let service = &configuration.ai_service;
        if !service.is_empty()
            && *service == workspace.configuration.ai_service
            && !workspace.clients.contains_key(service)
        {
            self.at(&[key("ai_service")], service, |span| [names::unknown_client(workspace, service, span)]);
        }
        for (index, import) in configuration
            .imports
            .iter()
            .enumerate()
            .filter(|(_, import)| !import.name.is_empty() && workspace.repository(Some(&import.name)).is_none())
        {
            let Some(root) = workspace.import_root(&import.name) else { continue };
            let message =
                format!("{} has no `.sgpt.json`, so nothing is imported from it.", workspace.environment.show(&root));
            self.at(&[key("imports"), Step::Index(index), key("path")], &import.path, |span| {
                [Finding::new(Code::UnknownImport, span, message)]
            });
        }
        let summary_model = self.layer.value["chat"]["summary_model"].as_str().unwrap_or_default().to_owned();
        let models = [
            (vec![key("default_model")], &chat.default_model),
            (vec![key("summary_model")], &summary_model),
            (vec![key("agent"), key("model")], &chat.agent.model),
        ];
        let agent_models = chat
            .agent
            .models
            .iter()
            .enumerate()
            .map(|(index, model)| (vec![key("agent"), key("models"), Step::Index(index)], model));
        for (path, model) in models.into_iter().chain(agent_models).filter(|(_, model)| !model.is_empty()) {
            self.at(&[&[key("chat")], &path[..]].concat(), model, |span| names::model(workspace, model, span));
        }
        let (merged, agent_model) = (&workspace.configuration, &chat.agent.model);
        if !agent_model.is_empty()
            && !merged.chat.agent.models.is_empty()
            && !merged.chat.agent.models.iter().any(|allowed| merged.model(allowed) == merged.model(agent_model))
        {
            self.at(&[key("chat"), key("agent"), key("model")], agent_model, |span| {
                [Finding::new(Code::UnknownModel, span, "This model is not among `agent.models`.")]
            });
        }
        if !chat.default_role.is_empty() && chat.default_role == merged.chat.default_role {
            self.at(&[key("chat"), key("default_role")], &chat.default_role, |span| {
                names::selector(snapshot, Kind::Role, &chat.default_role, span)
            });
        }
        for (index, tool) in chat.default_tools.iter().enumerate() {
            self.at(&[key("chat"), key("default_tools"), Step::Index(index)], tool, |span| {
                names::selector(snapshot, Kind::ToolSet, tool, span)
            });
        }
        for (index, lore) in chat.default_lores.iter().enumerate() {
            self.at(&[key("chat"), key("default_lores"), Step::Index(index)], lore, |span| {
                workspace.lore(lore).err().map(|message| Finding::new(Code::MissingFile, span, message))
            });
        }
    }
}
