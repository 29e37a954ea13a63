use crate::support::{Engine, Home, Quirks, assert_has, assert_lacks, protos, strings};

#[test]
fn the_demo_checks_and_calls_and_can_run_again() {
    let home = Home::new();
    for _ in 0..2 {
        let output = home.run(&["demo", ".", "--once"]).exits(0).out;
        ["Did you mean `CloseSprint`?", "\"key\": \"PAY-2\""].iter().for_each(|part| assert_has(&output, part));
    }
    assert_eq!(
        strings(&home.run(&["list", "--format", "json"]).json(), "selector"),
        ["//planner", "//jira", "@onikisu//jira"]
    );
    home.expect(&["--offline", "--deny-warnings"], 0, &["no-ai-service", "selector-spelling"]);
    home.run(&["fmt", "--check"]).exits(0);
    home.write(".sgpt.json", home.read(".sgpt.json").replace("\"demo\"", "std.native('env')('HOME')"));
    assert_has(&home.run(&["demo", ".", "--once"]).exits(2).err, "not trusted");
}

#[test]
fn init_writes_a_clean_tool_set_and_never_overwrites() {
    let engine = Engine::start(&protos::HARBOR, Quirks { key: Some("s3cret-key"), ..Quirks::default() });
    let mut home = Home::new();
    assert_has(&home.run(&["init", "boats", &engine.url()]).exits(2).err, "refused the credentials");
    home.set("KEY", "s3cret-key");
    home.run(&["init", "boats", &engine.url(), "--key-env", "KEY"]).exits(0);
    home.expect(&["--deny-warnings"], 0, &["no-ai-service"]);
    home.run(&["call", "boats", "Plain"]).exits(0);
    assert_has(&home.run(&["doctor"]).exits(0).out, "connected, 3 services");
    let configuration = home.read(".sgpt.json");
    assert_lacks(&configuration, "s3cret");

    home.run(&["init", "boats", &engine.url(), "--key-env", "KEY"]).exits(2);
    assert_has(
        &home.run(&["init", "more", &engine.url(), "--key-env", "KEY"]).exits(0).out,
        "{ name: \"more\", base_url:",
    );
    assert_eq!(home.read(".sgpt.json"), configuration);
}

#[test]
fn fmt_changes_white_space_only() {
    let home = Home::with_client("http://127.0.0.1:1");
    home.write(".sgpt/a.toolset", "\u{feff}{\"engineService\":\"h\\u0061\"}");
    home.write(".sgpt/b.toolset", "{oops");
    assert_eq!(home.run(&["fmt", "--check"]).exits(1).out, ".sgpt/a.toolset\n");
    assert_has(&home.run(&["fmt"]).exits(1).err, "b.toolset:1:");
    assert_eq!(
        (home.read(".sgpt/a.toolset").as_str(), home.read(".sgpt/b.toolset").as_str()),
        ("\u{feff}{\n  \"engineService\": \"h\\u0061\"\n}\n", "{oops")
    );
}

#[test]
#[cfg(unix)]
fn the_shell_completes_selectors_without_dialling() {
    let engine = Engine::harbor();
    let mut home = Home::with_client(&engine.url());
    ["a/.sgpt/deep.toolset", ".sgpt/top.toolset", ".sgpt/$(x).toolset"]
        .iter()
        .for_each(|name| _ = home.write(name, crate::support::toolset("harbor.v1.Harbor", &[])));
    let script = home.run(&["completions", "bash"]).exits(0).out;
    // Bash hands over only what follows the colon.
    let tab = "COMP_LINE='toolset call //a:d' COMP_POINT=18; _toolset_whole_words toolset d; echo $COMPREPLY";
    let mut bash = std::process::Command::new("/bin/bash");
    bash.args(["-c", &(script + tab)]).env_clear().env("HOME", &home.root).current_dir(home.path(""));
    assert_eq!(bash.env("PATH", home.environment().program.parent().unwrap()).output().unwrap().stdout, b"deep\n");
    home.set("TOOLSET_COMPLETE", "fish");
    assert_eq!(home.run(&["--", "toolset", "call", "//"]).out, "//top\n//a:deep\n");
    assert_eq!(home.run(&["--", "toolset", "chat", "--tool", "t"]).out, "top\n");
    assert_eq!(engine.connections(), 0);
}
