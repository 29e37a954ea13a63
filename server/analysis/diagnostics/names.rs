//! Names that roles, chats and the configuration all use: clients, selectors and models.

use crate::analysis::{FileKind, Snapshot};
use crate::syntax::directives::Directives;
use crate::syntax::selector::{Selector, Spelling};
use crate::syntax::toolset::ToolSet;
use crate::syntax::wording::{closest, listed, quoted};
use crate::syntax::{Action, Code, Edit, Finding, Severity, Span, json};
use crate::workspace::configuration::model_parts;
use crate::workspace::graph::{Artifact, BUILT_IN_TOOLS, Kind, Miss};
use crate::workspace::{Standing, Workspace};

/// What to say in place of "unknown" when a configuration file that could declare the name is not understood.
fn in_doubt(workspace: &Workspace, name: &str, span: Span, code: Code) -> Option<Finding> {
    let file = workspace.layers.iter().map(|layer| &layer.file).find(|file| !file.is_read || file.fatal().is_some())?;
    let shown = workspace.environment.show(&file.path);
    Some(match file.fatal() {
        None if file.standing == Standing::Withheld => {
            let message = format!(
                "{} may be declared in {shown}, which cannot be read until it is trusted. Run `toolset trust`.",
                quoted(name)
            );
            Finding::new(Code::Untrusted, span, message).action("Review and trust this repository…", Action::Trust)
        }
        _ => Finding::new(
            code,
            span,
            format!("{} is unknown, and the configuration is broken: {}", quoted(name), workspace.fault()?),
        ),
    })
}

pub fn unknown_client(workspace: &Workspace, name: &str, span: Span) -> Finding {
    let help = match workspace.clients.len() {
        0 => "It has none: add one to `.sgpt.json`, or run `toolset init`.".into(),
        _ => format!("It has {}.", listed(workspace.clients.keys())),
    };
    let message = format!("The configuration's `grpc_clients` has no {}. {help}", quoted(name));
    in_doubt(workspace, name, span, Code::UnknownEngine)
        .unwrap_or_else(|| Finding::new(Code::UnknownEngine, span, message).suggest(name, workspace.clients.keys()))
}

pub fn model(workspace: &Workspace, written: &str, span: Span) -> Option<Finding> {
    let aliases = workspace.configuration.models.iter().map(|model| &model.alias);
    match workspace.configuration.model(written) {
        Some(name) if model_parts(name).is_some() => None,
        Some(name) => {
            let finding = Finding::new(
                Code::UnknownModel,
                span,
                format!("{} is not of the form `providers/P/models/M`.", quoted(name)),
            );
            Some(match written.split_once('/').filter(|(provider, _)| *provider != "providers") {
                Some((provider, model)) => finding.meant(&format!("providers/{provider}/models/{model}")),
                None => finding,
            })
        }
        None => in_doubt(workspace, written, span, Code::UnknownModel).or_else(|| {
            let message = format!(
                "No entry of `models` has the alias {}. Add one, or write `providers/P/models/M`.",
                quoted(written)
            );
            Some(Finding::new(Code::UnknownModel, span, message).suggest(written, aliases))
        }),
    }
}

pub fn selector(snapshot: &Snapshot, kind: Kind, written: &str, span: Span) -> Vec<Finding> {
    let resolved = match snapshot.resolve(kind, written) {
        Ok(resolved) => resolved,
        Err(Miss::UnknownImport(name)) => return vec![unknown_import(&snapshot.workspace, &name, written, span)],
        // Until the scan ends, it could be an alias.
        Err(Miss::NotFound) if kind == Kind::Role && snapshot.graph.is_none() => return Vec::new(),
        Err(Miss::NotFound) => return vec![not_found(snapshot, kind, written, span)],
    };
    let spelling = resolved.for_sgpt.as_ref().filter(|_| snapshot.kind != FileKind::Chat).map(|canonical| {
        let message = format!("This works here, but SGPT resolves only {}.", quoted(canonical));
        Finding::new(Code::SelectorSpelling, span, message)
            .safe_fix(format!("Change to {}", quoted(canonical)), [Edit::replace(span, canonical)])
    });
    let broken = resolved
        .artifact()
        .filter(|artifact| artifact.path != snapshot.path)
        .and_then(|artifact| fault(snapshot, &artifact));
    spelling
        .into_iter()
        .chain(
            broken.map(|fault| {
                Finding::new(Code::BrokenSelector, span, format!("This {} is broken. {fault}", kind.noun()))
            }),
        )
        .collect()
}

