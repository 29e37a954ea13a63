//! The methods that one `tool_sets` entry selects, each with its configuration.

use super::Api;
use super::descriptors::{Message, Method, PathError};
use super::schema::{Deriver, Measure, TITLE};
use crate::syntax::Span;
use crate::syntax::json::Node;
use crate::syntax::toolset::{Entry, SchemaOptions};
use crate::syntax::wording::snake_case;
use foldhash::HashMap;

pub struct Selection<'a> {
    pub api: &'a Api,
    /// In the order listed, each once.
    pub picks: Vec<Pick<'a>>,
    default: Configuration<'a>,
    own: HashMap<usize, Configuration<'a>>,
    offered_at_once: Vec<bool>,
    is_picked: Vec<bool>,
}

#[derive(Clone, Copy)]
pub struct Pick<'a> {
    pub method: &'a Method,
    /// Its name in `method_names`, or the service's where that list is empty.
    pub span: Span,
}

pub struct Configuration<'a> {
    pub node: Option<&'a Node<'a>>,
    pub deriver: Deriver<'a>,
}

impl<'a> Selection<'a> {
    pub fn new(api: &'a Api, entry: Entry<'a, 'a>) -> Self {
        let service = &api.service;
        let configuration = |node| Configuration { node, deriver: Deriver::new(api, SchemaOptions::read(node)) };
        let mut is_picked = vec![entry.lists_all(); service.methods.len()];
        let picks = if entry.lists_all() {
            let span = entry.service().map_or(entry.0.head(), |name| name.span);
            service.methods.iter().map(|method| Pick { method, span }).collect()
        } else {
            let listed =
                entry.methods().filter_map(|name| Some(Pick { method: service.method(name)?, span: name.span }));
            listed.filter(|pick| !std::mem::replace(&mut is_picked[pick.method.index], true)).collect()
        };
        let mut offered_at_once = vec![false; service.methods.len()];
        entry
            .discovered()
            .filter_map(|name| service.method(name))
            .for_each(|method| offered_at_once[method.index] = true);
        let own = entry
            .own_configurations()
            .iter()
            .filter_map(|member| Some((service.method(&member.key)?.index, configuration(Some(&member.value)))));
        Self {
            api,
            picks,
            default: configuration(entry.default_configuration()),
            own: own.collect(),
            offered_at_once,
            is_picked,
        }
    }

    pub fn has(&self, method: &Method) -> bool {
        self.is_picked[method.index]
    }

    pub fn configuration(&self, method: &Method) -> &Configuration<'a> {
        self.own.get(&method.index).unwrap_or(&self.default)
    }

    /// Each configuration, with the selected methods that it applies to.
    pub fn configurations(&self) -> Vec<(&Configuration<'a>, Vec<&'a Method>)> {
        let (own, plain): (Vec<_>, _) =
            self.picks.iter().map(|pick| pick.method).partition(|method| self.own.contains_key(&method.index));
        std::iter::once((&self.default, plain))
            .chain(own.into_iter().map(|method| (self.configuration(method), vec![method])))
            .collect()
    }

    pub fn measure(&self, method: &Method) -> &Measure {
        self.configuration(method).deriver.measure(method)
    }

    pub fn is_discoverable(&self, method: &Method) -> bool {
        !self.offered_at_once[method.index]
    }
}

/// Why a `field_mask` path, as it is written there, does not fit a method's request.
pub fn mask_error<'a>(api: &'a Api, method: &'a Method, path: &str) -> Option<PathError<'a>> {
    let request = api.library.resolve_message(&method.input)?;
    api.library.follow(request, path.split('.').map(snake_case), Message::field).err()
}

pub fn has_title_field(api: &Api, method: &Method) -> bool {
    api.library.resolve_message(&method.input).is_some_and(|request| request.field(TITLE).is_some())
}
