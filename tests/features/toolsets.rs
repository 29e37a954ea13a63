use super::{fixes, marks, says};
use crate::support::Fixture;
use toolset::syntax::json::layout;

#[test]
fn all_mistakes_are_reported_at_once_each_on_its_own_text() {
    marks(
        r#"HARBOR "method_names": ["GetBoats", "Ping", "Ping",], "extra": 1, "schema_configuration": {"with_max_depth": 11, "with_summary": "x"}}]}"#,
        &[
            "unknown-method: GetBoats",
            "duplicate-method: Ping",
            "syntax: ,",
            "unknown-field: extra",
            "depth-range: 11",
            "unused-setting: with_summary",
        ],
    );
}

#[test]
fn a_misspelt_required_key_is_one_mistake() {
    marks(r#"{"engine_servce": "harbor"}"#, &["unknown-field: engine_servce"]);
    says(r#"HARBOR "method_names": ["Ping"], "with_max_depth": 2}]}"#, "It belongs in a schema configuration");
}

#[test]
fn slips_are_named_and_stop_nothing_else() {
    for (slip, name) in
        [("// note\n", "comments"), ("```json\n", "code fence"), ("\u{feff}", "BOM"), ("\u{a0}", "no-break space")]
    {
        let fixture = Fixture::new(&format!(r#"{slip}HARBOR "method_names": ["Pong"]}}]}}"#));
        crate::support::assert_has(&fixture.findings()[0].message, name);
        assert_eq!(fixture.marks()[1], "unknown-method: Pong");
    }
}

#[test]
fn fixes_mend_what_they_mark() {
    let entry = |rest: &str| format!("HARBOR {rest}}}]}}");
    for (wrong, right) in [
        (r#""method_names": ["getBoat"]"#, r#""method_names": ["GetBoat"]"#),
        (r#""method_names": ["Harbor_GetBoat"]"#, r#""method_names": ["GetBoat"]"#),
        (r#""method_names": "Ping""#, r#""method_names": ["Ping"]"#),
        (r#""method_names": ['Ping']"#, r#""method_names": ["Ping"]"#),
        (r#""method_names": [“Ping”]"#, r#""method_names": ["Ping"]"#),
        (r#""method_names": ["Ping" "GetBoat"]"#, r#""method_names": ["Ping", "GetBoat"]"#),
        (r#""method_names": ["Ping", "Ping"]"#, r#""method_names": ["Ping"]"#),
        (r#""method_names": ["WatchBoat", "Ping"]"#, r#""method_names": ["Ping"]"#),
        (r#""methodname": ["Ping"]"#, r#""method_names": ["Ping"]"#),
        (
            r#""method_names": ["Ping"], "discovered_method_names": ["GetBoat"]"#,
            r#""method_names": ["Ping", "GetBoat"], "discovered_method_names": ["GetBoat"]"#,
        ),
    ] {
        let fixture = Fixture::new(&entry(wrong));
        let finding = fixture.findings().into_iter().find(|finding| !finding.fixes.is_empty()).unwrap();
        assert_eq!(fixture.after(&finding.fixes[0].edits), entry(right));
    }
    fixes(r#"{"engine_service": "harbour"}"#, r#"{"engine_service": "harbor"}"#);
    fixes(
        r#"{"engine_service": "harbor", "tool_sets": [{"service_full_name": "Types"}]}"#,
        r#"{"engine_service": "harbor", "tool_sets": [{"service_full_name": "harbor.v1.Types"}]}"#,
    );
}

#[test]
fn no_fix_empties_a_method_list_since_that_means_every_method() {
    assert!(Fixture::new(r#"HARBOR "method_names": ["WatchBoat"]}]}"#).findings()[0].fixes.is_empty());
}

#[test]
fn masks() {
    let masked = |mask: &str| {
        format!(r#"HARBOR "method_names": ["CreateBoat"], "schema_configuration": {{"field_mask": {mask}}}}}]}}"#)
    };
    marks(&masked(r#""parent,boat.displayName,boat.skiper""#), &["field-mask: skiper"]);
    fixes(&masked(r#""parent, boat.display_name""#), &masked(r#""parent,boat.displayName""#));
    fixes(&masked(r#"{"paths": ["parent", "boat"]}"#), &masked(r#""parent,boat""#));
    says(&masked(r#""boat.skipper.age""#), "requires `parent`, `boat.display_name` and `boat.skipper.given_name`");
}

#[test]
fn a_depth_can_hide_a_required_field() {
    marks(
        r#"HARBOR "method_names": ["CreateBoat"], "schema_configuration": {"with_max_depth": 1}}]}"#,
        &["required-field-hidden: CreateBoat"],
    );
    marks(r#"HARBOR "method_names": ["CreateBoat"], "schema_configuration": {"with_max_depth": 2}}]}"#, &[]);
}

#[test]
fn hidden_fields_can_be_shown() {
    let configured = |settings: &str| {
        format!(r#"HARBOR "method_names": ["CreateBoat"], "schema_configuration": {{{settings}}}}}]}}"#)
    };
    fixes(&configured(r#""with_max_depth": 1"#), &configured(r#""with_max_depth": 2"#));
    fixes(
        &configured(r#""field_mask": "boat.hullId""#),
        &configured(r#""field_mask": "boat.hullId,parent,boat.displayName""#),
    );
}

#[test]
fn too_large_offers_the_greatest_depth_that_fits() {
    let nested = |depth: u32| {
        format!(r#"TYPES "method_names": ["Nested"], "schema_configuration": {{"with_max_depth": {depth}}}}}]}}"#)
    };
    let greatest = (1..=10).rfind(|depth| Fixture::new(&nested(*depth)).marks().is_empty()).unwrap();
    assert!(greatest < 10);
    fixes(&nested(10), &nested(greatest));
    marks(&format!("{}\n//- toolset.toml\ntoken_budget = 1_000_000", nested(10)), &[]);
    marks(&format!("{}\n//- toolset.toml\n[levels]\nschema-too-large = 'off'", nested(10)), &[]);
}

#[test]
fn one_service_twice_clashes() {
    marks(
        r#"HARBOR "method_names": ["Ping"]}, {"service_full_name": "harbor.v1.Harbor", "method_names": ["GetBoat"]}]}"#,
        &["tool-name: harbor.v1.Harbor"],
    );
}

#[test]
fn a_file_that_no_selector_names_is_misplaced() {
    says("//- t.toolset\n{\"engine_service\": \"harbor\"}", "directly in a `.sgpt` folder");
    says("//- gen/.sgpt/t.toolset\n{\"engine_service\": \"harbor\"}\n//- .gitignore\ngen", "ignored");
}

#[test]
fn refactorings() {
    let refactor = |text: &str, title| Fixture::new(text).refactor(title);
    let listed = r#"HARBOR "method_names": ["Get$0Boat"], "schema_configuration": {"with_max_depth": 2}}]}"#;
    assert_eq!(
        refactor(listed, "Add all read-only"),
        r#"HARBOR "method_names": ["GetBoat", "ListBoats"], "schema_configuration": {"with_max_depth": 2}}]}"#
    );
    assert_eq!(
        refactor(listed, "Add method Ping"),
        r#"HARBOR "method_names": ["GetBoat", "Ping"], "schema_configuration": {"with_max_depth": 2}}]}"#
    );
    crate::support::assert_has(&refactor(listed, "Pre-discover"), r#", "discovered_method_names": ["GetBoat"]}]}"#);
    crate::support::assert_has(
        &refactor(listed, "Give GetBoat"),
        r#""method_name_to_schema_configuration": { "GetBoat": { "with_max_depth": 2 } }"#,
    );
    assert_eq!(
        refactor("HARBOR \"method_names\": [\n  \"Ping\"$0\n]}]}", "Add method GetBoat"),
        "HARBOR \"method_names\": [\n  \"Ping\",\n  \"GetBoat\"\n]}]}"
    );
}

#[test]
fn layout_keeps_the_authors_choice_of_lines() {
    assert_eq!(
        layout("{\"a\":[1,2.0],\"b\":[\n\"x\"],\"c\":{\"d\":1e0}}").unwrap(),
        "{\n  \"a\": [1, 2.0],\n  \"b\": [\n    \"x\"\n  ],\n  \"c\": { \"d\": 1e0 }\n}\n"
    );
    assert_eq!(layout("{\r\n\"a\":{}}").unwrap(), "{\r\n  \"a\": {}\r\n}\r\n");
    assert!(layout("{\"a\": 1,}").is_err());
}
