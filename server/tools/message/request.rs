//! A model's arguments, parsed into exactly what will be sent.

use super::arguments::Builder;
use super::scalars::expected;
use super::{Problem, Renderer, has_own_form, read_mask};
use crate::syntax::json::{self, Kind, Member, Node};
use crate::syntax::mask::Mask;
use crate::syntax::toolset::SchemaOptions;
use crate::tools::descriptors::{Library, Message, Method};
use crate::tools::schema::{READ_MASK, TITLE};
use prost_reflect::DynamicMessage;
use serde_json::Value;

/// What may have happened to the numbers in some JSON.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numbers {
    AsWritten,
    /// They may have been doubles on their way.
    MayBeRounded,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub bytes: bytes::Bytes,
    /// Canonical JSON, with proto names.
    pub json: Value,
    /// The same with every value that is implied spelled out, so that no spelling slips past a rule.
    pub explicit: Value,
    pub read_mask: Mask,
    pub title: Option<String>,
}

#[derive(Default)]
struct Extras {
    read_mask: Option<Mask>,
    title: Option<String>,
}

struct Parser<'a> {
    library: &'a Library,
    request: &'a Message,
    response: &'a Message,
    options: &'a SchemaOptions,
    extras: Extras,
    value: DynamicMessage,
}

impl Request {
    pub fn parse(
        library: &Library,
        method: &Method,
        options: &SchemaOptions,
        arguments: &str,
        numbers: Numbers,
    ) -> Result<Self, Vec<Problem>> {
        let (root, errors) = json::parse(if arguments.trim().is_empty() { "{}" } else { arguments });
        if let Some(error) = errors.first() {
            return Err(vec![Problem {
                span: error.span,
                ..Problem::new("", format!("not valid JSON. {}", error.message))
            }]);
        }
        let whole = |message: String| vec![Problem::new("", message)];
        let message = |name| {
            library.resolve_message(name).ok_or_else(|| whole(format!("the server did not describe {}", name.as_str())))
        };
        let (request, response) = (message(&method.input)?, message(&method.output)?);
        let mut parser = Parser {
            library,
            request,
            response,
            options,
            extras: Extras::default(),
            value: library.new_message(request).map_err(whole)?,
        };
        let mut builder = Builder::new(library, numbers);
        if has_own_form(request) && !matches!(root.kind, Kind::Object(_)) {
            builder.message(&root, request, &options.mask, &mut parser.value);
        } else {
            builder.unwrapped(&root, '{', |builder, object| parser.object(builder, object, true));
        }
        if !builder.problems.is_empty() {
            return Err(builder.problems);
        }
        let Parser { value, extras, .. } = parser;
        Ok(Self {
            bytes: prost::Message::encode_to_vec(&value).into(),
            json: Renderer::new(library).request(request, &value),
            explicit: Renderer::explicit(library).request(request, &value),
            read_mask: extras.read_mask.unwrap_or_default(),
            title: extras.title,
        })
    }

    /// Arguments that parse to this very request, for review.
    pub fn arguments(&self) -> Value {
        let mut arguments = self.json.clone();
        if let Some(title) = &self.title {
            arguments[TITLE] = title.as_str().into();
        }
        if !self.read_mask.is_all() {
            arguments[READ_MASK] = self.read_mask.paths().join(",").into();
        }
        arguments
    }
}

impl Parser<'_> {
    fn object(&mut self, builder: &mut Builder, object: &Node, may_be_envelope: bool) -> Option<()> {
        let members: Vec<_> = object.members().iter().filter(|member| !self.take_extra(builder, member)).collect();
        if &*self.request.full_name == "google.protobuf.Struct" {
            let rest = Node { span: object.span, kind: Kind::Object(members.into_iter().cloned().collect()) };
            return builder.message(&rest, self.request, Mask::ALL, &mut self.value);
        }
        let contents: Vec<_> = members
            .iter()
            .filter(|member| &*member.key != "tool_name" || self.request.field("tool_name").is_some())
            .collect();
        match contents[..] {
            [only] if may_be_envelope && &*only.key == "arguments" && self.request.field("arguments").is_none() => {
                builder.unwrapped(&only.value, '{', |builder, inner| self.object(builder, inner, false))
            }
            _ => {
                builder.fields(members, self.request, &self.options.mask, &mut self.value);
                Some(())
            }
        }
    }

    /// Takes an argument that the schema added to the request's own.
    fn take_extra(&mut self, builder: &mut Builder, member: &Member) -> bool {
        let is_mask = self.options.read_mask && json::names_field(&member.key, READ_MASK);
        if !is_mask && (self.options.title.is_empty() || !json::names_field(&member.key, TITLE)) {
            return false;
        }
        let node = &member.value;
        let text = match &node.kind {
            Kind::Null => return true,
            Kind::Array(paths) if is_mask => paths
                .iter()
                .map(|path| path.string().map(|path| &**path))
                .collect::<Option<Vec<_>>>()
                .map(|paths| paths.join(",")),
            _ => node.string().map(|text| text.to_string()),
        };
        let was_given = text.ok_or_else(|| expected("a string", node)).and_then(|text| match is_mask {
            true => Ok(self.extras.read_mask.replace(read_mask::parse(self.library, self.response, &text)?).is_some()),
            false => Ok(self.extras.title.replace(text).is_some()),
        });
        if let Some(message) = was_given.map_or_else(Some, |twice| twice.then(|| "is given twice".into())) {
            builder.at(format_args!("{}", &*member.key), |builder| builder.fail::<()>(node.head(), message));
        }
        true
    }
}
