use super::{cases, text};
use crate::support::list;
use crate::support::protos::{self, with_doubles};
use base64::Engine;
use prost_reflect::{DescriptorPool, Kind, MessageDescriptor};
use serde_json::Value;

/// The recorded JSON, without the fields that `schemas/proto` leaves out.
fn declared(json: &Value, message: &MessageDescriptor) -> Value {
    let member = |(key, value): (&String, &Value)| {
        let field = message.get_field_by_name(key)?;
        let kind =
            if field.is_map() { field.kind().as_message()?.map_entry_value_field().kind() } else { field.kind() };
        let nested = |value: &Value| match &kind {
            Kind::Message(message) if !message.full_name().starts_with("google.protobuf") => declared(value, message),
            _ => value.clone(),
        };
        Some((
            key.clone(),
            match value {
                Value::Object(entries) if field.is_map() => {
                    entries.iter().map(|(key, value)| (key, nested(value))).collect()
                }
                Value::Array(items) if field.is_list() => items.iter().map(nested).collect(),
                _ => nested(value),
            },
        ))
    };
    json.as_object().unwrap().iter().filter_map(member).collect()
}

#[test]
fn our_declarations_read_the_recorded_bytes() {
    let pool =
        DescriptorPool::decode(protos::compile(&[("malonaz/ai_engine.proto", ""), ("malonaz/ai_service.proto", "")]))
            .unwrap();
    let mut undeclared = Vec::new();
    for case in cases("wire") {
        let (service, name) = text(&case, "rpc")[1..].split_once('/').unwrap();
        let Some(method) = pool.get_service_by_name(service).unwrap().methods().find(|method| method.name() == name)
        else {
            undeclared.push(name.to_owned());
            continue;
        };
        for (message, descriptor) in list(&case["receive"])
            .iter()
            .map(|message| (message, method.output()))
            .chain([(&case["send"], method.input())])
        {
            let bytes = base64::engine::general_purpose::STANDARD.decode(text(message, "bytes")).unwrap();
            let wanted = declared(&message["json"], &descriptor);
            assert_eq!(with_doubles(&protos::decode(descriptor, &bytes)), with_doubles(&wanted), "{}", case["name"]);
        }
    }
    assert_eq!(undeclared, ["ListModels", "DeleteChat"], "only methods that a chat never calls");
}
