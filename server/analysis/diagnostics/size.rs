//! Tools that cost more than the budget, and the greatest depth that fits.

use crate::analysis::actions::own_configuration;
use crate::analysis::{Snapshot, method::tokens};
use crate::syntax::json::edit;
use crate::syntax::toolset::{Entry, SchemaOptions};
use crate::syntax::wording::{counted, grouped, quoted};
use crate::syntax::{Code, Finding, Findings};
use crate::tools::schema::{Deriver, MAX_BYTES, Measure};
use crate::tools::selection::{Pick, Selection};

pub fn check(snapshot: &Snapshot, entry: Entry, selection: &Selection, findings: &mut Findings) {
    let budget = snapshot.workspace.settings.token_budget();
    let fits = |measure: &Measure| measure.cost.tokens() <= budget && measure.cost.bytes <= MAX_BYTES;
    let mut over: Vec<_> = selection
        .picks
        .iter()
        .filter(|pick| !pick.method.client_streaming && !fits(selection.measure(pick.method)))
        .collect();
    over.sort_by_key(|pick| std::cmp::Reverse(selection.measure(pick.method).cost.bytes));
    // Where all methods are meant they share one place, and the largest speaks for them.
    let (shown, others) = if entry.lists_all() { (1, over.len().saturating_sub(1)) } else { (Findings::LIMIT, 0) };
    for Pick { method, span } in over.iter().take(shown) {
        let configuration = selection.configuration(method);
        let options = &configuration.deriver.options;
        let mut message = format!(
            "{} costs about {}, over the budget of {}.",
            quoted(&method.name),
            tokens(selection.measure(method).cost.tokens()),
            grouped(budget)
        );
        if others > 0 {
            message += &format!(" So {} {}.", if others == 1 { "does" } else { "do" }, counted(others, "other method"));
        }
        let sharing: Vec<_> = over
            .iter()
            .filter(|pick| entry.lists_all() && std::ptr::eq(selection.configuration(pick.method), configuration))
            .map(|pick| pick.method)
            .collect();
        let all_fit = |options: SchemaOptions| {
            let deriver = Deriver::new(selection.api, options);
            sharing.iter().chain([method]).all(|method| fits(deriver.measure(method)))
        };
        let request = (1..options.depth)
            .rev()
            .find(|&depth| all_fit(SchemaOptions { depth, ..options.clone() }))
            .map(|depth| ("with_max_depth", depth));
        let response = || {
            (0..options.response_depth)
                .rev()
                .find(|&response_depth| all_fit(SchemaOptions { response_depth, ..options.clone() }))
        };
        let Some((key, depth)) = request.or_else(|| response().map(|depth| ("with_response_schema_max_depth", depth)))
        else {
            findings.push(Finding::new(
                Code::SchemaTooLarge,
                *span,
                message + " Set a `field_mask`, or lower the depths.",
            ));
            continue;
        };
        let (text, value) = (snapshot.text(), depth.to_string());
        let shared = match configuration.node.filter(|node| node.is_container()) {
            Some(node) => edit::set(text, node, key, &value),
            None => edit::set(text, entry.0, "schema_configuration", &format!("{{ \"{key}\": {depth} }}")),
        };
        let mut finding = Finding::new(Code::SchemaTooLarge, *span, format!("{message} It fits with `{key}` {depth}."));
        if !entry.lists_all() && selection.picks.len() > 1 && configuration.node == entry.default_configuration() {
            finding = finding.fix(
                format!("Set `{key}` to {depth} for {}", method.name),
                [own_configuration(text, entry, &method.name, Some((key, &value)))],
            );
        }
        findings.push(finding.fix(format!("Set `{key}` to {depth}"), [shared]));
    }
}
