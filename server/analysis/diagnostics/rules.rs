//! Permission rules that SGPT refuses, or that can match nothing.

use super::configuration::Checker;
use crate::analysis::completion::{CalledTool, called_tools};
use crate::syntax::json::Step;
use crate::syntax::wording::quoted;
use crate::syntax::{Code, Finding};
use crate::tools::descriptors::Message;
use crate::workspace::Standing;
use crate::workspace::configuration::{Mode, Rule};

/// `known` carries the repository's tools from rule to rule, since finding them reads every tool set.
pub fn check(
    checker: &mut Checker,
    index: usize,
    rule: &Rule,
    known: Option<Vec<CalledTool>>,
) -> Option<Vec<CalledTool>> {
    let path = |key| [Step::Key("chat"), Step::Key("permissions"), Step::Index(index), Step::Key(key)];
    let mut refuse = |key, value: &str, message: String| {
        checker.at(&path(key), value, |span| [Finding::new(Code::PermissionRule, span, message)])
    };
    if rule.mode == Some(Mode::Unspecified) {
        refuse("mode", "PERMISSION_MODE_UNSPECIFIED", "A rule must allow, review or deny.".into());
    }
    match (rule.argument.is_empty(), rule.pattern.is_empty(), regex::Regex::new(&rule.pattern)) {
        (false, true, _) => refuse("argument", &rule.argument, "`argument` needs a `pattern`.".into()),
        (true, false, _) => refuse("pattern", &rule.pattern, "`pattern` needs an `argument`.".into()),
        (_, _, Err(error)) => refuse(
            "pattern",
            &rule.pattern,
            format!(
                "This is not a regular expression: {}.",
                error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ")
            ),
        ),
        _ => {}
    }
    let snapshot = checker.snapshot;
    if rule.tool.is_empty() || snapshot.graph.is_none() {
        return known;
    }
    let known = known.unwrap_or_else(|| called_tools(snapshot));
    let tool = known.iter().rfind(|tool| {
        tool.name == rule.tool
            || (matches!(tool.name.chars().last(), None | Some('_')) && rule.tool.starts_with(&tool.name))
    });
    // The user's own rules also serve repositories that are not in sight.
    let may_be_elsewhere = checker.layer.file.standing == Standing::Own
        && rule.tool.contains('_')
        && rule.tool.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match tool.map(|tool| &tool.method) {
        None if !may_be_elsewhere => {
            let message = format!(
                "This rule matches nothing: no tool set here has the tool {}. Tools are named `Service_Method`, without wildcards.",
                quoted(&rule.tool)
            );
            checker.at(&path("tool"), &rule.tool, |span| {
                [Finding::new(Code::UnmatchedRule, span, message)
                    .suggest(&rule.tool, known.iter().map(|tool| &tool.name))]
            });
        }
        Some(Some((api, method))) if !rule.argument.is_empty() => {
            let segments: Vec<_> = rule.argument.split('.').collect();
            let request = api.library.resolve_message(&api.service.methods[*method].input);
            let error =
                request.and_then(|request| api.library.follow(request, &segments, Message::field_spelled).err());
            // Below a `Struct` or an `Any`, any key can occur.
            if let Some(error) = error.filter(|error| {
                !error.before.next.is_some_and(|message| message.full_name.starts_with("google.protobuf."))
            }) {
                let message = format!("This rule matches nothing: {}.", error.explain(segments[error.segment]));
                checker
                    .at(&path("argument"), &rule.argument, |span| [Finding::new(Code::UnmatchedRule, span, message)]);
            }
        }
        _ => {}
    }
    Some(known)
}
