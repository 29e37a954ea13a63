//! What a message is used for, which decides the fields that are left out and those that are required.

use super::prose;
use crate::syntax::wording::{camel_case, capitalised};
use crate::tools::Api;
use crate::tools::descriptors::{Field, Library, Message, Method, Presence, short_name};
use crate::tools::wire::toolset::options::{Behavior, FieldOptions};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// An AIP Create, and the full name of the message that it creates.
    Create(Arc<str>),
    Update,
    Other,
    Response,
}

impl Purpose {
    pub fn of(api: &Api, method: &Method) -> Self {
        Self::declared(&api.library, &api.service.full_name, method, 4).unwrap_or(Self::Other)
    }

    /// Options decide, never a name alone. `hops` ends a circle of proxies.
    fn declared(library: &Library, service: &str, method: &Method, hops: u8) -> Option<Self> {
        let of_other = |full_name: &str| {
            let (service, name) = full_name.rsplit_once('.')?;
            Self::declared(library, service, library.service(service)?.method(name)?, hops.checked_sub(1)?)
        };
        if let Some(gateway) = &method.options.gateway {
            return of_other(gateway.proxy());
        }
        let Some(standard) = &method.options.standard_method else {
            return prose::borrowed_comments(library.comment(&format!("{service}.{}", method.name))).find_map(of_other);
        };
        let (resource, message) = library.resource(standard.resource())?;
        let singular = resource
            .singular
            .as_deref()
            .map_or_else(|| short_name(message).into(), |name| capitalised(&camel_case(name)));
        match method.name.strip_suffix(&singular)? {
            "Create" => Some(Self::Create(message.clone())),
            "Update" => Some(Self::Update),
            _ => None,
        }
    }

    pub fn omits(&self, message: &Message, options: &FieldOptions) -> bool {
        let has = |behavior| has(options, behavior);
        match self {
            Self::Response => false,
            Self::Update if has(Behavior::Identifier) => false,
            Self::Update => has(Behavior::OutputOnly) || has(Behavior::Immutable),
            Self::Create(created) => {
                has(Behavior::OutputOnly) || (has(Behavior::Identifier) && *created == message.full_name)
            }
            Self::Other => has(Behavior::OutputOnly),
        }
    }

    pub fn requires(&self, field: &Field, options: &FieldOptions) -> bool {
        has(options, if *self == Self::Update { Behavior::Identifier } else { Behavior::Required })
            || options.rules.as_ref().is_some_and(|rules| rules.required())
            || field.presence == Presence::Required
    }

    /// The purpose of what `message` holds. Inside the created resource, others are referred to by their identifiers.
    pub fn within(&self, message: &Message) -> &Self {
        if matches!(self, Self::Create(created) if *created == message.full_name) { &Self::Other } else { self }
    }
}

fn has(options: &FieldOptions, behavior: Behavior) -> bool {
    options.field_behavior.contains(&behavior.into())
}
