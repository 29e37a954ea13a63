//! Scalars and enums as JSON Schema keywords, narrowed by their `buf.validate` rules.

use super::fragment::Fragment;
use crate::tools::descriptors::{Enum, Scalar};
use crate::tools::wire::toolset::options::FieldRules;
use serde_json::Value;

/// Writes the keywords, and returns what the description should add to them.
pub fn scalar(out: &mut Fragment, scalar: Scalar, rules: Option<&FieldRules>) -> Vec<String> {
    let bounds = rules.map(bounds).unwrap_or_default();
    match scalar {
        Scalar::Bool => out.member("type", "boolean"),
        Scalar::String => return string(out, rules),
        Scalar::Bytes => {
            out.member("type", "string");
            return vec!["Base64.".into()];
        }
        // As a number, it would be rounded by whatever reads JSON numbers as doubles.
        Scalar::Int64 | Scalar::Sint64 | Scalar::Sfixed64 | Scalar::Uint64 | Scalar::Fixed64 => {
            out.member("type", "string");
            out.member(
                "pattern",
                if matches!(scalar, Scalar::Uint64 | Scalar::Fixed64) { r"^\d+$" } else { r"^-?\d+$" },
            );
            return bounds.iter().map(|(_, words, bound)| format!("{words} {bound}.")).collect();
        }
        _ => {
            out.member("type", if matches!(scalar, Scalar::Float | Scalar::Double) { "number" } else { "integer" });
            bounds.into_iter().for_each(|(keyword, _, bound)| out.member(keyword, bound));
        }
    }
    Vec::new()
}

fn bounds(rules: &FieldRules) -> Vec<(&'static str, &'static str, Value)> {
    macro_rules! read {
        ($rules:expr, $convert:expr) => {
            $rules.map(|rules| [rules.gte, rules.gt, rules.lte, rules.lt].map(|bound| bound.map($convert)))
        };
    }
    let values = read!(rules.int32.or(rules.int64), Value::from)
        .or(read!(rules.uint32.or(rules.uint64), Value::from))
        .or(read!(rules.double, Value::from))
        .or(read!(rules.float, crate::tools::message::shortest_float))
        .unwrap_or_default();
    let number = |pair: &[Option<Value>]| pair.iter().flatten().find_map(Value::as_f64);
    // A lower bound above the upper one means "outside this range", which these keywords cannot say.
    if number(&values[..2]).zip(number(&values[2..])).is_some_and(|(lower, upper)| lower > upper) {
        return Vec::new();
    }
    let names =
        [("minimum", "At least"), ("exclusiveMinimum", "Above"), ("maximum", "At most"), ("exclusiveMaximum", "Below")];
    names
        .into_iter()
        .zip(values)
        .filter_map(|((keyword, words), bound)| Some((keyword, words, bound.filter(Value::is_number)?)))
        .collect()
}

fn string(out: &mut Fragment, rules: Option<&FieldRules>) -> Vec<String> {
    out.member("type", "string");
    let Some(rules) = rules.and_then(|rules| rules.string.as_ref()) else { return Vec::new() };
    if !rules.r#in.is_empty() {
        out.member("enum", &rules.r#in[..]);
    }
    if let Some((_, format)) =
        [(rules.uuid(), "uuid"), (rules.email(), "email"), (rules.uri(), "uri")].into_iter().find(|format| format.0)
    {
        out.member("format", format);
    }
    let mut restated = counts(out, ("minLength", rules.min_len), ("maxLength", rules.max_len), "characters");
    if let Some(pattern) = &rules.pattern {
        out.member("pattern", pattern.as_str());
        restated.push(format!("Matches {pattern}"));
    }
    restated
}

/// Limits are restated in words, since providers drop the keywords.
pub fn counts(out: &mut Fragment, least: (&str, Option<u64>), most: (&str, Option<u64>), unit: &str) -> Vec<String> {
    let restate = |((keyword, count), words): ((&str, Option<u64>), &str)| {
        out.member(keyword, count?);
        Some(format!("{words} {} {unit}.", count?))
    };
    [(least, "At least"), (most, "At most")].into_iter().filter_map(restate).collect()
}

pub fn enumeration(out: &mut Fragment, values: &Enum, rules: Option<&FieldRules>) {
    let rules = rules.and_then(|rules| rules.r#enum.as_ref());
    let is_allowed = |number: &i32| {
        rules.is_none_or(|rules| {
            (rules.r#in.is_empty() || rules.r#in.contains(number)) && !rules.not_in.contains(number)
        })
    };
    out.member("type", "string");
    out.member(
        "enum",
        values.values.iter().filter(|(_, number)| is_allowed(number)).map(|(name, _)| name.as_str()).collect::<Value>(),
    );
}
