//! A method as a tool: its description, its JSON Schema, and what they cost.

mod cost;
mod derive;
mod fragment;
pub mod prose;
mod purpose;
mod rules;
mod special;

pub use cost::Cost;
pub use purpose::Purpose;

use super::descriptors::{Library, Message, Method};
use super::{Api, Tool};
use crate::syntax::toolset::SchemaOptions;
use crate::syntax::wording::{grouped, listed, quoted};
use foldhash::HashMap;
use fragment::Fragment;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};

pub const READ_MASK: &str = "response_read_mask";
pub const TITLE: &str = "tool_call_title";

/// No model has room for a larger tool.
pub const MAX_BYTES: u64 = 1 << 20;

/// What is known about a tool without writing its schema out.
pub struct Measure {
    pub cost: Cost,
    /// Paths of required fields that the model cannot see.
    pub hidden: Vec<String>,
    /// A type that the method needs and the descriptors lack.
    pub missing: Option<String>,
}

#[derive(Default)]
pub struct Memo {
    fields: Mutex<derive::Shared>,
    measures: Mutex<HashMap<SchemaOptions, HashMap<Arc<str>, Slots>>>,
}

type Slots = Arc<[OnceLock<Measure>]>;

/// The methods of one service under one configuration.
pub struct Deriver<'a> {
    pub api: &'a Api,
    pub options: SchemaOptions,
    measures: Slots,
}

impl<'a> Deriver<'a> {
    pub fn new(api: &'a Api, options: SchemaOptions) -> Self {
        let mut measures = api.library.schemas.measures.lock();
        // Each keystroke in a title or a mask makes another configuration.
        if measures.len() > 4096 {
            measures.clear();
        }
        let by_service = measures.entry(options.clone()).or_default();
        let slots = by_service
            .entry(api.service.full_name.clone())
            .or_insert_with(|| api.service.methods.iter().map(|_| OnceLock::new()).collect());
        Self { api, options, measures: slots.clone() }
    }

    pub fn measure(&self, method: &Method) -> &Measure {
        self.measures[method.index].get_or_init(|| {
            let library = &self.api.library;
            let (schema, request) = match self.schema(method) {
                Ok(derived) => derived,
                Err(missing) => {
                    return Measure { cost: Cost::default(), hidden: Vec::new(), missing: Some(missing.into()) };
                }
            };
            Measure {
                cost: Cost::of_heading(&self.api.service.tool_name(method), &prose::method(self.api, method))
                    + schema.cost(),
                hidden: derive::hidden(library, request, &Purpose::of(self.api, method), &self.options),
                missing: schema.missing().map(str::to_owned).or_else(|| missing_in_response(library, method)),
            }
        })
    }

    /// Why the method cannot be called, if it cannot.
    pub fn obstacle(&self, method: &Method) -> Option<String> {
        if method.client_streaming {
            return Some("it takes a stream of requests, which a tool call cannot send".into());
        }
        let missing = self.measure(method).missing.as_ref()?;
        let files = self.api.library.absent_imports();
        let files = if files.is_empty() { String::new() } else { format!(" (absent imports: {})", listed(files)) };
        Some(format!("it needs the type {}, which the descriptors lack{files}", quoted(missing)))
    }

    /// Why the method cannot be shown to a model, if it cannot.
    pub fn refusal(&self, method: &Method) -> Option<String> {
        let cost = self.measure(method).cost;
        let too_large = || {
            format!(
                "its schema is too large: about {} tokens. Lower `with_max_depth`, or set a `field_mask`",
                grouped(cost.tokens())
            )
        };
        self.obstacle(method).or_else(|| (cost.bytes > MAX_BYTES).then(too_large))
    }

    pub fn tool(&self, method: &Method) -> Result<Tool, String> {
        if let Some(refusal) = self.refusal(method) {
            return Err(refusal);
        }
        let schema = self.schema(method)?.0.expand();
        Ok(Tool { name: self.api.service.tool_name(method), description: prose::method(self.api, method), schema })
    }

    fn schema<'m>(&'m self, method: &'m Method) -> Result<(Fragment, &'m Message), &'m str> {
        let library = &self.api.library;
        let request = library.resolve_message(&method.input).ok_or(method.input.as_str())?;
        let response = library.resolve_message(&method.output).ok_or(method.output.as_str())?;
        let purpose = Purpose::of(self.api, method);
        Ok((
            derive::root(library, &mut library.schemas.fields.lock(), request, response, &purpose, &self.options),
            request,
        ))
    }
}

fn missing_in_response(library: &Library, method: &Method) -> Option<String> {
    let response = library.resolve_message(&method.output).filter(|_| !library.unresolved().is_empty())?;
    let mut fields = library.reachable(response).into_iter().flat_map(|message| &message.fields);
    fields.find_map(|field| library.kind(field).missing()).map(str::to_owned)
}
