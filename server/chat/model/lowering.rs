//! One neutral schema, lowered to what each provider takes. The parser accepts every lowered form.

use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct Dialect {
    /// Keywords that it refuses.
    pub drops: &'static [&'static str],
    /// It refuses a schema without a type, and an object without properties.
    pub needs_shapes: bool,
}

pub fn lower(mut root: Value, dialect: Dialect) -> Value {
    if root.get("properties").is_none() {
        root["properties"] = json!({});
    }
    lower_children(&mut root, dialect);
    root
}

fn lower_children(schema: &mut Value, dialect: Dialect) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, _| !dialect.drops.contains(&keyword.as_str()));
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => {
                properties.values_mut().for_each(|property| lower_nested(property, dialect))
            }
            ("items" | "additionalProperties", nested) => lower_nested(nested, dialect),
            _ => {}
        }
    }
}

fn lower_nested(schema: &mut Value, dialect: Dialect) {
    let is_shapeless =
        schema["type"] == "object" && schema["properties"].as_object().is_none_or(|properties| properties.is_empty());
    if dialect.needs_shapes && is_shapeless {
        // A string that holds JSON is unwrapped wherever a message or a map is due.
        let values =
            schema.get("additionalProperties").map(|values| format!(" Each value: {values}")).unwrap_or_default();
        let description = format!(
            "{} A JSON object, written as a string.{values}",
            schema["description"].as_str().unwrap_or_default()
        );
        *schema = json!({ "type": "string", "description": description.trim_start() });
    } else if dialect.needs_shapes && schema.is_object() && schema.get("type").is_none() {
        schema["type"] = "string".into();
    }
    lower_children(schema, dialect);
}
