//! Protobuf descriptors in a form that survives what servers really send.
//!
//! Types are linked by name when they are used. So file order, wrong import paths, repeated files and editions
//! do not matter, and a missing type costs only the methods that need it.

mod file;
mod library;
mod notes;
mod path;
mod print;

pub use file::File;
pub use library::{Kind, Library, Symbol};
pub use notes::Note;
pub use path::{PathError, Stop};
pub use print::print;
pub use prost_types::field_descriptor_proto::Type as Scalar;

use super::wire::toolset::options::{FieldOptions, MessageOptions, MethodOptions, OneofOptions};
use bytes::Bytes;
use foldhash::HashMap;
use std::sync::Arc;

pub struct Service {
    pub full_name: Arc<str>,
    pub methods: Vec<Method>,
    by_name: HashMap<String, usize>,
}

pub struct Method {
    pub name: String,
    /// Its place in the service.
    pub index: usize,
    pub input: TypeName,
    pub output: TypeName,
    pub client_streaming: bool,
    pub server_streaming: bool,
    pub options: MethodOptions,
}

pub struct Message {
    pub full_name: Arc<str>,
    pub fields: Vec<Field>,
    pub oneofs: Vec<Oneof>,
    options: Bytes,
}

pub struct Oneof {
    pub name: String,
    options: Bytes,
}

pub struct Field {
    pub name: String,
    pub json_name: String,
    pub number: u32,
    pub shape: Shape,
    /// The type of the field, of its items, or of a map's values.
    pub element: Element,
    pub presence: Presence,
    pub oneof: Option<usize>,
    pub is_packed: bool,
    pub is_group: bool,
    options: Bytes,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Single,
    List,
    Map(Scalar),
}

#[derive(Clone)]
pub enum Element {
    Scalar(Scalar),
    Named(TypeName),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    /// The default value is the same as none.
    Implicit,
    Explicit,
    Required,
}

/// A reference to a message or an enum. Without a leading dot it is relative to `scope`.
#[derive(Clone)]
pub struct TypeName {
    written: String,
    scope: Arc<str>,
}

pub struct Enum {
    pub full_name: Arc<str>,
    pub values: Vec<(String, i32)>,
    /// A server drops any other number.
    pub is_closed: bool,
}

pub fn short_name(full_name: &str) -> &str {
    full_name.rsplit('.').next().unwrap_or(full_name)
}

fn decode_options<T: prost::Message + Default>(bytes: &Bytes) -> T {
    T::decode(bytes.clone()).unwrap_or_default()
}

impl Service {
    pub fn name(&self) -> &str {
        short_name(&self.full_name)
    }

    pub fn method(&self, name: &str) -> Option<&Method> {
        self.by_name.get(name).map(|index| &self.methods[*index])
    }

    pub fn method_names(&self) -> impl Iterator<Item = &str> {
        self.methods.iter().map(|method| method.name.as_str())
    }

    pub fn tool_name(&self, method: &Method) -> String {
        format!("{}_{}", self.name(), method.name)
    }
}

impl Method {
    pub fn has_no_side_effects(&self) -> bool {
        self.options.idempotency_level == Some(prost_types::method_options::IdempotencyLevel::NoSideEffects.into())
    }

    pub fn signature(&self) -> String {
        let side = |streams, name: &TypeName| {
            format!("({}{})", if streams { "stream " } else { "" }, short_name(name.as_str()))
        };
        format!("{} returns {}", side(self.client_streaming, &self.input), side(self.server_streaming, &self.output))
    }
}

impl Message {
    pub fn options(&self) -> MessageOptions {
        decode_options(&self.options)
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// By proto name, JSON name or lowerCamelCase.
    pub fn field_spelled(&self, key: &str) -> Option<&Field> {
        let by_json = || self.fields.iter().find(|field| field.json_name == key);
        self.field(key)
            .or_else(by_json)
            .or_else(|| self.fields.iter().find(|field| crate::syntax::json::names_field(key, &field.name)))
    }

    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.name.as_str())
    }
}

impl Oneof {
    pub fn is_required(&self) -> bool {
        decode_options::<OneofOptions>(&self.options).rules.is_some_and(|rules| rules.required())
    }
}

impl Field {
    pub fn options(&self) -> FieldOptions {
        decode_options(&self.options)
    }

    /// As a `.proto` file has it: `repeated string`.
    pub fn type_text(&self) -> String {
        let element = match &self.element {
            Element::Scalar(scalar) => scalar_name(*scalar),
            Element::Named(name) => name.as_str().to_owned(),
        };
        match self.shape {
            Shape::Single => element,
            Shape::List => format!("repeated {element}"),
            Shape::Map(key) => format!("map<{}, {element}>", scalar_name(key)),
        }
    }
}

pub fn scalar_name(scalar: Scalar) -> String {
    scalar.as_str_name().trim_start_matches("TYPE_").to_ascii_lowercase()
}

impl TypeName {
    pub fn as_str(&self) -> &str {
        self.written.trim_start_matches('.')
    }
}
