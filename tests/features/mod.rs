//! Editor features on small fixtures, without a server.

mod completion;
mod configuration;
mod hover;
mod navigation;
mod roles;
mod toolsets;

use crate::support::Fixture;

#[track_caller]
fn marks(fixture: &str, expected: &[&str]) {
    assert_eq!(Fixture::new(fixture).marks(), expected);
}

/// The first finding's first fix gives `expected`.
#[track_caller]
fn fixes(fixture: &str, expected: &str) {
    let fixture = Fixture::new(fixture);
    assert_eq!(fixture.after(&fixture.findings()[0].fixes[0].edits), expected);
}

#[track_caller]
fn says(fixture: &str, part: &str) {
    crate::support::assert_has(&Fixture::new(fixture).findings()[0].message, part);
}

const IMPORT: &str = r#"
//- .sgpt.json
{imports: [{name: "onikisu", path: "~/onikisu"}], models: [{name: "providers/openai/models/m", alias: "fast"}]}
//- .sgpt/local.toolset
{"engine_service": "harbor"}
//- a/b/.sgpt/deep.toolset
{"engine_service": "harbor"}
//- .sgpt/base.role.md
@alias("b")
Be brief.
//- ~/onikisu/.sgpt.json
{}
//- ~/onikisu/.sgpt/jira.toolset
HARBOR "method_names": ["GetBoat"]}]}"#;

/// A role, in a repository with an import.
fn role(text: &str) -> String {
    format!("//- .sgpt/r.role.md\n{text}{IMPORT}")
}
