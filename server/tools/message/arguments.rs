//! JSON to a message. Whatever cannot be kept exactly is a problem with a path; nothing is dropped.

use super::scalars::{self, expected};
use super::{Numbers, Problem, forms, has_own_form, wrapped_field};
use crate::syntax::Span;
use crate::syntax::json::{self, Kind as Json, Member, Node};
use crate::syntax::mask::Mask;
use crate::syntax::wording::{closest, listed, quoted};
use crate::tools::descriptors::{Field, Kind, Library, Message, Presence, Scalar, Shape, short_name};
use prost::Message as _;
use prost_reflect::{DynamicMessage, MapKey, ReflectMessage, Value};
use std::collections::HashMap;

/// Protobuf decoders stop at 100 levels.
const MAX_LEVELS: usize = 96;
const MAX_PROBLEMS: usize = 20;

pub(super) struct Builder<'a> {
    library: &'a Library,
    numbers: Numbers,
    path: String,
    levels: usize,
    /// Inside JSON that came as a string, problems are placed on that string.
    within: Option<Span>,
    pub problems: Vec<Problem>,
}

impl<'a> Builder<'a> {
    pub fn new(library: &'a Library, numbers: Numbers) -> Self {
        Self { library, numbers, path: String::new(), levels: 0, within: None, problems: Vec::new() }
    }

