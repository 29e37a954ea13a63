//! What is shown for the thing under the cursor, as Markdown.

use super::thing::{self, Mention, Thing};
use super::{Snapshot, method, navigation};
use crate::syntax::Span;
use crate::syntax::directives::Directives;
use crate::syntax::format::Names;
use crate::syntax::inert::{code, fenced, line, literal};
use crate::syntax::toolset::ToolSet;
use crate::syntax::wording::{capitalised, clipped, counted};
use crate::tools::schema::prose;
use crate::tools::selection::Selection;
use crate::workspace::graph::{Artifact, Kind, Target};

pub fn hover(snapshot: &Snapshot, offset: usize) -> Option<(Span, String)> {
    let mention = thing::at(snapshot, offset)?;
    let (workspace, text) = (&snapshot.workspace, mention.text.as_str());
    let markdown = match mention.thing {
        Thing::Key(field) => format!(
            "**{}**: {}{}\n\n{}",
            literal(field.name),
            field.kind.describe(),
            if field.required { ", required" } else { "" },
            field.doc
        ),
        Thing::Directive(name) => format!("**@{}**\n\n{}", name.word(), name.doc()),
        Thing::Named(Names::Client) => client(snapshot, text)?,
        Thing::Named(Names::Service | Names::Method) | Thing::MaskPath => in_toolset(snapshot, &mention)?,
        Thing::Named(Names::Tool | Names::Role) => match snapshot.resolve(mention.selects()?, text).ok()?.target {
            Target::BuiltIn(description) => format!(
                "**{}**: one of SGPT's built-in tools. {description}\n\nA chat here does not run it.",
                literal(text)
            ),
            Target::Artifact(artifact) | Target::Alias(artifact) => self::artifact(snapshot, &artifact),
        },
        Thing::Named(Names::Model) => code(workspace.configuration.model(text)?),
        Thing::Named(Names::Lore) => code(&workspace.environment.show(&workspace.lore(text).ok()?.0)),
        Thing::File => {
            let attachment = workspace.attachment(text, snapshot.home()).ok()?;
            format!(
                "{}: {}",
                code(&workspace.environment.show(&attachment.path)),
                counted(attachment.files().len(), "file")
            )
        }
        Thing::Named(_) => return None,
    };
    Some((mention.span, workspace.keys.hide_in_data(markdown)))
}

fn client(snapshot: &Snapshot, name: &str) -> Option<String> {
    let knowledge = snapshot.knowledge(name)?;
    let file = snapshot.workspace.environment.show(&snapshot.workspace.layers[knowledge.client.origin.0].file.path);
    let gap = knowledge
        .gap(Span::default())
        .map(|gap| format!("\n\n{}", crate::syntax::inert::markdown(&gap.message)))
        .unwrap_or_default();
    Some(format!(
        "**{}**: {}\n\n- Address: {}\n- Declared in {}{gap}",
        literal(name),
        knowledge.state().1,
        code(&knowledge.client.address),
        code(&file)
    ))
}

fn in_toolset(snapshot: &Snapshot, mention: &Mention) -> Option<String> {
    let toolset = ToolSet::parse(snapshot.text());
    let (knowledge, entry) = (snapshot.knowledge_for(&toolset)?, toolset.entry_at(mention.span.start)?);
    let api = knowledge.api(entry.service()?)?;
    let (selection, service) = (Selection::new(&api, entry), &api.service);
    let declared = |signature: String, full_name: &str, more: String| {
        prose::join(
            [fenced("proto", &line(&signature)), literal(&prose::comment(&api.library, full_name)), more],
            "\n\n",
        )
    };
    Some(match mention.thing {
        Thing::Named(Names::Method) => method::card(&knowledge, &selection, service.method(&mention.text)?),
        Thing::MaskPath => {
            let (message, field) = navigation::mask_field(snapshot, &toolset, &selection, mention)?;
            declared(
                format!("{} {} = {}", field.type_text(), field.name, field.number),
                &format!("{}.{}", message.full_name, field.name),
                String::new(),
            )
        }
        _ => {
            let reads = service.methods.iter().filter(|method| knowledge.subject(&api, method).is_read_only()).count();
            let (all, total) = (counted(service.methods.len(), "method"), method::tokens(method::total(&selection)));
            declared(
                format!("service {}", service.full_name),
                &service.full_name,
                format!("{all}, {reads} read-only. This entry has {}, for about **{total}**.", selection.picks.len()),
            )
        }
    })
}

pub(super) fn artifact(snapshot: &Snapshot, artifact: &Artifact) -> String {
    let heading = format!(
        "**{}** {}\n\n{}",
        capitalised(artifact.kind.noun()),
        code(&artifact.selector()),
        code(&snapshot.workspace.environment.show(&artifact.path))
    );
    let source = snapshot.read(&artifact.path).unwrap_or_default();
    let body = match artifact.kind {
        Kind::Role => literal(&clipped(&Directives::parse(&source.text).prompt(), 600)),
        Kind::ToolSet => {
            let toolset = ToolSet::parse(&source.text);
            let engine = toolset.engine().map(|name| format!("Calls {}:", code(name)));
            let entries = toolset.entries().take(20).filter_map(|entry| {
                let methods = if entry.lists_all() {
                    "all methods".into()
                } else {
                    literal(&clipped(&prose::join(entry.methods().map(|name| &**name), ", "), 400))
                };
                Some(format!("- {}: {methods}", code(entry.service()?)))
            });
            prose::join(engine.into_iter().chain(entries), "\n")
        }
    };
    prose::join([heading, body], "\n\n")
}
