use super::role;
use crate::support::{Fixture, assert_has, assert_lacks};
use toolset::analysis::{hints, hover::hover};
use toolset::syntax::Span;

#[track_caller]
fn shows(fixture: &str, parts: &[&str]) -> String {
    let fixture = Fixture::new(fixture);
    let (_, text) = hover(&fixture.snapshot, fixture.cursor).expect("a hover");
    parts.iter().for_each(|part| assert_has(&text, part));
    text
}

#[test]
fn a_method_says_how_it_runs_and_why() {
    let get = r#"HARBOR "method_names": ["Get$0Boat"]}]}"#;
    shows(
        get,
        &[
            "rpc GetBoat(GetBoatRequest) returns (Boat)",
            "Fetches one boat.",
            "**Runs unasked**, because it declares `NO_SIDE_EFFECTS`",
            "Behind discovery",
            "tokens",
        ],
    );
    shows(r#"HARBOR "discovered_method_names": ["Scrap$0Boat"]}]}"#, &["**Waits for review**", "Offered at once"]);
    shows(
        &format!("{get}\n//- .sgpt.json\n{{chat: {{permissions: [{{tool: 'Harbor_GetBoat', mode: 3}}]}}}}"),
        &["**Denied**, because rule 1 of ~/repo/.sgpt.json denies it"],
    );
    shows(
        &format!("{get}\n//- toolset.toml\nclients.harbor.review_all = true"),
        &["**Waits for review**", "review_all"],
    );
    shows(
        "HARBOR \"method_names\": [\"Pi$0ng\"]}]}\n//- toolset.toml\nclients.harbor.read_only = ['Harbor/P*']",
        &["**Runs unasked**", "`Harbor/P*`"],
    );
}

#[test]
fn keys_services_clients_and_mask_paths() {
    shows(r#"HARBOR "schema_configuration": {"withMax$0Depth": 2}}]}"#, &["0 means 5"]);
    shows(
        r#"{"engine_service": "harbor", "tool_sets": [{"service_full_name": "harbor.v1.Har$0bor"}]}"#,
        &["Keeps track of boats.", "8 methods, 2 read-only"],
    );
    shows(
        r#"HARBOR "method_names": ["CreateBoat"], "schema_configuration": {"field_mask": "boat.skip$0per.age"}}]}"#,
        &["harbor.v1.Sailor skipper = 5", "Who is in charge."],
    );
    assert_lacks(
        &shows(
            r#"{"engine_service": "har$0bor"}"#,
            &["http://127.0.0.1:1", "~/.config/sgpt/.sgpt.json", "local descriptors"],
        ),
        "s3cret",
    );
}

#[test]
fn directives_and_selectors() {
    shows(&role("@to$0ol(\"//local\")"), &["Enables a tool set"]);
    shows(&role("@tool(\"@onikisu//:$0jira\")"), &["`@onikisu//jira`", "`harbor.v1.Harbor`: GetBoat"]);
    shows(&role("@model(\"fa$0st\")"), &["providers/openai/models/m"]);
    assert_lacks(
        &shows(&(role("@role(\"//$0evil\")") + "\n//- .sgpt/evil.role.md\n![x](http://h/x) <img src=x>"), &["img src"]),
        "![",
    );
}

#[test]
fn hints_and_lenses() {
    let fixture =
        Fixture::new(r#"HARBOR "method_names": ["GetBoat", "Ping"], "schema_configuration": {"with_max_depth": 2}}]}"#);
    let text = fixture.snapshot.text();
    let hints = hints::hints(&fixture.snapshot, Span::new(0, text.len()));
    let count = |index: usize| hints[index].1.split(' ').find_map(|word| word.parse::<u32>().ok()).unwrap();
    assert!(
        text[..hints[0].0].ends_with("\"GetBoat\"")
            && hints[0].1.starts_with("runs unasked")
            && hints[1].1.starts_with("needs review")
    );
    assert!(text[..hints[2].0].ends_with(": 2") && count(2) == count(0) + count(1));
    let lenses: Vec<_> = hints::lenses(&fixture.snapshot).into_iter().map(|(_, command)| command.title).collect();
    assert_eq!(lenses, ["harbor: local descriptors", "Chat", "Show what the model sees"]);
}
