use super::{fixes, marks, says};

fn configuration(text: &str) -> String {
    format!("//- .sgpt.json\n{text}\n//- .sgpt/t.toolset\nHARBOR \"method_names\": [\"ScrapBoat\"]}}]}}")
}

fn rule(fields: &str) -> String {
    configuration(&format!("{{chat: {{permissions: [{{{fields}}}]}}}}"))
}

#[test]
fn findings_land_on_the_jsonnet_that_made_them() {
    marks(
        &configuration(
            "local x = 1; // note\n{titel: 'a', chat: {default_model: 'fst', default_tools: ['//t'] + ['//u']}, ignore: x}",
        ),
        &["unknown-field: titel", "unknown-model: fst", "unknown-tool: //u", "wrong-type: x"],
    );
    marks(&configuration("{title: nope}"), &["jsonnet: nope"]);
    marks(
        &configuration(
            "{ai_service: 'harbr', imports: [{name: 'i', path: 'gone'}], chat: {default_lores: ['//lores/x']}}",
        ),
        &["unknown-engine: harbr", "unknown-import: gone", "missing-file: //lores/x"],
    );
    fixes(&configuration("{titel: 'a'}"), "{title: 'a'}");
}

#[test]
fn clients() {
    let client = |fields: &str| configuration(&format!("{{grpc_clients: [{{name: 'b', {fields}}}]}}"));
    fixes(
        &client("base_url: 'http://localhost:9/', api_key: 'k', api_key_header: 'h'"),
        "{grpc_clients: [{name: 'b', base_url: 'http://localhost:9', api_key: 'k', api_key_header: 'h'}]}",
    );
    marks(&client("base_url: 'h'"), &["no-key: {"]);
    marks(&client("base_url: 'h', api_key: 'k'"), &["missing-field: k"]);
    marks(&client("base_url: 'h', api_key: 'k', api_key_header: 'x key'"), &["api-key: x key"]);
    says(&client("base_url: 'h', api_key: 'k\\n', api_key_header: 'h'"), "line break");
}

#[test]
fn permission_rules() {
    const DENY: &str = "mode: 'PERMISSION_MODE_DENY'";
    marks(&rule(&format!("tool: 'Harbor_ScrapBoat', {DENY}, argument: 'name', pattern: '^piers'")), &[]);
    marks(&rule(&format!("tool: 'exec_shell', {DENY}")), &[]);
    marks(&rule(&format!("tool: 'Harbor_*', {DENY}")), &["unmatched-rule: Harbor_*"]);
    marks(
        &rule(&format!("tool: 'Harbor_ScrapBoat', {DENY}, argument: 'nam', pattern: '('")),
        &["unmatched-rule: nam", "permission-rule: ("],
    );
    marks(&rule(&format!("tool: 'Harbor_ScrapBoat', {DENY}, argument: 'name'")), &["permission-rule: name"]);
    fixes(
        &rule("tool: 'Harbor_ScrapBoat', mode: 'deny'"),
        &format!("{{chat: {{permissions: [{{tool: 'Harbor_ScrapBoat', {DENY}}}]}}}}"),
    );
}

#[test]
fn settings_are_diagnosed_like_any_other_file() {
    marks(
        "//- toolset.toml\ntoken_bugdet = 1\n[levels]\nsyntx = 'off'\nuntrusted = 'loud'\n[clients.harbor]\nreview_all = 'yes'\nca = 'gone.pem'\n[clients.nope]",
        &[
            "unknown-field: token_bugdet",
            "unknown-field: syntx",
            "wrong-type: 'loud'",
            "wrong-type: 'yes'",
            "missing-file: gone.pem",
            "unknown-engine: nope",
        ],
    );
    marks(
        "//- toolset.toml\n[clients.harbor]\ntimeout_seconds = 0\nread_only = ['get*', 'Harbor_Ping', 'Pong', 'Describe*', 'Types/*']",
        &["unused-setting: 0", "unmatched-rule: get*", "unmatched-rule: Harbor_Ping", "unmatched-rule: Pong"],
    );
    assert!(crate::support::Fixture::new("//- toolset.toml\n[levels").marks()[0].starts_with("syntax"));
    says("//- toolset.toml\nclients.harbor.protos = ['proto']\n//- proto/a.proto\nmessage {", "a.proto:1");
}
