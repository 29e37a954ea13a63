use crate::support::{Engine, Home, assert_has, assert_lacks, toolset};
use serde_json::json;

#[test]
fn three_formats() {
    let engine = Engine::harbor();
    let home = Home::with_client(&engine.url());
    home.write(".sgpt/a,b.toolset", "{\"engine_service\": \"harbor\",\n\"tool_sets\": [{\"service_full_name\": \"harbor.v1.Harbor\",\n\"method_names\": [\"é%\\n::error\\u001b\"]}]}");
    let found = &home.run(&["check", "--format", "json"]).exits(1).json()[0];
    let place = ["path", "line", "column", "end_line", "end_column", "severity", "code"].map(|key| &found[key]);
    assert_eq!(json!(place), json!([".sgpt/a,b.toolset", 3, 19, 3, 36, "error", "unknown-method"]));
    let github = home.run(&["check", "--format", "github"]).out;
    assert!(
        github.starts_with(
            "::error file=.sgpt/a%2Cb.toolset,line=3,col=19,endLine=3,endColumn=36,title=unknown-method::"
        ) && github.lines().count() == 1,
        "{github}"
    );
    assert_has(&github, "é%25");
    let text = home.run(&["check"]).out;
    assert_has(&text, "--> .sgpt/a,b.toolset:3:19");
    assert_has(&text, "3 | \"method_names\": [");
    assert_lacks(&text, "\u{1b}");
}

#[test]
fn exit_codes_and_scope() {
    let engine = Engine::harbor();
    let home = Home::with_client(&engine.url());
    home.configure(json!({ "imports": [{ "name": "i", "path": "~/imported" }] }));
    home.write("~/imported/.sgpt.json", "{}");
    home.write("~/imported/.sgpt/broken.toolset", "{");
    home.expect(&[], 0, &[]);
    home.write("a/.sgpt/t.toolset", toolset("harbor.v1.Harbor", &["WatchBoat"]));
    home.write("stray.toolset", "{");
    home.expect(&[], 0, &["streaming-method", "misplaced-file"]);
    home.expect(&["a", "--deny-warnings"], 1, &["streaming-method"]);
    home.write("b/.sgpt", "");
    home.expect(&["b"], 1, &["unreadable"]);
    [&["check", "gone"][..], &["check", "b/.sgpt"], &["--config", "gone", "check"], &["check", "--format", "xml"]]
        .iter()
        .for_each(|arguments| _ = home.run(arguments).exits(2));
    home.write(".sgpt.json", "{nope: 1}");
    home.expect(&[".sgpt.json"], 1, &["unknown-field"]);
    assert_has(&home.run(&["list"]).exits(2).err, ".sgpt.json:1: The configuration has no key `nope`");
    assert_has(&Home::new().run(&["check"]).exits(2).err, "toolset init");
}

#[test]
#[cfg(unix)]
fn files_that_cannot_be_read_hide_no_other() {
    let home = Home::with_client("http://127.0.0.1:1");
    home.write(".sgpt/a.toolset", b"{\"engine_service\": \"\xff\"}");
    std::fs::File::create(home.path(".sgpt/b.toolset")).unwrap().set_len(200 << 20).unwrap();
    home.link(".sgpt/c.toolset", "gone");
    assert!(std::process::Command::new("mkfifo").arg(home.path(".sgpt/d.toolset")).status().unwrap().success());
    let messages = home.expect(&["--fix"], 1, &["syntax", "unknown-engine", "unreadable", "unreadable", "unreadable"]);
    ["not valid UTF-8", "200.0 MiB", "not a regular file"].iter().for_each(|part| assert_has(&messages, part));
    assert!(std::fs::read(home.path(".sgpt/a.toolset")).unwrap().contains(&0xff));
}

#[test]
fn jsonnet_that_never_ends_or_fills_memory_is_stopped() {
    let home = Home::new();
    for text in ["local f(x) = f(x) tailstrict; f(0)", "local f(s) = f(s + s) tailstrict; f('x')"] {
        home.write(".sgpt.json", text);
        assert_has(&home.expect(&[], 1, &["jsonnet"]), "Evaluation");
    }
}

#[test]
fn fix_applies_only_what_keeps_the_meaning() {
    let engine = Engine::harbor();
    let home = Home::with_client(&engine.url());
    let utf16: Vec<_> = "\u{feff}{'engine_service': “harbor”,}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    home.write(".sgpt/a.toolset", utf16);
    home.write(
        ".sgpt/b.toolset",
        format!("\u{feff}// keep me\n{}", toolset("harbor.v1.Harbor", &["Ping", "Ping", "Ping", "GetBot"])),
    );
    home.write(".sgpt/r.role.md", "\u{feff}@tool(\"//:a\") \r\n@tool('a')\r\nText\r\n");
    home.expect(&["--fix"], 1, &["syntax", "unknown-method"]);
    assert_eq!(home.read(".sgpt/a.toolset"), r#"{"engine_service": "harbor"}"#);
    assert_eq!(
        home.read(".sgpt/b.toolset"),
        format!("// keep me\n{}", toolset("harbor.v1.Harbor", &["Ping", "GetBot"]))
    );
    assert_eq!(home.read(".sgpt/r.role.md"), "@tool(\"//a\")\n@tool(\"//a\")\nText\n");
}
