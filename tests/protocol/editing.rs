use super::{TOOLSET, harbor};
use crate::support::{Editor, Home, assert_has, eventually, list, path, strings, toolset};
use serde_json::json;

#[test]
fn columns_are_utf16_unless_utf8_is_offered() {
    let (_engine, home) = harbor(&[]);
    let text =
        format!("{{\"name\": \"\u{2028}\u{85}\",\r\n{}", toolset("harbor.v1.Harbor", &["😀é", "GetBot"]).split_off(1));
    for (encodings, extra) in [(json!(["utf-16"]), 0), (json!(["utf-8", "utf-16"]), 3)] {
        let editor = Editor::with(&home, &[""], json!({ "general": { "positionEncodings": encodings } }));
        let uri = editor.open_as(&editor.uri(TOOLSET), &text);
        let found = editor.expect(&uri, &["unused-setting", "unknown-method", "unknown-method"]);
        let column = text.lines().nth(1).unwrap().split("GetBot").next().unwrap().encode_utf16().count() + extra;
        assert_eq!(found[2]["range"]["start"], json!({ "line": 1, "character": column }));
        editor.act(&uri, "GetB", "Change to `GetBoat`");
        assert_eq!(editor.text(&uri), text.replace("GetBot", "GetBoat"));
    }
}

#[test]
fn diagnostics_are_pulled_by_an_editor_that_can_be_told_to_pull_again() {
    let (_engine, home) = harbor(&["GetBot"]);
    let editor = Editor::with(
        &home,
        &[""],
        json!({ "textDocument": { "diagnostic": {} }, "workspace": { "diagnostics": { "refreshSupport": true } } }),
    );
    let uri = editor.open(TOOLSET);
    let items = eventually("the engine's finding", || {
        Some(editor.request("textDocument/diagnostic", editor.at(&uri, ""))["items"].take())
            .filter(|items| !list(items).is_empty())
    });
    assert_eq!(strings(&items, "code"), ["unknown-method"]);
    editor.hears("workspace/diagnostic/refresh", "");
    assert!(editor.capabilities["diagnosticProvider"].is_object() && editor.state.lock().published.is_empty());
    let link = url::Url::parse(items[0]["codeDescription"]["href"].as_str().unwrap()).unwrap();
    assert_has(
        &std::fs::read_to_string(link.to_file_path().unwrap()).unwrap(),
        &format!("### {}", link.fragment().unwrap()),
    );
    assert!(
        Editor::with(&home, &[""], json!({ "textDocument": { "diagnostic": {} } })).capabilities["diagnosticProvider"]
            .is_null()
    );
}

