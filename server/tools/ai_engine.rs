//! Converts to and from the messages of SGPT's `AiEngine`.

use super::selection::Selection;
use super::wire::malonaz::ai::ai_engine::v1::{CreateServiceToolSetRequest, SchemaConfiguration};
use super::wire::malonaz::ai::v1 as ai;
use super::wire::malonaz::json::v1::Schema;
use super::{Tool, descriptors::Method};
use crate::syntax::toolset::SchemaOptions;
use serde_json::{Map, Value, json};

pub const SERVICE: &str = "malonaz.ai.ai_engine.v1.AiEngine";
pub const METHOD: &str = "CreateServiceToolSet";
pub const ANNOTATION: &str = "ai-engine.malonaz.com/";

/// Asks for `methods` of a selection.
pub fn request(selection: &Selection, methods: &[&Method]) -> CreateServiceToolSetRequest {
    let mut request = CreateServiceToolSetRequest {
        service_full_name: selection.api.service.full_name.to_string(),
        method_names: methods.iter().map(|method| method.name.clone()).collect(),
        discovered_method_names: methods
            .iter()
            .filter(|method| !selection.is_discoverable(method))
            .map(|method| method.name.clone())
            .collect(),
        ..Default::default()
    };
    for (index, (configuration, users)) in selection.configurations().into_iter().enumerate() {
        let options = wire_options(&configuration.deriver.options);
        match index {
            0 => request.schema_configuration = configuration.node.map(|_| options),
            _ => request
                .method_name_to_schema_configuration
                .extend(users.iter().map(|method| (method.name.clone(), options.clone()))),
        }
    }
    request
}

fn wire_options(options: &SchemaOptions) -> SchemaConfiguration {
    SchemaConfiguration {
        field_mask: (!options.mask.is_all()).then(|| prost_types::FieldMask { paths: options.mask.paths() }),
        with_max_depth: options.depth.into(),
        with_response_read_mask: options.read_mask,
        with_response_schema_max_depth: options.response_depth.into(),
        with_title: options.title.clone(),
    }
}

/// The engine's tool for a method, by its full name.
pub fn find(set: &ai::ToolSet, full_name: &str) -> Option<Tool> {
    let key = format!("{ANNOTATION}grpc-method");
    let tool = set.tools.iter().find(|tool| tool.annotations.get(&key).is_some_and(|method| method == full_name))?;
    let mut schema = tool.json_schema.as_ref().map_or_else(|| json!({}), schema_from_wire);
    schema["type"] = "object".into();
    Some(Tool { name: tool.name.clone(), description: tool.description.clone(), schema: schema.to_string() })
}

pub fn tool_to_wire(tool: &Tool) -> ai::Tool {
    ai::Tool {
        name: tool.name.clone(),
        description: tool.description.clone(),
        json_schema: Some(schema_to_wire(&tool.schema_json())),
        ..Default::default()
    }
}

fn schema_from_wire(schema: &Schema) -> Value {
    let number =
        |bound: f64| if bound.fract() == 0.0 && bound.abs() < 1e15 { json!(bound as i64) } else { json!(bound) };
    let properties: Map<_, _> =
        schema.properties.iter().map(|(name, schema)| (name.clone(), schema_from_wire(schema))).collect();
    let mut value = json!({
        "type": schema.r#type, "description": schema.description, "properties": properties, "required": schema.required,
        "additionalProperties": schema.additional_properties.as_deref().map(schema_from_wire),
        "items": schema.items.as_deref().map(schema_from_wire), "minItems": schema.min_items, "maxItems": schema.max_items,
        "enum": schema.r#enum, "minLength": schema.min_length, "maxLength": schema.max_length, "pattern": schema.pattern, "format": schema.format,
        "minimum": number(schema.minimum), "maximum": number(schema.maximum),
        "exclusiveMinimum": number(schema.exclusive_minimum), "exclusiveMaximum": number(schema.exclusive_maximum),
    });
    let unset = [json!(null), json!(""), json!(0), json!([]), json!({})];
    value.as_object_mut().into_iter().for_each(|keywords| keywords.retain(|_, value| !unset.contains(value)));
    if schema.r#type == "array" && schema.items.is_none() {
        value["items"] = json!({});
    }
    value
}

fn schema_to_wire(schema: &Value) -> Schema {
    let text = |key| schema[key].as_str().unwrap_or_default().to_owned();
    let texts =
        |key| schema[key].as_array().into_iter().flatten().filter_map(|item| Some(item.as_str()?.to_owned())).collect();
    let number = |key| schema[key].as_f64().unwrap_or_default();
    let nested = |key| {
        schema[key].as_object().filter(|keywords| !keywords.is_empty()).map(|_| Box::new(schema_to_wire(&schema[key])))
    };
    Schema {
        // The service refuses a schema without a type.
        r#type: schema["type"].as_str().unwrap_or("object").into(),
        description: text("description"),
        properties: schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, schema)| (name.clone(), schema_to_wire(schema)))
            .collect(),
        required: texts("required"),
        additional_properties: nested("additionalProperties"),
        items: nested("items"),
        min_items: number("minItems") as i32,
        max_items: number("maxItems") as i32,
        r#enum: texts("enum"),
        min_length: number("minLength") as i32,
        max_length: number("maxLength") as i32,
        pattern: text("pattern"),
        format: text("format"),
        minimum: number("minimum"),
        maximum: number("maximum"),
        exclusive_minimum: number("exclusiveMinimum"),
        exclusive_maximum: number("exclusiveMaximum"),
    }
}
