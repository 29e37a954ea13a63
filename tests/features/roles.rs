use super::{fixes, marks, role, says};
use crate::support::Fixture;
use toolset::analysis::expansion::expand;
use toolset::syntax::{Action, Severity};

#[test]
fn names_that_do_not_resolve() {
    marks(
        &role(
            "@tool(\"//locl\")\n@tool(\"@onikis//jira\")\n@role(\"nope\")\n@model(\"fst\")\n@file(\"gone.md\")\n@tool(\"read_files\")\n@role(\"b\")\n@alias(\"b\")",
        ),
        &[
            "unknown-tool: //locl",
            "unknown-import: @onikis//jira",
            "unknown-role: nope",
            "unknown-model: fst",
            "missing-file: gone.md",
            "alias-taken: b",
        ],
    );
    fixes(&role("@tool(\"@onikisu//:jria\")"), "@tool(\"@onikisu//:jira\")");
    fixes(&role("@tool(\"//deep\")"), "@tool(\"//a/b:deep\")");
    fixes(&role("@model(\"openai/gpt\")"), "@model(\"providers/openai/models/gpt\")");
}

#[test]
fn other_spellings_are_only_an_info() {
    for (written, canonical) in [("local", "//local"), ("//:local", "//local"), ("@onikisu//:jira", "@onikisu//jira")] {
        let text = role(&format!("@tool(\"{written}\")"));
        assert_eq!(
            Fixture::new(&text).findings().iter().map(|finding| finding.severity).collect::<Vec<_>>(),
            [Severity::Info]
        );
        fixes(&text, &format!("@tool(\"{canonical}\")"));
    }
}

#[test]
fn an_imported_role_means_its_own_repository() {
    marks(
        &format!("//- ~/onikisu/.sgpt/r.role.md\n@tool(\"//jira\")\n@tool(\"//local\"){}", super::IMPORT),
        &["unknown-tool: //local"],
    );
}

#[test]
fn a_missing_tool_set_can_be_created() {
    let fixture = Fixture::new(&role("@tool(\"//x/y:fresh\")"));
    let Some(Action::Create { path, text }) = fixture.findings()[0].fixes.last().unwrap().action.clone() else {
        panic!("no such fix")
    };
    assert_eq!(path, fixture.home.path("x/y/.sgpt/fresh.toolset"));
    crate::support::assert_has(&text, r#""engine_service": "harbor""#);
}

#[test]
fn slips_are_named_and_the_role_is_read_all_the_same() {
    says(&role("@tool(\"//local\")\r\nText\r\n"), "CRLF");
    fixes(&role("@tool(\"//local\")\r\nText\r\n"), "@tool(\"//local\")\nText\n");
    marks(&role("@tool(\"//nope\") \n"), &["unknown-tool: //nope", "directive:  "]);
    marks(&role("\u{feff}@tool(\"//local\")\n"), &["not-a-directive: @tool(\"//local\")"]);
    marks(&role("\u{feff}Text\n@tool(\"//local\")\n"), &[]);
    for wrong in [
        "  @tool(\"//local\")",
        "@Tool(\"//local\")",
        "@tool('//local')",
        "@tool(//local)",
        "@tool(\n\"//local\"\n)",
        "@tool(\"//local\"",
    ] {
        fixes(&role(wrong), "@tool(\"//local\")");
    }
}

#[test]
fn a_selector_whose_file_is_broken() {
    says(&(role("@tool(\"//bad\")") + "\n//- .sgpt/bad.toolset\n{\n\"a\""), "bad.toolset:");
}

#[test]
fn a_header_expands_as_in_sgpt() {
    let fixture = Fixture::new(
        r#"//- x.chat.md
@tool("//c")
@role("//top")
## You
@tool("//nope")
//- .sgpt.json
{chat: {default_tools: ["//d", "//a", "exec_shell"], default_lores: ["lores/l"], default_model: "providers/p/models/default"}}
//- .sgpt/top.role.md
@tool("//b")
@role("//left")
@role("//right")
@file("docs/...")
Top.
//- .sgpt/left.role.md
@role("//right")
@role("//top")
Left.
//- .sgpt/right.role.md
@model("providers/p/models/right")
@tool("//a")
@file("docs")
Right.
//- .sgpt/lores/l.md
//- docs/z.md
//- docs/sub/a.md
//- .sgpt/a.toolset
//- .sgpt/b.toolset
//- .sgpt/c.toolset
//- .sgpt/d.toolset"#,
    );
    let expansion = expand(&fixture.snapshot, true);
    assert_eq!(expansion.errors, [""; 0]);
    assert_eq!(expansion.prompts, ["Right.", "Left.", "Top."]);
    assert_eq!(expansion.toolsets.iter().map(|artifact| &artifact.title).collect::<Vec<_>>(), ["c", "a", "b", "d"]);
    assert_eq!(
        (expansion.model.unwrap().as_str(), &expansion.built_in_tools[..]),
        ("providers/p/models/right", &["exec_shell".to_owned()][..])
    );
    let files: Vec<_> = expansion.files.iter().map(|file| file.path.clone()).collect();
    assert_eq!(files, ["docs/z.md", "docs/sub/a.md", ".sgpt/lores/l.md"].map(|name| fixture.home.path(name)));
}
