//! Seeded property tests.

use crate::invariants::{self, HARBOR};
use crate::support::protos;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};
use toolset::syntax::position::Unit;
use toolset::syntax::toolset::SchemaOptions;
use toolset::tools::Api;
use toolset::tools::message::{Numbers, Request};
use toolset::tools::schema::Deriver;

#[track_caller]
fn holds<S: Strategy>(cases: u32, inputs: S, check: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let outcome =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha)).run(&inputs, |input| {
            check(input);
            Ok(())
        });
    outcome.unwrap_or_else(|failure| panic!("{}", failure.to_string().replace('\n', " ")));
}

/// Texts made of the pieces between the bars.
fn soup(pieces: &'static str, most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces.split('|').collect::<Vec<_>>()), 0..most).prop_map(|pieces| pieces.concat())
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        (-1e9..1e9f64).prop_map(Value::from),
        any::<String>().prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 12, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::btree_map("[a-z]{1,3}", inner, 0..4).prop_map(|map| json!(map))
        ]
    })
}

#[test]
fn json_agrees_with_serde() {
    let pieces = "{|}|[|]|,|:|\"|\"a\"|\"tool_sets\"|\"method_names\":|1|-|0|e|.5|true|null| |\n|\r|\\|\\u00e9|\\ud83d|\\ude00|é|😀|//|/*|'|“|\u{feff}|\t|(|)|local |;|=";
    holds(3000, soup(pieces, 14), |text| invariants::json(&text));
    holds(300, (any_json(), any::<bool>()), |(value, is_spread)| {
        invariants::json(&if is_spread { format!("{value:#}") } else { value.to_string() })
    });
}

#[test]
fn directives_agree_with_sgpts_grammar() {
    holds(
        3000,
        soup("@tool(|@model(|@alias(\"a\")\n|@x(|@Tool|\"|\"a\"|\")|)|(|,| |\n|\n|\r|'|é|\u{a0}|\u{feff}", 10),
        |text| invariants::directives(&text),
    );
}

#[test]
fn selectors_and_addresses_round_trip() {
    holds(2000, soup("@|//|/|:|a|b|..|.|é|http://|[::1]|80", 7), |text| invariants::selectors(&text));
}

#[test]
fn no_text_breaks_the_timeline() {
    let pieces = "\n|\n|\n\n|## You|## Assistant|### a · b|#### Result|> **Note:**|> |- |```|~~~|`|``|    |<a>|<!--|![a](b)|![a]|\\|\r|a| |é|[a]: b|@tool(\"x\")|$|=|\t";
    holds(1500, soup(pieces, 12), |text| invariants::timeline(&text));
}

#[test]
fn a_buffer_that_lags_ends_like_one_that_keeps_up() {
    let pieces = "\n|\r\n| |a|b|\n## You\n|\n## Assistant\n|\n### S/M · c · waiting for review\n|\n> **Used:** m, which reported no token counts\n|```|<a>|\\";
    holds(400, (soup(pieces, 11), any::<u64>()), |(text, schedule)| invariants::lagging_buffer(&text, schedule));
}

#[test]
fn read_masks_round_trip() {
    holds(2000, soup("name|crew|watches|labels|age|givenName|skipper|.|.|,| |*|é", 7), |text| {
        invariants::read_masks(&text)
    });
}

#[test]
fn positions_round_trip() {
    holds(300, soup("a|é|😀|\n|\r\n|\r|\u{2028}|\u{c}", 10), |text| {
        let rope = ropey::Rope::from_str(&text);
        let offsets = (0..=text.len())
            .filter(|at| text.is_char_boundary(*at) && !(text[..*at].ends_with('\r') && text[*at..].starts_with('\n')));
        offsets.for_each(|at| {
            [Unit::Utf8, Unit::Utf16, Unit::Character]
                .iter()
                .for_each(|unit| assert_eq!(unit.offset(&rope, unit.position(&rope, at)), at))
        });
    });
}

#[test]
fn damaged_descriptors_are_read_or_refused() {
    let file = <toolset::tools::wire::toolset::descriptor::File as prost::Message>::decode(
        HARBOR.files().last().unwrap().bytes.clone(),
    )
    .unwrap();
    let whole = prost::Message::encode_to_vec(&toolset::tools::wire::toolset::descriptor::File {
        source_code_info: None,
        ..file
    });
    holds(300, prop::collection::vec((0..whole.len(), any::<u8>()), 0..3), |damage| {
        let mut bytes = whole.clone();
        damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        invariants::descriptors(&bytes);
    });
}