    pub fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(Problem {
                span: self.within.unwrap_or(span),
                ..Problem::new(self.path.trim_start_matches('.'), message)
            });
        }
        None
    }

    fn check<T>(&mut self, node: &Node, result: Result<T, String>) -> Option<T> {
        result.map_or_else(|message| self.fail(node.head(), message), Some)
    }

    pub fn at<T>(&mut self, step: std::fmt::Arguments, build: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.path.len();
        let _ = std::fmt::Write::write_fmt(&mut self.path, step);
        let built = build(self);
        self.path.truncate(length);
        built
    }

    /// Builds from JSON text that stands for `node`.
    fn reading<T>(&mut self, node: &Node, text: &str, build: impl FnOnce(&mut Self, &Node) -> Option<T>) -> Option<T> {
        let (inner, errors) = json::parse(text);
        if let Some(error) = errors.first() {
            return self.fail(node.span, format!("is a string that holds broken JSON: {}", error.message));
        }
        let outer = self.within;
        self.within = outer.or(Some(node.span));
        let built = build(self, &inner);
        self.within = outer;
        built
    }

    /// Models send objects and lists as strings of JSON.
    pub fn unwrapped<T>(
        &mut self,
        node: &Node,
        opening: char,
        build: impl FnOnce(&mut Self, &Node) -> Option<T>,
    ) -> Option<T> {
        match (&node.kind, opening) {
            (Json::Object(_), '{') | (Json::Array(_), '[') => build(self, node),
            (Json::String(text), _) if text.trim_start().starts_with(opening) => self.reading(node, text, build),
            _ => self.fail(node.head(), expected(if opening == '{' { "an object" } else { "a list" }, node)),
        }
    }

    pub fn fields<'m>(
        &mut self,
        members: impl IntoIterator<Item = &'m Member<'m>>,
        message: &Message,
        fence: &Mask,
        out: &mut DynamicMessage,
    ) {
        let (mut seen, mut chosen) = (Vec::new(), vec![None; message.oneofs.len()]);
        for member in members {
            self.at(format_args!(".{}", &*member.key), |this| {
                let Some(field) = message.field_spelled(&member.key) else { return this.unknown(member, message) };
                if seen.contains(&field.number) {
                    return this.fail(member.key.span, "is given twice");
                }
                seen.push(field.number);
                let takes_null = field.shape == Shape::Single
                    && matches!(&*field.type_text(), "google.protobuf.Value" | "google.protobuf.NullValue");
                if member.value.kind == Json::Null && !takes_null {
                    return None;
                }
                let Some(fence) = fence.below(&field.name) else { return this.outside(member, fence) };
                if let Some(other) = field.oneof.and_then(|index| chosen[index].replace(&field.name)) {
                    return this.fail(member.key.span, format!("cannot be set together with {}", quoted(other)));
                }
                this.field(&member.value, field, fence, out)
            });
        }
    }

    fn unknown(&mut self, member: &Member, message: &Message) -> Option<()> {
        let help = match closest(&member.key, message.field_names()).filter(|_| self.problems.len() < MAX_PROBLEMS) {
            Some(meant) => format!("did you mean {}?", quoted(meant)),
            None => format!("its fields are {}", listed(message.field_names())),
        };
        self.fail(member.key.span, format!("{} has no such field; {help}", short_name(&message.full_name)))
    }

    fn outside<T>(&mut self, member: &Member, fence: &Mask) -> Option<T> {
        self.fail(
            member.key.span,
            format!(
                "is outside this tool's field mask, which allows {} here",
                listed(fence.children().map(|(name, _)| name))
            ),
        )
    }

    fn field(&mut self, node: &Node, field: &Field, fence: &Mask, out: &mut DynamicMessage) -> Option<()> {
        let (kind, codec) = (self.library.kind(field), out.descriptor().get_field(field.number)?);
        let blank = Value::default_value(
            &codec
                .kind()
                .as_message()
                .filter(|_| codec.is_map())
                .map_or(codec.kind(), |entry| entry.map_entry_value_field().kind()),
        );
        let value = match field.shape {
            Shape::Single => self
                .element(node, kind, fence, &blank)
                .filter(|value| field.presence != Presence::Implicit || !scalars::is_default(value))?,
            Shape::List => self.unwrapped(node, '[', |this, list| {
                let items = list.items().iter().enumerate().filter_map(|(index, item)| {
                    this.at(format_args!("[{index}]"), |this| this.element(item, kind, fence, &blank))
                });
                Some(Value::List(items.collect()))
            })?,
            Shape::Map(key) => self.unwrapped(node, '{', |this, object| {
                let mut entries = HashMap::new();
                for member in object.members() {
                    this.at(format_args!(".{}", &*member.key), |this| {
                        let Some(fence) = fence.below(&member.key) else { return this.outside(member, fence) };
                        let key = map_key(&member.key, key)
                            .or_else(|| this.fail(member.key.span, "is not a valid key for this map"))?;
                        entries.insert(key, this.element(&member.value, kind, fence, &blank)?)?;
                        this.fail::<()>(member.key.span, "is given twice")
                    });
                }
                Some(Value::Map(entries))
            })?,
        };
        let stored = out.try_set_field(&codec, value).map_err(|error| error.to_string());
        self.check(node, stored)
    }

    fn element(&mut self, node: &Node, kind: Kind, fence: &Mask, blank: &Value) -> Option<Value> {
        match kind {
            Kind::Scalar(scalar) => self.check(node, scalars::scalar(node, scalar, self.numbers)),
            Kind::Enum(values) => self.check(node, scalars::enumeration(node, values)),
            Kind::Missing(name) => self.fail(node.head(), format!("is a {name}, which the server did not describe")),
            Kind::Message(message) => {
                let mut value = blank.as_message()?.clone();
                self.message(node, message, fence, &mut value)?;
                Some(Value::Message(value))
            }
        }
    }

    pub fn message(&mut self, node: &Node, message: &Message, fence: &Mask, out: &mut DynamicMessage) -> Option<()> {
        if self.levels >= MAX_LEVELS {
            return self.fail(node.head(), format!("is nested more than {MAX_LEVELS} messages deep"));
        }
        // On the wire, a Struct's entry is one more message.
        let levels = if &*message.full_name == "google.protobuf.Struct" { 2 } else { 1 };
        self.levels += levels;
        let built = self.message_form(node, message, fence, out);
        self.levels -= levels;
        built
    }

    fn message_form(&mut self, node: &Node, message: &Message, fence: &Mask, out: &mut DynamicMessage) -> Option<()> {
        let ordinary = |this: &mut Self, object: &Node, fence: &Mask, out: &mut DynamicMessage| {
            this.fields(object.members(), message, fence, out);
            Some(())
        };
        if let Some(fields) = node.string().and_then(|text| forms::fields(&message.full_name, text)) {
            let fields = self.check(node, fields.map_err(Into::into))?;
            return self.reading(node, &fields.to_string(), |this, object| ordinary(this, object, Mask::ALL, out));
        }
        let holder = match (&*message.full_name, &node.kind) {
            ("google.protobuf.Any", _) => return self.unwrapped(node, '{', |this, object| this.any(object, out)),
            ("google.protobuf.Struct", _) => message.field("fields"),
            ("google.protobuf.ListValue", _) => message.field("values"),
            ("google.protobuf.Value", Json::Null) => message.field("null_value"),
            ("google.protobuf.Value", Json::Bool(_)) => message.field("bool_value"),
            ("google.protobuf.Value", Json::Number(_)) => message.field("number_value"),
            ("google.protobuf.Value", Json::Array(_)) => message.field("list_value"),
            ("google.protobuf.Value", Json::Object(_)) => message.field("struct_value"),
            ("google.protobuf.Value", _) => message.field("string_value"),
            (name, Json::Number(_) | Json::Bool(_) | Json::Array(_)) if forms::fields(name, "").is_some() => {
                return self.fail(node.head(), expected("a string", node));
            }
            (_, Json::Object(_)) => None,
            _ => wrapped_field(message),
        };
        match holder {
            Some(field) => self.field(node, field, Mask::ALL, out).or(Some(())),
            None => self.unwrapped(node, '{', |this, object| ordinary(this, object, fence, out)),
        }
    }

    fn any(&mut self, object: &Node, out: &mut DynamicMessage) -> Option<()> {
        let (types, members): (Vec<_>, Vec<_>) = object.members().iter().partition(|member| &*member.key == "@type");
        let url = match types[..] {
            [] if members.is_empty() => return Some(()),
            [only] => only.value.string(),
            _ => None,
        };
        let Some(url) = url else {
            return self.fail(object.head(), "needs one \"@type\", such as \"type.googleapis.com/package.Message\"");
        };
        let name = url.rsplit('/').next().unwrap_or_default();
        let Some(message) = self.library.message(name) else {
            self.fail::<()>(url.span, format!("the server does not know the type {}", quoted(name)));
            self.problems.last_mut()?.wanted_type = Some(name.into());
            return None;
        };
        let mut inner = self.check(object, self.library.new_message(message))?;
        match members[..] {
            [only] if has_own_form(message) && &*only.key == "value" => {
                self.message(&only.value, message, Mask::ALL, &mut inner)?
            }
            _ => self.fields(members, message, Mask::ALL, &mut inner),
        }
        let url = if url.contains('/') { url.to_string() } else { format!("type.googleapis.com/{name}") };
        let stored = out
            .try_set_field_by_number(1, Value::String(url))
            .and(out.try_set_field_by_number(2, Value::Bytes(inner.encode_to_vec().into())));
        self.check(object, stored.map_err(|error| error.to_string()))
    }
}

fn map_key(key: &str, kind: Scalar) -> Option<MapKey> {
    match kind {
        Scalar::String => Some(MapKey::String(key.into())),
        Scalar::Bool => key.parse().ok().map(MapKey::Bool),
        _ => scalars::number(key, kind).ok()?.into_map_key(),
    }
}