#[test]
fn files_that_come_and_go_are_noticed_without_the_editors_watcher() {
    let (_engine, home) = harbor(&[]);
    let editor = Editor::start(&home);
    let uri = editor.open(home.write(".sgpt/r.role.md", "@tool(\"//u\")\n@model(\"fast\")\n"));
    editor.expect(&uri, &["unknown-tool", "unknown-model"]);
    home.write(".sgpt/u.toolset", "{");
    editor.expect(&uri, &["broken-selector", "unknown-model"]);
    editor.open_as(&editor.uri(".sgpt/u.toolset"), r#"{"engine_service": "harbor"}"#);
    editor.expect(&uri, &["unknown-model"]);
    home.configure(json!({ "models": [{ "name": "providers/p/models/m", "alias": "fast" }] }));
    editor.expect(&uri, &[]);
    std::fs::remove_file(home.path(".sgpt/u.toolset")).unwrap();
    editor.expect(&uri, &["unknown-tool"]);

    home.write("far/away/.sgpt/v.toolset", "{}");
    editor.replace(&uri, "//u", "//far/");
    eventually("the new file", || {
        (strings(&editor.request("textDocument/completion", editor.at(&uri, "//far/"))["items"], "label")
            .contains(&"//far/away:v"))
        .then_some(())
    });
    editor.close(&uri);
    eventually("cleared diagnostics", || {
        list(&editor.state.lock().published[&uri]["diagnostics"]).is_empty().then_some(())
    });
}

#[test]
fn several_folders_nested_roots_imports_and_lone_files() {
    let (engine, home) = harbor(&[]);
    let role = "@tool(\"//t\")\n";
    home.write("~/other/.sgpt.json", "{}");
    home.write("inner/.sgpt.json", "{}");
    let editor = Editor::with(&home, &["", "~/other"], json!({}));
    editor.expect(&editor.open(home.write(".sgpt/r.role.md", role)), &[]);
    editor.expect(&editor.open(home.write("~/other/.sgpt/r.role.md", role)), &["unknown-tool"]);
    editor.expect(&editor.open(home.write("inner/.sgpt/r.role.md", role)), &["unknown-tool"]);
    editor.expect(
        &editor.open(home.write("~/lone.toolset", toolset("harbor.v1.Harbor", &["Pong"]))),
        &["misplaced-file", "unknown-method"],
    );

    // An imported tool set names its importer's client.
    let home = Home::new();
    home.write(".sgpt.json", json!({ "grpc_clients": [{ "name": "harbor", "base_url": engine.url() }], "imports": [{ "name": "i", "path": "../imported" }] }).to_string());
    home.write("~/imported/.sgpt.json", "{}");
    let path = home.write("~/imported/.sgpt/t.toolset", toolset("harbor.v1.Harbor", &["Pong"]));
    home.run(&["trust", "--yes"]).exits(0);
    let (importer, alone) = (Editor::start(&home), Editor::with(&home, &[], json!({})));
    importer.expect(&importer.open(&path), &["unknown-method"]);
    alone.expect(&alone.open(&path), &["unknown-engine"]);
}

#[test]
fn a_mark_that_the_editor_hides_is_found_on_disk_and_removed() {
    let (_engine, home) = harbor(&["Ping"]);
    let clean = home.read(TOOLSET);
    home.write(TOOLSET, format!("\u{feff}{clean}"));
    let editor = Editor::start(&home);
    let uri = editor.open_as(&editor.uri(TOOLSET), &clean);
    editor.expect(&uri, &["syntax"]);
    editor.act(&uri, "{", "Remove the BOM");
    editor.expect(&uri, &[]);
    assert_eq!(home.read(TOOLSET), clean);
}

#[test]
fn authoring_through_the_protocol() {
    let (_engine, home) = harbor(&["GetBoat", "WatchBoat"]);
    let editor = Editor::start(&home);
    let uri = editor.open(TOOLSET);
    editor.expect(&uri, &["streaming-method"]);
    let printed = editor.request("textDocument/definition", editor.at(&uri, "GetB"));
    let proto = path(printed["uri"].as_str().unwrap());
    assert!(proto.metadata().unwrap().permissions().readonly());
    let line = std::fs::read_to_string(proto)
        .unwrap()
        .lines()
        .nth(printed["range"]["start"]["line"].as_u64().unwrap() as usize)
        .unwrap()
        .to_owned();
    assert_eq!(line, "  rpc GetBoat(GetBoatRequest) returns (Boat) { option idempotency_level = NO_SIDE_EFFECTS; }");

    editor.act(&uri, "{", "Show what the model sees");
    let page = path(editor.hears("window/showDocument", "tools.md")["uri"].as_str().unwrap());
    assert_has(&std::fs::read_to_string(page).unwrap(), "| `Harbor_GetBoat` | runs unasked | on discovery |");
    assert_eq!(
        list(&editor.request(
            "textDocument/formatting",
            json!({ "textDocument": { "uri": uri }, "options": { "tabSize": 2, "insertSpaces": true } })
        ))
        .len(),
        1
    );
    assert_eq!(strings(&editor.request("workspace/symbol", json!({ "query": "t" })), "name"), ["//t"]);

    let role = editor.open(home.write(".sgpt/r.role.md", "@tool(\"//:t\")\n@tool(\"//new\")\n"));
    editor.act(&role, "//ne", "Create the tool set");
    assert_has(&home.read(".sgpt/new.toolset"), "harbor");
    let mut rename = editor.at(&role, "//:t");
    rename["newName"] = "u".into();
    assert_eq!(
        editor.request("textDocument/rename", rename)["documentChanges"][1],
        json!({ "kind": "rename", "oldUri": uri, "newUri": editor.uri(".sgpt/u.toolset") })
    );
    let edit = editor.request(
        "workspace/willRenameFiles",
        json!({ "files": [{ "oldUri": uri, "newUri": editor.uri("a/.sgpt/v.toolset") }] }),
    );
    editor.state.lock().apply(&edit);
    assert_has(&editor.text(&role), "@tool(\"//a:v\")");
}

#[test]
fn a_rename_edits_the_open_buffer_of_a_nested_role_and_names_a_closed_one_by_its_uri() {
    let (_engine, home) = harbor(&["Ping"]);
    let [open, closed] =
        ["a/b/.sgpt/r.role.md", "a [é] #1 %20^/.sgpt/r.role.md"].map(|name| home.write(name, "@tool(\"//t\")\n"));
    let editor = Editor::start(&home);
    let role = editor.open_as(&editor.uri(open), "@alias(\"unsaved\")\n@tool(\"//t\")\n");
    let mut rename = editor.at(&role, "//t");
    rename["newName"] = "u".into();
    let edit = editor.request("textDocument/rename", rename);
    let changes = list(&edit["documentChanges"]);
    let (on_disk, in_editor): (Vec<_>, Vec<_>) = changes
        .iter()
        .partition(|change| change["textDocument"]["uri"].as_str().is_some_and(|uri| path(uri) == closed));
    assert_eq!((on_disk.len(), in_editor.len()), (1, 2), "{edit}");
    assert!(editor.state.lock().apply(&json!({ "documentChanges": in_editor })));
    assert_eq!(editor.text(&role), "@alias(\"unsaved\")\n@tool(\"//u\")\n");
}
