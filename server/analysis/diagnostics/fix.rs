//! Applies the fixes that need nobody's judgement.

use crate::syntax::{Action, Edit, Finding, Span};
use std::collections::BTreeSet;

/// The text with each safe fix that does not touch another, and how many that was. Others wait for the next pass.
pub fn apply_safe(text: &str, findings: &[Finding]) -> (String, usize) {
    let (mut taken, mut edits, mut count) = (BTreeSet::<Span>::new(), Vec::new(), 0);
    for fix in findings.iter().filter_map(|finding| finding.fixes.iter().find(|fix| fix.safe)) {
        let is_free = |edit: &Edit| {
            taken.range(..=Span::new(edit.span.end, usize::MAX)).next_back().is_none_or(|other| !other.meets(edit.span))
        };
        if fix.edits.iter().all(is_free) && (!fix.edits.is_empty() || fix.action == Some(Action::Resave)) {
            taken.extend(fix.edits.iter().map(|edit| edit.span));
            edits.extend(&fix.edits);
            count += 1;
        }
    }
    (Edit::apply(text, edits), count)
}
