//! The table as JSON Schema, for the files in `schemas/`.

use super::{MAX_SCHEMA_DEPTH, Message, Type};
use crate::syntax::wording::camel_case;
use serde_json::{Map, Value, json};

pub fn json_schema(title: &str, format: &Type) -> Value {
    let mut definitions = Map::new();
    let mut root = json!({ "$schema": "https://json-schema.org/draft/2020-12/schema", "title": title });
    root["$ref"] = schema(format, &mut definitions)["$ref"].take();
    root["$defs"] = definitions.into();
    root
}

fn schema(kind: &Type, definitions: &mut Map<String, Value>) -> Value {
    match kind {
        Type::String(_) => json!({ "type": "string" }),
        Type::Bool => json!({ "type": "boolean" }),
        Type::Integer => integer(i32::MIN, i32::MAX, r"^-?(0|[1-9]\d*)(\.0+)?$"),
        Type::Depth => integer(0, MAX_SCHEMA_DEPTH.into(), r"^(\d|10|1e1)(\.0+)?$"),
        Type::Mask => {
            json!({ "type": "string", "pattern": r"^\s*([A-Za-z][A-Za-z0-9]*([.,][A-Za-z][A-Za-z0-9]*)*)?\s*$" })
        }
        Type::Enum(names) => json!({ "anyOf": [{ "enum": names }, { "type": "integer" }] }),
        Type::Choice(names) => json!({ "enum": names }),
        Type::List(inner) => json!({ "type": "array", "items": schema(inner, definitions) }),
        Type::Map(_, inner) => json!({ "type": "object", "additionalProperties": schema(inner, definitions) }),
        Type::Message(message) => {
            let words = message
                .name
                .split(|c: char| !c.is_alphabetic())
                .filter(|word| !matches!(*word, "" | "a" | "an" | "the"));
            let name = words.collect::<Vec<_>>().join("_");
            let definition = object(message, definitions);
            definitions.insert(name.clone(), definition);
            json!({ "$ref": format!("#/$defs/{name}") })
        }
    }
}

fn integer(minimum: i32, maximum: i32, quoted: &str) -> Value {
    json!({ "anyOf": [{ "type": "integer", "minimum": minimum, "maximum": maximum }, { "type": "string", "pattern": quoted }] })
}

fn object(message: &Message, definitions: &mut Map<String, Value>) -> Value {
    let (mut properties, mut rules) = (Map::new(), Vec::new());
    for field in message.fields {
        let mut property = schema(&field.kind, definitions);
        match property["type"].clone() {
            _ if field.required => property["not"] = json!({ "const": "" }),
            Value::String(name) => property["type"] = json!([name, "null"]),
            _ => property = json!({ "anyOf": [property, { "type": "null" }] }),
        }
        property["description"] = field.doc.into();
        let mut spellings = vec![field.name.to_owned(), camel_case(field.name)];
        spellings.dedup();
        if field.required {
            rules.push(
                json!({ "oneOf": spellings.iter().map(|name| json!({ "required": [name] })).collect::<Value>() }),
            );
        } else if spellings.len() > 1 {
            rules.push(json!({ "not": { "required": spellings } }));
        }
        properties.extend(spellings.into_iter().map(|name| (name, property.clone())));
    }
    json!({ "type": "object", "properties": properties, "additionalProperties": false, "allOf": rules })
}
