//! Descriptors to tools and their costs; arguments to requests; responses to results. No I/O.

pub mod ai_engine;
mod catalog;
pub mod descriptors;
pub mod discovery;
pub mod message;
pub mod schema;
pub mod selection;

/// The messages declared in `schemas/proto`.
#[allow(clippy::large_enum_variant)]
pub mod wire {
    include!(concat!(env!("OUT_DIR"), "/wire.rs"));
}

pub use catalog::{Api, Catalog, Failure, Lookup, State};

use serde_json::Value;

/// The longest tool name that every provider takes.
pub const MAX_NAME_LENGTH: usize = 64;

/// What a model is told about one tool.
#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// JSON text, which takes a twentieth of the memory of a tree.
    pub schema: String,
}

impl Tool {
    pub fn cost(&self) -> schema::Cost {
        schema::Cost::of_heading(&self.name, &self.description) + schema::Cost::of(&self.schema)
    }

    pub fn schema_json(&self) -> Value {
        serde_json::from_str(&self.schema).unwrap_or_default()
    }
}
