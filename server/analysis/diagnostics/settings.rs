//! `toolset.toml`: its clients, and the files that it names.

use super::{configuration, names};
use crate::analysis::Snapshot;
use crate::syntax::json::{self, Node};
use crate::syntax::{Code, Finding, Findings, Severity, inert};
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
    for member in root.field("clients").map_or(&[][..], Node::members) {
        let Some(client) = workspace.clients.get(&*member.key) else {
            // The user's own settings also serve repositories that are not in sight.
            findings.extend(
                (layer.file.standing != Standing::Own)
                    .then(|| names::unknown_client(workspace, &member.key, member.key.span)),
            );
            continue;
        };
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
