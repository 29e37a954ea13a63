//! The file formats as one table, which decoding, completion, hover and `schemas/` all follow.

mod decode;
mod json_schema;
mod table;

pub use decode::{canonical, check, integer};
pub use json_schema::json_schema;
pub use table::{CONFIGURATION, SETTINGS, TOOLSET};

use super::json::{Step, names_field};

#[derive(Debug)]
pub struct Message {
    /// With its article, to stand in a sentence.
    pub name: &'static str,
    pub fields: &'static [Field],
}

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub kind: Type,
    pub required: bool,
    pub doc: &'static str,
}

#[derive(Debug)]
pub enum Type {
    String(Names),
    Bool,
    Integer,
    /// An integer from 0 to [`MAX_SCHEMA_DEPTH`].
    Depth,
    Mask,
    /// A protobuf enum: one of these names, or any number.
    Enum(&'static [&'static str]),
    /// One of these strings.
    Choice(&'static [&'static str]),
    Message(&'static Message),
    List(&'static Type),
    Map(Names, &'static Type),
}

pub const MAX_SCHEMA_DEPTH: u8 = 10;

/// What a string refers to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Names {
    Nothing,
    Client,
    Service,
    Method,
    Model,
    Role,
    Tool,
    Lore,
    /// `Service_Method`, as a permission rule has it.
    CalledTool,
    Code,
}

impl Message {
    pub fn field(&self, key: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| names_field(key, field.name))
    }
}

impl Type {
    /// The type at the end of `path`, and the last field on the way there.
    pub fn follow(&'static self, path: &[Step]) -> Option<(&'static Type, Option<&'static Field>)> {
        path.iter().try_fold((self, None), |(kind, last), step| match (kind, step) {
            (Type::Message(message), Step::Key(key)) => message.field(key).map(|field| (&field.kind, Some(field))),
            (Type::List(inner), Step::Index(_)) | (Type::Map(_, inner), Step::Key(_)) => Some((*inner, last)),
            _ => None,
        })
    }

    pub fn describe(&self) -> String {
        match self {
            Type::String(_) => "a string".into(),
            Type::Bool => "`true` or `false`".into(),
            Type::Integer => "a whole number".into(),
            Type::Depth => format!("a whole number from 0 to {MAX_SCHEMA_DEPTH}"),
            Type::Mask => "one string of comma-separated paths".into(),
            Type::Enum(names) | Type::Choice(names) => format!("one of {}", super::wording::listed(*names)),
            Type::Message(_) | Type::Map(..) => "an object".into(),
            Type::List(_) => "a list".into(),
        }
    }
}
