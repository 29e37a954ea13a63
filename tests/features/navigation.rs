use super::role;
use crate::support::Fixture;
use toolset::analysis::navigation::{self, Changes, Destination};
use toolset::analysis::outline;
use toolset::syntax::Edit;

/// The file's name, and its text from the destination to the end of that line.
fn describe(destination: Destination) -> String {
    let (path, text, start) = match destination {
        Destination::Text { path, text, span } => (path, text[span.start..].to_owned(), Default::default()),
        Destination::File { path, position } => (path.clone(), std::fs::read_to_string(path).unwrap(), position),
        Destination::Printed { name, text, position } => (name.into(), text, position),
    };
    format!("{}: {}", path.file_name().unwrap().display(), &text.lines().nth(start.line).unwrap()[start.column..])
}

#[track_caller]
fn leads_to(fixture: &str, start: &str) {
    let fixture = Fixture::new(fixture);
    let found = describe(navigation::definition(&fixture.snapshot, fixture.cursor).unwrap());
    assert!(found.starts_with(start), "{found}");
}

#[test]
fn definitions() {
    leads_to(&role("@tool(\"@onikisu//:$0jira\")"), "jira.toolset");
    leads_to(&role("@role(\"$0b\")"), "base.role.md");
    leads_to(&role("@model(\"$0fast\")"), ".sgpt.json: fast\"");
    leads_to(r#"{"engine_service": "har$0bor"}"#, ".sgpt.json: harbor\"");
    leads_to(r#"HARBOR "method_names": ["Get$0Boat"]}]}"#, "harbor.proto: GetBoat(GetBoatRequest)");
    leads_to(
        r#"HARBOR "method_names": ["CreateBoat"], "schema_configuration": {"field_mask": "boat.hull$0Id"}}]}"#,
        "harbor.proto: hull_id = 3",
    );
}

const USERS: &str = r#"
//- .sgpt/other.role.md
@tool("local")
@tool("//:local")
@tool("//a/b:deep")
//- .sgpt.json.local
{chat: {default_tools: ['//local']}}
//- ~/onikisu/.sgpt/own.role.md
@tool("//jira")"#;

fn edited(changes: &Changes) -> Vec<String> {
    changes.edits.values().map(|(text, edits)| Edit::apply(text, edits)).collect()
}

#[test]
fn references_come_in_every_spelling() {
    let fixture = Fixture::new(&(role("@tool(\"//lo$0cal\")") + USERS));
    let found: Vec<_> = navigation::references(&fixture.snapshot, fixture.cursor).into_iter().map(describe).collect();
    assert_eq!(
        found,
        [
            "other.role.md: local\")",
            "other.role.md: //:local\")",
            "r.role.md: //local\")",
            ".sgpt.json.local: //local']}}"
        ]
    );
}

#[test]
fn a_rename_moves_the_file_and_keeps_each_spelling() {
    let fixture = Fixture::new(&(role("@tool(\"//lo$0cal\")") + USERS));
    let changes = navigation::rename(&fixture.snapshot, fixture.cursor, "boats").unwrap();
    assert_eq!(
        changes.moved,
        Some((fixture.home.path(".sgpt/local.toolset"), fixture.home.path(".sgpt/boats.toolset")))
    );
    assert_eq!(
        edited(&changes),
        [
            "@tool(\"boats\")\n@tool(\"//:boats\")\n@tool(\"//a/b:deep\")",
            "@tool(\"//boats\")",
            "{chat: {default_tools: ['//boats']}}"
        ]
    );
    assert!(
        navigation::rename(&fixture.snapshot, fixture.cursor, "../x").is_err()
            && navigation::rename(&fixture.snapshot, fixture.cursor, "local").is_err()
    );

    let fixture = Fixture::new(&(role("@tool(\"@onikisu//:ji$0ra\")") + USERS));
    assert_eq!(
        edited(&navigation::rename(&fixture.snapshot, fixture.cursor, "x").unwrap()),
        ["@tool(\"//x\")", "@tool(\"@onikisu//:x\")"]
    );
    let moved = navigation::follow_move(&fixture.snapshot, &fixture.home.path("a"), &fixture.home.path("c"));
    assert_eq!(edited(&moved), ["@tool(\"local\")\n@tool(\"//:local\")\n@tool(\"//c/b:deep\")"]);
}

#[test]
fn symbols_links_and_folds() {
    let fixture = Fixture::new("HARBOR \"method_names\": [\n\"Ping\"\n]}]}");
    let symbols = outline::symbols(&fixture.snapshot);
    assert_eq!((symbols[0].name.as_str(), symbols[0].children[0].name.as_str()), ("harbor.v1.Harbor", "Ping"));
    assert_eq!(outline::folds(&fixture.snapshot).last().unwrap().span.slice(fixture.snapshot.text()), "[\n\"Ping\"\n]");
    let fixture = Fixture::new(&role("@tool(\"//local\")\n@tool(\"//nope\")"));
    assert_eq!(
        navigation::links(&fixture.snapshot).into_iter().map(|link| link.1).collect::<Vec<_>>(),
        [fixture.home.path(".sgpt/local.toolset")]
    );
}
