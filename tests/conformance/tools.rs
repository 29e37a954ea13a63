use super::{cases, text};
use crate::support::{Engine, Home, list};
use serde_json::{Value, json};
use toolset::syntax::wording::camel_case;

#[test]
fn tools() {
    let engine = Engine::harbor();
    let home = Home::with_client(&engine.url());
    for case in cases("tools") {
        home.write(".sgpt/t.toolset", json!({ "engine_service": "harbor", "tool_sets": [case["entry"]] }).to_string());
        let (output, name) = (home.run(&["tools", "t", "--format", "json"]), text(&case, "name"));
        if case["sgpt"].is_string() {
            assert_eq!((output.code, output.out.as_str()), (1, ""), "{name}");
            continue;
        }
        let (ours, mut recorded) = (output.exits(0).json(), list(&case["sgpt"]["tools"]).to_vec());
        let mut seen = std::collections::HashSet::new();
        recorded.retain(|tool| seen.insert(tool["name"].clone()));
        // A discovery tool with nothing behind it is not offered.
        if recorded.iter().any(|tool| tool["annotations"]["discoverable-tool"] == "true") {
            recorded.insert(0, case["sgpt"]["discovery_tool"].clone());
        }
        assert_eq!(crate::support::strings(&ours, "name"), crate::support::strings(&json!(recorded), "name"), "{name}");
        for (ours, theirs) in list(&ours).iter().zip(&recorded) {
            let path = format!("{name}: {}", ours["name"]);
            assert_ne!(ours["description"], "", "{path}");
            assert_eq!(ours["read_only"], theirs["annotations"]["no-side-effect"] == "true", "{path}");
            assert_eq!(ours["discoverable"], theirs["annotations"]["discoverable-tool"] == "true", "{path}");
            keeps_comments(&ours["description"], &theirs["description"], &path);
            compare(&ours["input_schema"], &theirs["json_schema"], &path);
            let response = ours["input_schema"]["description"]
                .as_str()
                .and_then(|text| serde_json::from_str::<Value>(text.lines().last()?).ok());
            let wanted = theirs["json_schema"].get("response_schema").or(theirs.get("response_schema"));
            assert_eq!(response.is_some(), wanted.is_some(), "{path}");
            response.zip(wanted).inspect(|(ours, theirs)| compare(ours, theirs, &format!("{path} response")));
        }
    }
}

fn keeps_comments(ours: &Value, theirs: &Value, path: &str) {
    for piece in theirs.as_str().unwrap_or_default().split('…').map(str::trim) {
        assert!(ours.as_str().unwrap_or_default().contains(piece), "{path}: {ours} lacks {piece:?}");
    }
}

/// Equal, but for the differences that `docs/sgpt.md` lists.
fn compare(ours: &Value, theirs: &Value, path: &str) {
    let field = path.rsplit('.').find(|step| !["items", "additionalProperties"].contains(step)).unwrap();
    let is_64_bit = ["big", "huge", "fixed", "by_flag", "positive", "nights_aboard"].contains(&field)
        && theirs["type"] == "integer";
    let wanted_type = if is_64_bit {
        json!("string")
    } else if path.ends_with("Special\".value") {
        Value::Null
    } else {
        theirs["type"].clone()
    };
    assert_eq!(ours["type"], wanted_type, "{path}");
    keeps_comments(&ours["description"], &theirs["description"], path);
    let mut wanted = theirs.clone();
    wanted.get_mut("enum").and_then(Value::as_array_mut).into_iter().for_each(|names| {
        *names = names.iter().fold(Vec::new(), |mut kept, name| {
            kept.extend((!kept.contains(name)).then(|| name.clone()));
            kept
        })
    });
    let keywords = [
        "required",
        "enum",
        "min_items",
        "max_items",
        "min_length",
        "max_length",
        "format",
        "minimum",
        "maximum",
        "exclusive_minimum",
        "exclusive_maximum",
    ];
    for keyword in keywords.into_iter().chain((!is_64_bit).then_some("pattern")) {
        assert_eq!(
            crate::support::protos::with_doubles(&ours[camel_case(keyword)]),
            crate::support::protos::with_doubles(&wanted[keyword]),
            "{path}: {keyword}"
        );
    }
    if path.starts_with("mask through a map key") && field == "watches" {
        return assert_eq!(ours["properties"]["dog"]["properties"], json!({ "age": { "type": "integer" } }));
    }
    let names = |schema: &Value| {
        schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.clone())
            .collect::<std::collections::BTreeSet<_>>()
    };
    let mut our_names = names(ours);
    if path.contains(" response") && our_names.contains("hull_id") {
        assert!(our_names.remove("create_time"), "{path}: a response shows its output-only fields");
    }
    assert_eq!(our_names, names(theirs), "{path}");
    our_names
        .iter()
        .for_each(|name| compare(&ours["properties"][name], &theirs["properties"][name], &format!("{path}.{name}")));
    for (keyword, nested) in ["items", "additional_properties"]
        .into_iter()
        .filter_map(|keyword| Some((camel_case(keyword), theirs.get(keyword)?)))
    {
        compare(&ours[&keyword], nested, &format!("{path}.{keyword}"));
    }
}
