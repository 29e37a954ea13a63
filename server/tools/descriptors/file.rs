//! Reads one `FileDescriptorProto`, resolving syntax and edition features into plain facts per field.

use super::notes::{self, Note};
use super::{Element, Enum, Field, Message, Method, Oneof, Presence, Scalar, Service, Shape, TypeName, decode_options};
use crate::tools::wire::toolset::descriptor::features::{Nested, Openness, Presence as Feature, Repeated};
use crate::tools::wire::toolset::descriptor::{self as raw, Features};
use crate::tools::wire::toolset::options::{FileOptions, Resource};
use bytes::Bytes;
use foldhash::HashMap;
use prost::Message as _;
use prost_types::field_descriptor_proto::Label;
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct File {
    pub name: String,
    pub package: String,
    pub imports: Vec<String>,
    /// Nested ones too, each after its parent.
    pub messages: Vec<Arc<Message>>,
    pub enums: Vec<Arc<Enum>>,
    pub services: Vec<Arc<Service>>,
    pub resources: Vec<Resource>,
    /// Exactly as it came.
    pub bytes: Bytes,
    notes: OnceLock<HashMap<String, Note>>,
}

impl File {
    pub fn decode(bytes: Bytes) -> Result<Arc<Self>, prost::DecodeError> {
        let raw = raw::File::decode(bytes.clone())?;
        let options = raw.options.clone().unwrap_or_default();
        let (presence, openness, repeated) = match raw.syntax() {
            "proto3" => (Feature::Implicit, Openness::Open, Repeated::Packed),
            "editions" => (Feature::Explicit, Openness::Open, Repeated::Packed),
            _ => (Feature::Explicit, Openness::Closed, Repeated::Expanded),
        };
        let defaults = Features {
            field_presence: Some(presence.into()),
            enum_type: Some(openness.into()),
            repeated_field_encoding: Some(repeated.into()),
            message_encoding: None,
        };
        let features = inherit(defaults, decode_options::<raw::FileEncoding>(&options).features);
        let package = raw.package.unwrap_or_default();
        let mut file = File {
            name: raw.name.unwrap_or_default(),
            imports: raw.dependency,
            services: raw.service.into_iter().map(|raw| service(raw, &package)).collect(),
            resources: decode_options::<FileOptions>(&options).resource_definition,
            notes: if raw.source_code_info.is_some() { OnceLock::new() } else { HashMap::default().into() },
            bytes,
            ..File::default()
        };
        file.add_types(raw.message_type, raw.enum_type, &package, features);
        Ok(Arc::new(File { package, ..file }))
    }

    /// The files of a `FileDescriptorSet`.
    pub fn decode_set(bytes: Bytes) -> Result<Vec<Arc<Self>>, prost::DecodeError> {
        raw::FileSet::decode(bytes)?.file.into_iter().map(Self::decode).collect()
    }

    /// Comments and places, by full name.
    pub fn notes(&self) -> &HashMap<String, Note> {
        self.notes.get_or_init(|| notes::read(&self.bytes))
    }

    fn add_types(&mut self, messages: Vec<raw::Message>, enums: Vec<raw::Enum>, scope: &str, features: Features) {
        self.enums.extend(enums.into_iter().map(|raw| {
            let full_name = qualify(scope, raw.name());
            let own: raw::EnumEncoding = raw.options.as_ref().map(decode_options).unwrap_or_default();
            let is_closed = inherit(features, own.features).enum_type() == Openness::Closed;
            let values =
                raw.value.into_iter().map(|value| (value.name.unwrap_or_default(), value.number.unwrap_or_default()));
            Arc::new(Enum { full_name, values: values.collect(), is_closed })
        }));
        for raw in messages {
            let full_name = qualify(scope, raw.name());
            let features = inherit(features, encoding(&raw).features);
            let (entries, nested): (Vec<_>, _) =
                raw.nested_type.into_iter().partition(|nested| encoding(nested).map_entry());
            let oneof = |raw: raw::Oneof| Oneof {
                name: raw.name.unwrap_or_default(),
                options: raw.options.unwrap_or_default(),
            };
            let oneofs: Vec<_> = raw.oneof_decl.into_iter().map(oneof).collect();
            let mut fields: Vec<_> =
                raw.field.into_iter().map(|raw| field(raw, &full_name, &entries, features)).collect();
            fields.iter_mut().for_each(|field| field.oneof = field.oneof.filter(|index| *index < oneofs.len()));
            self.messages.push(Arc::new(Message {
                full_name: full_name.clone(),
                fields,
                oneofs,
                options: raw.options.unwrap_or_default(),
            }));
            self.add_types(nested, raw.enum_type, &full_name, features);
        }
    }
}

