use super::new_chat;
use crate::support::{Editor, Home, Model, Reply, assert_has, list};
use serde_json::json;
use std::io::{BufRead, BufReader};

struct Demo(std::process::Child);

impl Drop for Demo {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn discover_read_review_and_write() {
    let (mut home, model) = (Home::new(), Model::start());
    home.set("OPENAI_BASE_URL", &model.url);
    home.configure(json!({ "chat": { "default_model": "providers/openai/models/m" } }));
    let mut demo = Demo(home.command(&["demo", "."]).stderr(std::process::Stdio::null()).spawn().unwrap());
    assert!(
        BufReader::new(demo.0.stdout.as_mut().unwrap())
            .lines()
            .any(|line| line.unwrap().contains("toolset tools jira"))
    );
    let editor = Editor::start(&home);
    let uri = new_chat(&editor, ".sgpt/planner.role.md");
    assert_eq!(editor.text(&uri), "@role(\"//planner\")\n\n## You\n\n");

    model.say([
        Reply::calls(&[(
            "JiraGateway_Discover",
            r#"{"tools": ["JiraGateway_ListSprints", "JiraGateway_CloseSprint"]}"#,
        )]),
        Reply::calls(&[("JiraGateway_ListSprints", r#"{"board": "PAY", "response_read_mask": "goal"}"#)]),
        Reply::calls(&[(
            "JiraGateway_CloseSprint",
            r#"{"name": "boards/PAY/sprints/41", "response_read_mask": "state"}"#,
        )]),
        Reply::text("It is closed."),
    ]);
    editor.replace(&uri, "", "Close the sprint that has ended.");
    editor.act(&uri, "", "Send");
    editor.until(&uri, "waiting for review");
    editor.act(&uri, "### JiraGateway/CloseSprint", "Approve");
    let timeline =
        regex::Regex::new(r"\d+ ms").unwrap().replace_all(&editor.until(&uri, "**Used:**"), "1 ms").into_owned();
    assert_eq!(timeline, include_str!("timeline.md").to_owned() + "\n");

    let tools = |index| {
        list(&model.request(index).1["tools"])
            .iter()
            .map(|tool| tool["function"]["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(tools(0), ["JiraGateway_Discover"]);
    assert_eq!(tools(1), ["JiraGateway_Discover", "JiraGateway_ListSprints", "JiraGateway_CloseSprint"]);
    let system = model.request(0).1["messages"][0]["content"].to_string();
    ["You plan the work", "_Discover"].iter().for_each(|part| assert_has(&system, part));
    assert_eq!(
        home.run(&["call", "jira", "StartSprint", r#"{"name": "boards/PAY/sprints/42"}"#, "--yes"]).json()["state"],
        "ACTIVE"
    );
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&super::path(&uri).metadata().unwrap().permissions()) & 0o077,
        0
    );
}
