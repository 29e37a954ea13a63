//! One `tool_sets` entry against its service.

use crate::syntax::format::MAX_SCHEMA_DEPTH;
use crate::syntax::json::{Node, edit};
use crate::syntax::toolset::Entry;
use crate::syntax::wording::{camel_case, closest, listed, quoted, snake_case};
use crate::syntax::{Code, Edit, Finding, Findings, Span, Text, mask};
use crate::tools::descriptors::Method;
use crate::tools::schema::TITLE;
use crate::tools::selection::{Configuration, Selection, has_title_field, mask_error};

/// What makes SGPT's engine refuse the entry.
pub fn errors(entry: Entry, selection: &Selection, findings: &mut Findings) {
    let service = &selection.api.service;
    // Only a list that is longer than what was picked from it can hold an unknown name.
    let listed_names =
        entry.methods().take(if entry.methods().count() == selection.picks.len() { 0 } else { usize::MAX });
    for name in
        listed_names.chain(entry.discovered()).chain(entry.own_configurations().iter().map(|member| &member.key))
    {
        if service.method(name).is_none() && !findings.is_full() {
            let message = format!("{} has no method {}.", quoted(service.name()), quoted(name));
            findings.push(match closest(name, service.method_names()) {
                Some(meant) => Finding::new(Code::UnknownMethod, name.span, message).meant(meant),
                None => Finding::new(
                    Code::UnknownMethod,
                    name.span,
                    format!("{message} It has {}.", listed(service.method_names())),
                ),
            });
        }
    }
    for (configuration, methods) in selection.configurations() {
        let string = |key| configuration.node?.field(key)?.string().filter(|text| !text.is_empty());
        if let Some(text) = string("field_mask") {
            findings.extend(
                mask::paths(text)
                    .filter(|path| mask::is_well_formed(path))
                    .filter_map(|path| misfit(selection, &methods, text, path))
                    .take(100),
            );
        }
        if let Some(title) = string("with_title") {
            let clashing: Vec<_> = methods
                .iter()
                .filter(|method| has_title_field(selection.api, method))
                .map(|method| &method.name)
                .collect();
            let message = format!(
                "A title adds the argument `{TITLE}`, which the request of {} already has. Give that method a configuration without one.",
                listed(&clashing)
            );
            findings.extend((!clashing.is_empty()).then(|| Finding::new(Code::TitleClash, title.span, message)));
        }
    }
}

fn misfit(selection: &Selection, methods: &[&Method], text: &Text, path: &str) -> Option<Finding> {
    let mut failures =
        methods.iter().filter_map(|method| Some((&method.name, mask_error(selection.api, method, path)?)));
    let (first, error) = failures.next()?;
    let failing: Vec<_> = std::iter::once(first).chain(failures.map(|(name, _)| name)).collect();
    let segment = path.split('.').nth(error.segment)?;
    let advice = if failing.len() < methods.len() {
        " A shared mask must fit every method: give these a configuration of their own."
    } else {
        ""
    };
    let message =
        format!("{} does not fit {}: {}.{advice}", quoted(path), listed(&failing), error.explain(&snake_case(segment)));
    let fields = error.before.next.into_iter().flat_map(|message| message.field_names()).map(camel_case);
    Some(Finding::new(Code::FieldMask, text.span_of(segment), message).suggest(segment, fields))
}

/// What loads, but not as meant.
pub fn warnings(text: &str, entry: Entry, selection: &Selection, findings: &mut Findings) {
    let service = &selection.api.service;
    let is_left_out = |name: &Text| service.method(name).is_some_and(|method| !selection.has(method));
    let mut unused = |name: &Text, container: Option<&Node>, start| {
        let finding = Finding::new(
            Code::UnusedSetting,
            name.span,
            format!("This has no effect: {} is not in `method_names`.", quoted(name)),
        );
        let end = entry.0.field("method_names").and_then(|list| list.items().last()).map(|last| last.span.end);
        let add = end.map(|end| Edit::insert(end, format!(", \"{}\"", &**name)));
        findings.push(
            finding
                .fix("Add it to `method_names`", add)
                .fix("Remove it", container.map(|container| edit::remove(container, start))),
        );
    };
    entry
        .discovered()
        .filter(|name| is_left_out(name))
        .for_each(|name| unused(name, entry.0.field("discovered_method_names"), name.span.start));
    let own = entry.0.field("method_name_to_schema_configuration");
    entry
        .own_configurations()
        .iter()
        .filter(|member| is_left_out(&member.key))
        .for_each(|member| unused(&member.key, own, member.key_span.start));

    // Where all methods are meant, they share one place, and so one finding of each kind.
    let mut reported: Vec<(Code, Span)> = Vec::new();
    for pick in &selection.picks {
        let (method, deriver) = (pick.method, &selection.configuration(pick.method).deriver);
        let measure = deriver.measure(method);
        let (code, problem) = match deriver.obstacle(method) {
            Some(obstacle) => (
                if method.client_streaming { Code::StreamingMethod } else { Code::IncompleteDescriptors },
                format!("cannot be called: {obstacle}"),
            ),
            None if !measure.hidden.is_empty() => (
                Code::RequiredFieldHidden,
                format!(
                    "requires {}, which the model cannot see. Raise `with_max_depth`, or widen `field_mask`",
                    listed(&measure.hidden)
                ),
            ),
            None if method.server_streaming => (
                Code::StreamingMethod,
                "returns a stream. Here a call collects its first messages; in SGPT it fails".into(),
            ),
            None => continue,
        };
        if entry.lists_all() && reported.contains(&(code, pick.span)) {
            continue;
        }
        reported.extend(entry.lists_all().then_some((code, pick.span)));
        let finding = Finding::new(code, pick.span, format!("{} {problem}.", quoted(&method.name)));
        // An empty list would mean every method.
        findings.push(match entry.0.field("method_names").filter(|list| list.items().len() > 1) {
            _ if code == Code::RequiredFieldHidden => {
                with_reveal(finding, text, selection.configuration(method), &measure.hidden)
            }
            Some(list) => finding.fix("Remove the method", [edit::remove(list, pick.span.start)]),
            None => finding,
        });
    }
}

/// Offers the mask and the depth that show the `hidden` paths.
fn with_reveal(finding: Finding, text: &str, configuration: &Configuration, hidden: &[String]) -> Finding {
    let (Some(node), options) = (configuration.node, &configuration.deriver.options) else { return finding };
    let depth = hidden.iter().map(|path| path.split('.').count()).max().filter(|depth| *depth > options.depth.into());
    let masked = hidden
        .iter()
        .filter(|path| path.split('.').try_fold(&options.mask, |mask, segment| mask.below(segment)).is_none());
    let added: String = masked.map(|path| format!(",{}", camel_case(path))).collect();
    let widened = node
        .field("field_mask")
        .and_then(Node::string)
        .filter(|_| !added.is_empty())
        .map(|mask| Edit::insert(mask.span_of(mask.trim_end()).end, added));
    match depth {
        Some(depth) if depth > MAX_SCHEMA_DEPTH.into() => finding,
        _ => finding.fix(
            "Show the required fields",
            depth.map(|depth| edit::set(text, node, "with_max_depth", &depth.to_string())).into_iter().chain(widened),
        ),
    }
}