/// Values that a schema allows. What only its description says is read from there, as a model would.
fn instance(schema: &Value) -> BoxedStrategy<Value> {
    let text = |pattern: &'static str| pattern.prop_map(Value::from).boxed();
    let description = schema["description"].as_str().unwrap_or_default();
    let forms = [
        ("START/END", "2020-01-0[1-9]T00:00:00Z/(2021-01-01T00:00:00Z)?"),
        ("RFC 3339", "20[0-9]{2}-0[1-9]-1[0-9]T1[0-9]:00:59(\\.[0-9]{1,9})?(Z|\\+02:30)"),
        ("A duration", "-?([0-9]{1,3}h)?[0-9]{1,2}(\\.[0-9]{1,3})?(s|ms)"),
        ("field paths", "[a-z]{1,3}(_[a-z]{2})?(,[a-z]\\.[a-z])?"),
        ("YYYY", "20[0-9]{2}-0[1-9]-1[0-9]"),
        ("HH:MM", "1[0-9]:[0-5][0-9]:[0-5][0-9]"),
        ("currency", "EUR -?[0-9]{1,9}(\\.[0-9]{1,9})?"),
        ("Base64", "([A-Za-z0-9+/]{4}){0,3}"),
    ];
    match (schema["type"].as_str(), schema["enum"].as_array()) {
        (_, Some(names)) => select(names.clone()).boxed(),
        (None, _) => any_json().boxed(),
        (Some("boolean"), _) => any::<bool>().prop_map(Value::from).boxed(),
        (Some("integer"), _) => (0..i32::MAX).prop_map(Value::from).boxed(),
        (Some("number"), _) => (-1e30..1e30f64).prop_map(Value::from).boxed(),
        (Some("string"), _) if schema["pattern"] == r"^-?\d+$" => {
            any::<i64>().prop_map(|number| number.to_string().into()).boxed()
        }
        (Some("string"), _) if schema["pattern"] == r"^\d+$" => {
            any::<u64>().prop_map(|number| number.to_string().into()).boxed()
        }
        (Some("string"), _) => {
            text(forms.iter().find(|(sign, _)| description.contains(sign)).map_or("\\PC{0,6}", |form| form.1))
        }
        (Some("array"), _) => prop::collection::vec(instance(&schema["items"]), 0..3).prop_map(Value::from).boxed(),
        _ if description.contains("@type") => {
            Just(json!({ "@type": "type.googleapis.com/harbor.v1.Sailor", "age": 3 })).boxed()
        }
        _ if schema["additionalProperties"].is_object() => {
            let keys = [("true or false", "true|false"), ("integers", "-?[1-9][0-9]{0,5}")]
                .into_iter()
                .find(|(sign, _)| description.contains(sign))
                .map_or("\\PC{0,4}", |keys| keys.1);
            prop::collection::btree_map(keys, instance(&schema["additionalProperties"]), 0..3)
                .prop_map(|map| json!(map))
                .boxed()
        }
        _ => {
            // Every member of a oneof but the first is left out.
            let rivals: Vec<_> = description
                .split("one of: ")
                .skip(1)
                .flat_map(|rest| rest.split('.').next().unwrap().split(", ").skip(1))
                .collect();
            let properties = schema["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(name, _)| !rivals.contains(&name.as_str()));
            let members: Vec<_> =
                properties.map(|(name, schema)| prop::option::of((Just(name.clone()), instance(schema)))).collect();
            members.prop_map(|members| members.into_iter().flatten().collect()).boxed()
        }
    }
}

#[test]
fn arguments_from_a_derived_schema_parse_and_survive_the_round_trip() {
    for api in HARBOR.services().map(|service| Api::find(&HARBOR, &service.full_name).unwrap()) {
        let deriver = Deriver::new(&api, SchemaOptions { depth: 3, ..SchemaOptions::default() });
        for method in &api.service.methods {
            let schema = deriver.tool(method).unwrap().schema_json();
            jsonschema::draft202012::meta::validate(&schema).unwrap();
            holds(60, instance(&schema), |arguments| {
                let request =
                    Request::parse(&HARBOR, method, &deriver.options, &arguments.to_string(), Numbers::AsWritten)
                        .unwrap();
                let theirs = protos::decode(protos::descriptor(method.input.as_str()), &request.bytes);
                let as_floats = |mut json: Value| {
                    json.get_mut("ratio").into_iter().for_each(|ratio| *ratio = json!(ratio.as_f64().unwrap() as f32));
                    protos::with_doubles(&json)
                };
                assert_eq!(as_floats(request.json), as_floats(theirs));
                invariants::arguments(&arguments.to_string());
            });
        }
    }
}

#[test]
fn a_cost_is_the_size_of_the_schema_that_was_never_built() {
    let (api, tokenizer) = (Api::find(&HARBOR, "harbor.v1.Types").unwrap(), tiktoken_rs::o200k_base().unwrap());
    for (method, depth) in api.service.methods.iter().flat_map(|method| [1, 3, 7].map(|depth| (method, depth))) {
        let deriver = Deriver::new(
            &api,
            SchemaOptions { depth, response_depth: depth - 1, read_mask: true, ..SchemaOptions::default() },
        );
        let (tool, cost) = (deriver.tool(method).unwrap(), deriver.measure(method).cost);
        let text = json!({ "name": tool.name, "description": tool.description, "input_schema": tool.schema_json() })
            .to_string();
        assert_eq!((cost, cost.bytes), (tool.cost(), text.len() as u64));
        let error = cost.tokens() as f64 / tokenizer.encode_ordinary(&text).len() as f64 - 1.0;
        assert!(error.abs() < 0.15, "{} at depth {depth} is off by {error}", method.name);
    }
}
