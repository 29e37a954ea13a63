use super::{cases, expected, text};
use crate::support::{Engine, Home, list, strings};
use serde_json::{Value, json};
use toolset::syntax::directives::{Directives, Name};
use toolset::syntax::{Code, Severity};
use toolset::workspace::configuration::merge;
use toolset::workspace::graph::{Graph, Kind};
use toolset::workspace::{Environment, Workspace};

#[test]
fn toolsets() {
    let engine = Engine::harbor();
    let (home, cases) = (Home::with_client(&engine.url()), cases("toolsets"));
    cases
        .iter()
        .enumerate()
        .for_each(|(index, case)| _ = home.write(&format!(".sgpt/{index}.toolset"), text(case, "text")));
    let findings = home.run(&["check", "--format", "json"]).exits(1).json();
    for (index, case) in cases.iter().enumerate() {
        let errors = list(&findings)
            .iter()
            .filter(|finding| finding["path"] == format!(".sgpt/{index}.toolset") && finding["severity"] == "error");
        let mut codes: Vec<_> = errors.map(|finding| text(finding, "code")).collect();
        codes.dedup();
        assert_eq!(codes, Vec::from_iter(case["code"].as_str()), "{case}");
    }
    assert_eq!(engine.connections(), 1);
}

#[test]
fn roles() {
    for case in cases("roles") {
        let parsed = Directives::parse(text(&case, "text"));
        let errors: Vec<_> = parsed
            .findings
            .iter()
            .chain(&*parsed.slips)
            .filter(|finding| finding.severity == Severity::Error)
            .collect();
        assert!(errors.iter().all(|error| error.code == Code::Directive));
        let values = |name| json!(parsed.values(name).map(|value| &**value).collect::<Vec<_>>());
        let one = |name| json!(parsed.one(name).map(|value| &**value));
        let mut ours = json!({
            "alias": one(Name::Alias), "model": one(Name::Model), "prompt": parsed.prompt(),
            "files": values(Name::File), "tools": values(Name::Tool), "roles": values(Name::Role),
        });
        ours.as_object_mut().unwrap().retain(|_, value| ![json!(null), json!(""), json!([])].contains(value));
        assert_eq!(&if errors.is_empty() { ours } else { json!("fails to load") }, expected(&case), "{case}");
    }
}

#[test]
fn selectors() {
    let home = Home::new();
    home.configure(json!({ "imports": [{ "name": "imp", "path": "~/imp" }] }));
    for root in ["~/repo", "~/imp"] {
        home.write(&format!("{root}/.sgpt.json"), "{}");
        home.write(&format!("{root}/.sgpt/aliased.role.md"), "@alias(\"al\")\n");
        [".sgpt/x.toolset", ".sgpt/x.role.md", "a/b/.sgpt/x.toolset", "a/b/.sgpt/x.role.md"]
            .iter()
            .for_each(|name| _ = home.write(&format!("{root}/{name}"), ""));
    }
    let workspace = Workspace::load(home.environment().into(), &home.path(""), None);
    let graph = Graph::scan_with_aliases(&workspace);
    for case in cases("selectors") {
        for (key, kind, import) in [
            ("tool", Kind::ToolSet, None),
            ("role", Kind::Role, None),
            ("tool_in_import", Kind::ToolSet, Some("imp")),
            ("role_in_import", Kind::Role, Some("imp")),
        ] {
            let resolved = workspace.resolve(Some(&graph), kind, text(&case, "selector"), import).ok();
            assert_eq!(json!(resolved.is_some()), case.get("ours").unwrap_or(&case)[key], "{key} of {case}");
            assert_eq!(
                json!(resolved.as_ref().is_some_and(|found| found.for_sgpt.is_none())),
                case[key],
                "{key} of {case}, for SGPT"
            );
            let stays_at_home = |artifact: toolset::workspace::graph::Artifact| {
                text(&case, "selector").starts_with('@') || artifact.import.as_deref() == import
            };
            assert!(resolved.and_then(|found| found.artifact()).is_none_or(stays_at_home), "{key} of {case}");
        }
    }
}

#[test]
fn graphs() {
    for case in cases("graphs").into_iter().filter(|case| cfg!(unix) || case["symlinks"].is_null()) {
        let home = Home::new();
        case["files"]
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(name, text)| _ = home.write(&format!("~/{name}"), text.as_str().unwrap()));
        #[cfg(unix)]
        case["symlinks"]
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(name, target)| home.link(&format!("~/{name}"), target.as_str().unwrap()));
        let directory = home.root.join(text(&case, "cwd"));
        std::fs::create_dir_all(&directory).unwrap();
        let listed: Value = serde_json::from_slice(
            &home.command(&["list", "--format", "json"]).current_dir(&directory).output().unwrap().stdout,
        )
        .unwrap();
        assert_eq!(&json!(strings(&listed, "selector")), expected(&case), "{case}");

        // Finding by path, which needs no scan, must agree with the scan about every file.
        let workspace = Workspace::load(home.environment().into(), &directory, None);
        let graph = Graph::scan(&workspace);
        assert!(
            graph
                .artifacts
                .iter()
                .all(|artifact| workspace.resolve(None, Kind::ToolSet, &artifact.selector(), None).is_ok()),
            "{case}"
        );
        for path in case["files"].as_object().unwrap().keys().map(|name| home.root.join(name)) {
            assert_eq!(
                workspace.identify(&path).is_some(),
                graph.artifacts.iter().any(|artifact| artifact.path == path),
                "{path:?} in {case}"
            );
        }
    }
}

#[test]
fn configurations() {
    let cases = cases("configurations");
    for case in &cases {
        let mut home = Home::new();
        home.set("WHO", "sam");
        home.configure(cases[0]["sgpt"].clone());
        home.write("note.txt", "noted");
        home.write("more.libsonnet", r#"{ignore: ["a"]}"#);
        home.write(".sgpt.json", text(case, "text"));
        let findings = home.run(&["--trust", "check", "--format", "json", ".sgpt.json"]).json();
        // Only a chat resolves these names.
        let at_start_up = list(&findings)
            .iter()
            .filter(|finding| !["unknown-model", "unknown-tool"].contains(&text(finding, "code")));
        let worst = at_start_up.map(|finding| text(finding, "severity")).min_by_key(|severity| *severity != "error");
        assert_eq!(worst, case["ours"].as_str().or(case["sgpt"].is_string().then_some("error")), "{case}: {findings}");

        if case["sgpt"].is_object() {
            // This process's own environment is not the case's.
            home.write(".sgpt.json", text(case, "text").replace("\"WHO\"", "\"CARGO_PKG_NAME\""));
            let workspace =
                Workspace::load(Environment { trusts_all: true, ..home.environment() }.into(), &home.path(""), None);
            let mut merged = json!({});
            workspace.layers.iter().for_each(|layer| merge(&mut merged, layer.value.clone()));
            let wanted = case["sgpt"]
                .to_string()
                .replace("\"sam\"", &json!(std::env::var("CARGO_PKG_NAME").unwrap()).to_string());
            assert_eq!(merged, serde_json::from_str::<Value>(&wanted).unwrap(), "{case}");
        }
    }
}
