//! How a method is summed up, in hints, completion and hover.

use super::Knowledge;
use crate::syntax::inert;
use crate::syntax::wording::grouped;
use crate::tools::descriptors::Method;
use crate::tools::discovery;
use crate::tools::schema::prose;
use crate::tools::selection::Selection;
use crate::workspace::permissions::Decision;

pub fn tokens(count: u64) -> String {
    format!("{} tokens", grouped(count))
}

/// "runs unasked · 120 tokens".
pub fn summary(knowledge: &Knowledge, selection: &Selection, method: &Method) -> String {
    if method.client_streaming || selection.measure(method).missing.is_some() {
        return "cannot be called".into();
    }
    format!(
        "{} · {}",
        knowledge.verdict(selection.api, method).decision.words(),
        tokens(selection.measure(method).cost.tokens())
    )
}

pub fn total(selection: &Selection) -> u64 {
    selection.picks.iter().fold(0, |sum, pick| sum.saturating_add(selection.measure(pick.method).cost.tokens()))
}

/// Markdown.
pub fn card(knowledge: &Knowledge, selection: &Selection, method: &Method) -> String {
    let (api, deriver) = (selection.api, &selection.configuration(method).deriver);
    let (verdict, subject) = (knowledge.verdict(api, method), knowledge.subject(api, method));
    let review = ["Runs unasked", "Waits for review", "Denied"][verdict.decision as usize];
    let mut facts = vec![format!("**{review}**, because {}.", inert::markdown(&verdict.reason))];
    if verdict.decision != Decision::Deny {
        facts.extend(
            knowledge
                .workspace
                .permissions
                .conditions(&subject)
                .map(|rule| format!("But {}.", inert::markdown(&rule.describe()))),
        );
    }
    let gate = inert::code(&discovery::name(api.service.name()));
    facts.push(if selection.is_discoverable(method) {
        format!("Behind discovery: the model first calls {gate}.")
    } else {
        "Offered at once, without discovery.".into()
    });
    facts.push(match deriver.obstacle(method) {
        Some(obstacle) => format!("**Cannot be called**: {}.", inert::markdown(&obstacle)),
        None => format!(
            "{} costs about **{}** at depth {}.",
            inert::code(&api.service.tool_name(method)),
            tokens(deriver.measure(method).cost.tokens()),
            deriver.options.depth
        ),
    });
    let signature = inert::fenced("proto", &inert::line(&format!("rpc {}{}", method.name, method.signature())));
    let comment = inert::literal(&prose::comment(&api.library, &format!("{}.{}", api.service.full_name, method.name)));
    prose::join([signature, comment, format!("- {}", facts.join("\n- "))], "\n\n")
}
