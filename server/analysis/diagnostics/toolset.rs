//! A tool set against its engine.

use super::{Report, entry, names, size};
use crate::analysis::{Knowledge, Need, Snapshot};
use crate::syntax::json::{Node, edit};
use crate::syntax::toolset::{Entry, ToolSet};
use crate::syntax::wording::{closest, listed, quoted};
use crate::syntax::{Code, Finding, Findings, Text};
use crate::tools::selection::Selection;
use crate::tools::{Lookup, MAX_NAME_LENGTH, State, discovery};
use foldhash::{HashMap, HashSet};

pub fn check(snapshot: &Snapshot, findings: &mut Findings) -> Report {
    let mut toolset = ToolSet::parse(snapshot.text());
    *findings = std::mem::take(&mut toolset.findings);
    findings.extend(snapshot.source.flaw_finding(Code::Syntax));
    findings.extend(unused(&toolset.root, "name", "a tool set is named after its file"));
    toolset.entries().for_each(|entry| lists(entry, findings));
    let Some(engine) = toolset.engine() else { return Report::default() };
    let Some(knowledge) = snapshot.knowledge(engine) else {
        let finding = names::unknown_client(&snapshot.workspace, engine, engine.span);
        let is_unverified = finding.code == Code::Untrusted;
        findings.push(finding);
        return Report { is_unverified, ..Report::default() };
    };
    let is_offline = snapshot.workspace.environment.offline;
    let gap = knowledge.gap(engine.span);
    let mut is_verified =
        gap.is_none() && (is_offline || knowledge.relies_on_local() || knowledge.catalog.state == State::Ready);
    let mut owners = Owners::default();
    for (entry, name) in toolset.entries().filter_map(|entry| Some((entry, entry.service()?))) {
        match knowledge.lookup(name) {
            Lookup::Found(api) => {
                let selection = Selection::new(&api, entry);
                entry::errors(entry, &selection, findings);
                entry::warnings(snapshot.text(), entry, &selection, findings);
                size::check(snapshot, entry, &selection, findings);
                owners.claim(name, &selection, findings);
            }
            Lookup::Unknown => findings.push(unknown_service(&knowledge, name)),
            Lookup::Undescribed => {
                is_verified = false;
                let message = "The server lists this service, but reflection did not describe it. Set `authority`, or name its descriptors, in `toolset.toml`.";
                findings.push(Finding::new(Code::IncompleteDescriptors, name.span, message));
            }
            Lookup::NotAsked => {
                is_verified = false;
                let message = "This service is not checked: there are no descriptors for it offline. Name its `.proto` files in `toolset.toml`.";
                findings.extend(
                    (gap.is_none() && (is_offline || knowledge.relies_on_local()))
                        .then(|| Finding::new(Code::Unverified, name.span, message)),
                );
            }
        }
    }
    findings.extend(gap);
    Report {
        need: Some(Need { client: knowledge.client, services: toolset.services() }),
        is_unverified: !is_verified,
        ..Report::default()
    }
}

fn unknown_service(knowledge: &Knowledge, name: &Text) -> Finding {
    let services = knowledge.services();
    let message = format!("{} has no service {}.", quoted(&knowledge.client.name), quoted(name));
    match closest(name, &services) {
        Some(meant) => Finding::new(Code::UnknownService, name.span, message).meant(meant),
        None => Finding::new(Code::UnknownService, name.span, format!("{message} It has {}.", listed(&services))),
    }
}

fn unused(object: &Node, key: &str, reason: &str) -> Option<Finding> {
    let member = object.member(key).filter(|member| member.value.string().is_some_and(|text| !text.is_empty()))?;
    let finding = Finding::new(Code::UnusedSetting, member.key.span, format!("`{key}` has no effect: {reason}."));
    Some(finding.fix("Remove it", [edit::remove(object, member.key_span.start)]))
}

/// What is wrong with an entry's lists, whatever the service has.
fn lists(entry: Entry, findings: &mut Findings) {
    for list in ["method_names", "discovered_method_names"].into_iter().filter_map(|key| entry.0.field(key)) {
        let mut seen = HashSet::with_capacity_and_hasher(list.items().len(), Default::default());
        for item in list.items() {
            if let Some(name) = item.text().filter(|name| !seen.insert(&***name)) {
                let finding = Finding::new(
                    Code::DuplicateMethod,
                    name.span,
                    format!("{} is already in this list.", quoted(name)),
                );
                findings.push(finding.safe_fix("Remove this one", [edit::remove(list, item.span.start)]));
            }
        }
    }
    let configurations =
        entry.default_configuration().into_iter().chain(entry.own_configurations().iter().map(|member| &member.value));
    findings.extend(
        configurations.filter_map(|configuration| unused(configuration, "with_summary", "no known engine reads it")),
    );
}

/// The full name of the last service with each short name, which is what tool names are made of.
#[derive(Default)]
struct Owners(HashMap<String, String>);

impl Owners {
    fn claim(&mut self, name: &Text, selection: &Selection, findings: &mut Findings) {
        let service = &selection.api.service;
        let mut warn = |span, message: String| {
            findings.push(Finding::new(
                Code::ToolName,
                span,
                format!("{message} SGPT passes it on as it is; here it is renamed."),
            ))
        };
        let gate = || quoted(&discovery::name(service.name()));
        if let Some(other) = self.0.insert(service.name().into(), name.to_string()) {
            warn(
                name.span,
                format!(
                    "An earlier entry, for {}, already has the tool {}: tool names leave out the package.",
                    quoted(&other),
                    gate()
                ),
            );
        }
        for pick in &selection.picks {
            let length = service.name().len() + 1 + pick.method.name.len();
            if length > MAX_NAME_LENGTH {
                warn(
                    pick.span,
                    format!(
                        "{} has {length} characters, and providers take {MAX_NAME_LENGTH}.",
                        quoted(&service.tool_name(pick.method))
                    ),
                );
            } else if pick.method.name == "Discover" {
                warn(pick.span, format!("{} is also the name of the discovery tool.", gate()));
            }
        }
    }
}
