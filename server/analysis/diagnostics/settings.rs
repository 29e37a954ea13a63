//! `toolset.toml`: its clients, and the files that it names.

use super::{configuration, names};
use crate::analysis::{Knowledge, Snapshot};
use crate::syntax::json::{self, Node};
use crate::syntax::wording::{capitalised, closest};
use crate::syntax::{Code, Finding, Findings, Severity, Text, format, inert};
use crate::workspace::permissions::names_method;
use crate::workspace::{Standing, real};

pub fn check(snapshot: &Snapshot, findings: &mut Findings) {
    let workspace = &snapshot.workspace;
    let Some(layer) = workspace.settings_layers.iter().find(|layer| layer.file.path == snapshot.path) else {
        let message = "This file is not read: `toolset.toml` belongs beside a `.sgpt.json`, or in `~/.config/toolset`.";
        return findings.push(Finding::new(Code::MisplacedFile, super::first_line(snapshot.text()), message));
    };
    findings.extend(layer.file.findings.iter().cloned());
    findings.extend(
        configuration::untrusted(&layer.file)
            .map(|finding| if layer.only_lends_descriptors() { finding.severity(Severity::Info) } else { finding }),
    );
    let (root, _) = json::parse_toml(&layer.file.source.text);
    findings.extend(not_positive(&root, "token_budget"));
    for member in root.field("clients").map_or(&[][..], Node::members) {
        let Some(client) = workspace.clients.get(&*member.key) else {
            // The user's own settings also serve repositories that are not in sight.
            findings.extend(
                (layer.file.standing != Standing::Own)
                    .then(|| names::unknown_client(workspace, &member.key, member.key.span)),
            );
            continue;
        };
        findings.extend(
            ["timeout_seconds", "max_message_bytes"].into_iter().filter_map(|key| not_positive(&member.value, key)),
        );
        let patterns = member.value.field("read_only").map_or(&[][..], Node::items).iter().filter_map(Node::string);
        findings.extend(patterns.filter_map(|pattern| near_miss(&snapshot.knowledge(&client.name)?, pattern)));
        let listed =
            ["protos", "descriptor_sets"].into_iter().filter_map(|key| member.value.field(key)).flat_map(Node::items);
        for written in listed.chain(member.value.field("ca")).filter_map(Node::string) {
            let path = real(&workspace.environment.path(written, layer.file.folder()));
            let errors =
                client.protos.iter().flat_map(|protos| &protos.compiled().errors).filter(|(origin, _)| *origin == path);
            match path.exists() {
                true => findings.extend(errors.map(|(_, error)| {
                    Finding::new(
                        Code::LocalDescriptors,
                        written.span,
                        format!("These descriptors do not load: {}.", inert::line(error)),
                    )
                })),
                false => findings.push(Finding::new(
                    Code::MissingFile,
                    written.span,
                    format!("There is no {}.", workspace.environment.show(&path)),
                )),
            }
        }
    }
}

fn not_positive(table: &Node, key: &str) -> Option<Finding> {
    let value = table.field(key).filter(|value| format::integer(value).is_some_and(|number| number <= 0))?;
    Some(Finding::new(Code::UnusedSetting, value.span, format!("`{key}` must be above 0, so its default applies.")))
}

/// Not every service is known, so only a pattern that almost matches is surely a slip.
fn near_miss(knowledge: &Knowledge, pattern: &Text) -> Option<Finding> {
    let apis: Vec<_> = knowledge.services().into_iter().filter_map(|service| knowledge.api(service)).collect();
    let matches = |pattern: &str| {
        apis.iter().any(|api| api.service.methods.iter().any(|method| names_method(pattern, &api.service, method)))
    };
    let mended = [capitalised(pattern), pattern.replacen('_', "/", 1)].into_iter().find(|mended| matches(mended));
    let misspelt = || {
        closest(pattern, apis.iter().flat_map(|api| api.service.method_names()))
            .filter(|_| !pattern.contains(['*', '/']))
            .map(Into::into)
    };
    let meant = mended.or_else(misspelt).filter(|_| !matches(pattern))?;
    Some(Finding::new(Code::UnmatchedRule, pattern.span, "This matches no method.").meant(&meant))
}