fn fault(snapshot: &Snapshot, artifact: &Artifact) -> Option<String> {
    let source = match snapshot.read(&artifact.path) {
        Ok(source) => source,
        Err(unread) => return Some(unread.message),
    };
    let error = match artifact.kind {
        Kind::ToolSet => {
            ToolSet::parse(&source.text).findings.first_error().cloned().or(source.flaw_finding(Code::Syntax))
        }
        Kind::Role => {
            let directives = Directives::parse(&source.text);
            directives.findings.into_iter().chain(directives.slips).find(|finding| finding.severity == Severity::Error)
        }
    };
    Some(snapshot.workspace.cite(&artifact.path, &source.text, &error?))
}

fn unknown_import(workspace: &Workspace, name: &str, written: &str, span: Span) -> Finding {
    let names = || workspace.configuration.imports.iter().map(|import| &import.name);
    let finding = |message: String| Finding::new(Code::UnknownImport, span, message);
    if let Some(root) = workspace.import_root(name) {
        return finding(format!(
            "The import {} points at {}, which has no `.sgpt.json`.",
            quoted(name),
            workspace.environment.show(&root)
        ));
    }
    let unknown =
        finding(format!("The configuration's `imports` has no {}. It has {}.", quoted(name), listed(names())));
    in_doubt(workspace, name, span, Code::UnknownImport).unwrap_or_else(|| match closest(name, names()) {
        Some(meant) => unknown.meant(&written.replacen(name, meant, 1)),
        None => unknown,
    })
}

fn not_found(snapshot: &Snapshot, kind: Kind, written: &str, span: Span) -> Finding {
    let (selector, home) = (Selector::parse(written), snapshot.home());
    let spelling = if selector.spelling == Spelling::Colon { Spelling::Colon } else { Spelling::Canonical };
    let mut candidates: Vec<_> = snapshot.artifacts(kind).map(|artifact| artifact.spelled(home, spelling)).collect();
    match kind {
        Kind::ToolSet => candidates.extend(BUILT_IN_TOOLS.map(|(name, _)| name.to_owned())),
        Kind::Role => candidates
            .extend(snapshot.graph.iter().flat_map(|graph| graph.aliases()).map(|(alias, _)| alias.to_owned())),
    }
    let code = if kind == Kind::Role { Code::UnknownRole } else { Code::UnknownTool };
    let finding = Finding::new(code, span, format!("There is no {} {}.", kind.noun(), quoted(written)))
        .suggest(written, candidates);
    let place = snapshot
        .workspace
        .repository(selector.import.or(home))
        .zip(selector.readings().last().filter(|(_, title)| !title.is_empty() && !title.contains(':')));
    let Some(artifact) = place.map(|(repository, (directory, title))| repository.artifact(kind, directory, title))
    else {
        return finding;
    };
    let engine = snapshot
        .workspace
        .clients
        .keys()
        .next()
        .filter(|_| snapshot.workspace.clients.len() == 1)
        .map_or("", String::as_str);
    let text = if kind == Kind::Role {
        String::new()
    } else {
        format!(
            "{{\n  \"engine_service\": {},\n  \"tool_sets\": [\n    {{ \"service_full_name\": \"\" }}\n  ]\n}}\n",
            json::quote(engine)
        )
    };
    match artifact.path.exists() {
        true => Finding {
            message: format!("{} Its file exists, but in a folder that is ignored.", finding.message),
            ..finding
        },
        false => finding.action(
            format!("Create the {} {}", kind.noun(), quoted(&artifact.selector())),
            Action::Create { path: artifact.path, text },
        ),
    }
}