pub(super) fn qualify(scope: &str, name: &str) -> Arc<str> {
    if scope.is_empty() { name.into() } else { [scope, name].join(".").into() }
}

fn encoding(message: &raw::Message) -> raw::MessageEncoding {
    message.options.as_ref().map(decode_options).unwrap_or_default()
}

fn inherit(outer: Features, own: Option<Features>) -> Features {
    let own = own.unwrap_or_default();
    Features {
        field_presence: own.field_presence.or(outer.field_presence),
        enum_type: own.enum_type.or(outer.enum_type),
        repeated_field_encoding: own.repeated_field_encoding.or(outer.repeated_field_encoding),
        message_encoding: own.message_encoding.or(outer.message_encoding),
    }
}

fn service(raw: raw::Service, package: &str) -> Arc<Service> {
    let full_name = qualify(package, raw.name());
    let type_name =
        |written: Option<String>| TypeName { written: written.unwrap_or_default(), scope: full_name.clone() };
    let method = |(index, raw): (usize, raw::Method)| Method {
        index,
        client_streaming: raw.client_streaming(),
        server_streaming: raw.server_streaming(),
        options: raw.options.as_ref().map(decode_options).unwrap_or_default(),
        name: raw.name.unwrap_or_default(),
        input: type_name(raw.input_type),
        output: type_name(raw.output_type),
    };
    let methods: Vec<_> = raw.method.into_iter().enumerate().map(method).collect();
    let by_name = methods.iter().map(|method| (method.name.clone(), method.index)).collect();
    Arc::new(Service { full_name, methods, by_name })
}

fn element(kind: Option<i32>, type_name: Option<String>, scope: &Arc<str>) -> Element {
    match kind.and_then(|kind| Scalar::try_from(kind).ok()) {
        Some(Scalar::Message | Scalar::Enum | Scalar::Group) | None => {
            Element::Named(TypeName { written: type_name.unwrap_or_default(), scope: scope.clone() })
        }
        Some(scalar) => Element::Scalar(scalar),
    }
}

/// The key and value types, if `field` refers to one of its message's map entries.
fn map_types(field: &raw::Field, scope: &Arc<str>, entries: &[raw::Message]) -> Option<(Scalar, Element)> {
    let entry = entries.iter().find(|entry| entry.name() == super::short_name(field.type_name()))?;
    let part = |number| {
        entry
            .field
            .iter()
            .find(|part| part.number() == number)
            .map(|part| element(part.r#type, part.type_name.clone(), scope))
    };
    match part(1)? {
        Element::Scalar(key) if !matches!(key, Scalar::Float | Scalar::Double | Scalar::Bytes) => Some((key, part(2)?)),
        _ => None,
    }
}

fn field(raw: raw::Field, scope: &Arc<str>, entries: &[raw::Message], features: Features) -> Field {
    let own: raw::FieldEncoding = raw.options.as_ref().map(decode_options).unwrap_or_default();
    let features = inherit(features, own.features);
    let is_repeated = raw.label() == Label::Repeated as i32;
    let map = map_types(&raw, scope, entries).filter(|_| is_repeated);
    let is_delimited =
        raw.r#type() == Scalar::Message as i32 && map.is_none() && features.message_encoding() == Nested::Delimited;
    let presence = match features.field_presence() {
        _ if raw.label() == Label::Required as i32 => Presence::Required,
        _ if raw.oneof_index.is_some() || raw.proto3_optional() => Presence::Explicit,
        Feature::LegacyRequired => Presence::Required,
        Feature::Explicit => Presence::Explicit,
        Feature::Implicit => Presence::Implicit,
    };
    Field {
        number: raw.number() as u32,
        shape: map.as_ref().map_or(if is_repeated { Shape::List } else { Shape::Single }, |(key, _)| Shape::Map(*key)),
        presence,
        oneof: raw.oneof_index.filter(|_| !raw.proto3_optional()).map(|index| index as usize),
        is_packed: own.packed.unwrap_or(features.repeated_field_encoding() == Repeated::Packed),
        is_group: is_delimited || raw.r#type() == Scalar::Group as i32,
        element: map.map_or_else(|| element(raw.r#type, raw.type_name, scope), |(_, value)| value),
        json_name: raw.json_name.unwrap_or_default(),
        name: raw.name.unwrap_or_default(),
        options: raw.options.unwrap_or_default(),
    }
}
