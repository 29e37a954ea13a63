use super::role;
use crate::support::Fixture;

#[track_caller]
fn offers(fixture: &str, expected: &[&str]) {
    assert_eq!(Fixture::new(fixture).completions(), expected);
}

#[track_caller]
fn accepts(fixture: &str, label: &str, expected: &str) {
    assert_eq!(Fixture::new(fixture).accept(label), expected);
}

#[test]
fn keys() {
    offers(r#"{"engineService": "harbor", $0}"#, &["tool_sets", "name"]);
    accepts(r#"{"eng$0"#, "engine_service", r#"{"engine_service": "$0""#);
    accepts(r#"{"eng$0"}"#, "engine_service", r#"{"engine_service": "$0"}"#);
    accepts(r#"{eng$0}"#, "engine_service", r#"{"engine_service": "$0"}"#);
    accepts(r#"{"eng$0ine": "x"}"#, "engine_service", r#"{"engine_service$0": "x"}"#);
    accepts("{\n  \"$0\"\n  \"name\": \"x\"}", "engine_service", "{\n  \"engine_service\": \"$0\"\n  \"name\": \"x\"}");
}

#[test]
fn engines_and_services_in_a_half_typed_file() {
    accepts(r#"{"engine_service": $0}"#, "harbor", r#"{"engine_service": "harbor"$0}"#);
    accepts(r#"{"engine_service": "h$0"#, "harbor", r#"{"engine_service": "harbor"$0"#);
    let service = |rest: &str| format!(r#"{{"engine_service": "harbor", "tool_sets": [{{"service_full_name": "{rest}"#);
    offers(&service("$0"), &["harbor.v1.Harbor", "harbor.v1.HarborGateway", "harbor.v1.Types"]);
    accepts(
        &service(r#"harbor.v1.$0Har"}]}"#),
        "harbor.v1.HarborGateway",
        &service(r#"harbor.v1.HarborGateway$0"}]}"#),
    );
}

#[test]
fn methods_in_all_three_places_without_those_listed() {
    offers(r#"TYPES "method_names": ["Plain", "Ruled", "$0"]}]}"#, &["Special", "Nested", "Titled"]);
    offers(r#"TYPES "method_names": ["Plain", "Ruled", "Nested$0"#, &["Special", "Nested", "Titled"]);
    offers(r#"TYPES "method_names": ["Plain", "Ruled"], "discovered_method_names": ["Plain", $0]}]}"#, &["Ruled"]);
    offers(
        r#"TYPES "method_names": ["Plain", "Ruled"], "method_name_to_schema_configuration": {"Ruled": {}, "$0"}}]}"#,
        &["Plain"],
    );
    accepts(r#"TYPES "method_names": ["Pl$0]}]}"#, "Plain", r#"TYPES "method_names": ["Plain"$0]}]}"#);
    accepts(
        r#"TYPES "method_names": ["Pl$0, "Ruled"]}]}"#,
        "Plain",
        r#"TYPES "method_names": ["Plain"$0, "Ruled"]}]}"#,
    );
    offers(r#"TYPES "method_names": ["Plain"$0]}]}"#, &[]);
}

#[test]
fn depths_flags_and_mask_paths() {
    let configured = |rest: &str| {
        format!(r#"HARBOR "method_names": ["CreateBoat", "UpdateBoat"], "schema_configuration": {{{rest}}}}}]}}"#)
    };
    assert_eq!(Fixture::new(&configured(r#""with_max_depth": $0"#)).completions().len(), 10);
    accepts(&configured(r#""with_max_depth": 1$0"#), "10", &configured(r#""with_max_depth": 10$0"#));
    offers(&configured(r#""with_response_read_mask": t$0"#), &["true", "false"]);
    offers(&configured(r#""field_mask": "$0""#), &["boat"]);
    offers(&configured(r#""field_mask": "boat.watches.dog.$0""#), &["givenName", "age", "nightsAboard"]);
    accepts(
        &configured(r#""field_mask": "boat.name,boat.dis$0,boat.crew""#),
        "displayName",
        &configured(r#""field_mask": "boat.name,boat.displayName$0,boat.crew""#),
    );
}

#[test]
fn selectors_keep_the_spelling_being_typed() {
    offers(&role("@tool(\"@onikisu//:$0"), &["@onikisu//:jira"]);
    offers(&role("@tool(\"@onikisu//$0\")"), &["@onikisu//jira"]);
    offers(&role("@tool(\"//$0\")"), &["//local", "//a/b:deep"]);
    offers(&role("@tool(\"//:$0\")"), &["//:local"]);
    offers(&role("@role(\"$0\")"), &["//base", "b"]);
    assert!(Fixture::new(&role("@tool(\"$0\")")).completions().contains(&"exec_shell".into()));
    for typed in ["@tool(\"@onikisu//:$0", "@tool(\"@onikisu//:j$0ra\")", "@tool(@onikisu//:$0)"] {
        assert_eq!(
            Fixture::new(&role(typed)).accept("@onikisu//:jira").replace("$0", ""),
            "@tool(\"@onikisu//:jira\")"
        );
    }
}

#[test]
fn directives_models_and_files() {
    accepts(&role("Text\n@to$0"), "@tool", "Text\n@tool(\"$0\")");
    offers(&role("Text @to$0"), &[]);
    assert_eq!(Fixture::new(&role("@model(\"$0\")")).completions()[..2], ["fast", "providers/openai/models/m"]);
    offers(
        &(role("@file(\"docs/$0\")") + "\n//- docs/a.md\n//- docs/sub/b.md"),
        &["docs/a.md", "docs/sub/", "docs/..."],
    );
}

#[test]
fn in_the_configuration() {
    let configuration =
        |text: &str| format!("//- .sgpt.json\n{text}\n//- .sgpt/t.toolset\nHARBOR \"method_names\": [\"Ping\"]}}]}}");
    accepts(&configuration("local a = 1;\n{ ai_$0 }"), "ai_service", "local a = 1;\n{ ai_service: \"$0\" }");
    accepts(&configuration("{ ai_service: '$0' }"), "harbor", "{ ai_service: 'harbor$0' }");
    offers(&configuration("{chat: {default_tools: ['//$0']}}"), &["//t"]);
    assert_eq!(Fixture::new(&configuration("{chat: {permissions: [{tool: '$0'}]}}")).completions()[0], "Harbor_Ping");
    offers(
        &configuration("{chat: {permissions: [{mode: $0}]}}"),
        &["PERMISSION_MODE_ALLOW", "PERMISSION_MODE_REVIEW", "PERMISSION_MODE_DENY"],
    );
}
