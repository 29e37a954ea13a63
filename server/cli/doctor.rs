//! `toolset doctor`.

use super::terminal::{self, BAD, FAINT, GOOD, STRONG};
use super::{Context, Exit};
use crate::analysis::{Knowledge, expansion};
use crate::chat::model;
use crate::host::Freshness;
use crate::syntax::wording::counted;
use crate::syntax::{Span, inert};
use crate::workspace::Standing;
use crate::workspace::graph::Kind;

/// What is well, or what is wrong and how to mend it.
type Line = Result<String, String>;

pub async fn run(context: &Context) -> anyhow::Result<Exit> {
    let snapshot = context.host.snapshot_at(&context.directory, Freshness::Recent).await;
    let (workspace, environment) = (&snapshot.workspace, &context.host.environment);
    let mut files: Vec<Line> = Vec::new();
    for file in workspace.files() {
        let path = environment.show(&file.path);
        files.push(match (file.findings.first_error(), file.standing) {
            (Some(error), _) => Err(workspace.cite(&file.path, &file.source.text, error)),
            (_, Standing::Withheld) => Err(format!("{path} is not trusted. Run `toolset trust`.")),
            (_, Standing::Own) => Ok(format!("{path} is your own")),
            (_, Standing::InEffect) => Ok(format!("{path} is in effect")),
        });
    }
    let count = |kind: Kind| counted(snapshot.artifacts(kind).count(), kind.noun());
    let root = workspace.root.as_ref().map(|root| {
        format!(
            "the repository at {} has {} and {}, with its imports",
            environment.show(root),
            count(Kind::ToolSet),
            count(Kind::Role)
        )
    });
    files.push(root.ok_or("There is no `.sgpt.json` here or above. `toolset init NAME URL` writes one.".into()));
    let absent =
        workspace.configuration.imports.iter().filter(|import| workspace.repository(Some(&import.name)).is_none());
    files.extend(absent.map(|import| Err(format!("The import `{}` has no `.sgpt.json` at its `path`.", import.name))));

    let examine = async |client: &std::sync::Arc<crate::workspace::Client>| {
        if let Some(endpoint) = client.endpoint.as_ref().ok().filter(|_| !environment.offline) {
            context.host.engines.get(endpoint).resolve(&[]).await;
        }
        let knowledge = Knowledge::new(workspace, client, &*context.host);
        // A chat service is bound by number, and needs no reflection.
        let is_chat_service = client.name == workspace.trusted.ai_service && knowledge.state().0 == "no-reflection";
        knowledge
            .gap(Span::default())
            .filter(|_| !is_chat_service)
            .map_or_else(|| Ok(format!("{}: {}", client.label(), knowledge.state().1)), |gap| Err(gap.message))
    };
    let engines: Vec<Line> = futures::future::join_all(workspace.clients.values().map(examine)).await;

    let written = expansion::expand(&snapshot, false).model;
    let route = if workspace.trusted.ai_service.is_empty() {
        "straight to its provider".into()
    } else {
        format!("through `{}`", workspace.trusted.ai_service)
    };
    let model = model::choose(workspace, &context.host.engines, written.as_deref())
        .map(|(name, _)| format!("{name}, {route}"))
        .map_err(|error| error.to_string());
    // Only chats need a model, so having none is no fault.
    let model = if written.is_none() { model.or_else(Ok) } else { model };

    let mut exit = Exit::Fine;
    for (title, lines) in [("Configuration", files), ("Engines", engines), ("Model", vec![model])] {
        terminal::print(&format!("{STRONG}{title}{STRONG:#}\n{}", if lines.is_empty() { "  none\n" } else { "" }))?;
        let is_advice = title == "Model" && written.is_none();
        for line in lines {
            let (style, mark, text) = line.map_or_else(
                |text| (BAD, "✗", text),
                |text| if is_advice { (FAINT, "-", text) } else { (GOOD, "✓", text) },
            );
            exit = if style == BAD { Exit::Failed } else { exit };
            terminal::print(&format!(
                "  {style}{mark}{style:#} {}\n",
                inert::line(&workspace.keys.hide_in_data(text))
            ))?;
        }
    }
    Ok(exit)
}
