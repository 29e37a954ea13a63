//! A message as canonical protobuf JSON with proto names. It never fails: what has no such form is shown as it is.

use super::forms::{MAX_DURATION_SECONDS, TIMESTAMP_SECONDS, is_camel_case_path};
use super::{has_own_form, scalars, wrapped_field};
use crate::syntax::mask::Mask;
use crate::syntax::wording::{camel_case, snake_case};
use crate::tools::descriptors::{Field, Kind, Library, Message, Presence, Shape};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use prost_reflect::{DynamicMessage, MapKey, Value};
use serde_json::{Map, Value as Json, json};
use std::collections::BTreeSet;

/// Each `Any` is decoded on its own, so the decoder's limit on nesting does not bound them.
const MAX_LEVELS: usize = 100;

pub struct Renderer<'a> {
    library: &'a Library,
    is_explicit: bool,
    levels: usize,
    /// Types of `Any` values that had to be left as base64.
    pub unknown_types: BTreeSet<String>,
}

impl<'a> Renderer<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, is_explicit: false, levels: 0, unknown_types: BTreeSet::new() }
    }

    /// Also shows default values, and a `FieldMask` in both spellings.
    pub fn explicit(library: &'a Library) -> Self {
        Self { is_explicit: true, ..Self::new(library) }
    }

    /// Always an object, as arguments are.
    pub fn request(&mut self, message: &Message, value: &DynamicMessage) -> Json {
        match &*message.full_name {
            "google.protobuf.Struct" => self.message(message, value, Mask::ALL),
            _ => self.fields(message, value, Mask::ALL).into(),
        }
    }

    pub fn message(&mut self, message: &Message, value: &DynamicMessage, mask: &Mask) -> Json {
        self.levels += 1;
        let json = has_own_form(message)
            .then(|| self.own_form(message, value))
            .flatten()
            .unwrap_or_else(|| self.fields(message, value, mask).into());
        self.levels -= 1;
        json
    }

    fn fields(&mut self, message: &Message, value: &DynamicMessage, mask: &Mask) -> Map<String, Json> {
        let mut object = Map::new();
        for field in &message.fields {
            let Some(mask) = mask.below(&field.name) else { continue };
            let is_implied = self.is_explicit
                && field.presence == Presence::Implicit
                && self.library.kind(field).message().is_none();
            let Some(held) = (is_implied || value.has_field_by_number(field.number))
                .then(|| value.get_field_by_number(field.number))
                .flatten()
            else {
                continue;
            };
            if is_implied || field.presence != Presence::Implicit || !scalars::is_default(&held) {
                let json = self.value(self.library.kind(field), &held, mask);
                if !(matches!(field.shape, Shape::Map(_)) && json.as_object().is_some_and(Map::is_empty)) {
                    object.insert(field.name.clone(), json);
                }
            }
        }
        object
    }

    fn value(&mut self, kind: Kind, value: &Value, mask: &Mask) -> Json {
        match (value, kind) {
            (Value::List(items), _) => items.iter().map(|item| self.value(kind, item, mask)).collect(),
            (Value::Map(entries), _) => {
                let mut entries: Vec<_> = entries.iter().collect();
                entries.sort_by_key(|(key, _)| *key);
                let entry = |(key, value): (&MapKey, &Value)| {
                    let key = key_text(key);
                    let json = self.value(kind, value, mask.below(&key)?);
                    Some((key, json))
                };
                entries.into_iter().filter_map(entry).collect()
            }
            (Value::Message(value), Kind::Message(message)) => self.message(message, value, mask),
            (_, Kind::Enum(values)) if &*values.full_name == "google.protobuf.NullValue" => Json::Null,
            (Value::I32(number), Kind::Enum(values)) => {
                values.values.iter().find(|known| known.1 == *number).map_or(json!(number), |(name, _)| json!(name))
            }
            (Value::I32(number) | Value::EnumNumber(number), _) => json!(number),
            (Value::U32(number), _) => json!(number),
            (Value::I64(number), _) => number.to_string().into(),
            (Value::U64(number), _) => number.to_string().into(),
            (Value::F32(number), _) => shortest_float(*number),
            (Value::F64(number), _) => double(*number),
            (Value::Bool(flag), _) => json!(flag),
            (Value::String(text), _) => json!(text),
            (Value::Bytes(bytes), _) => STANDARD.encode(bytes).into(),
            (Value::Message(_), _) => Json::Null,
        }
    }

    fn only(&mut self, field: &Field, value: &DynamicMessage) -> Option<Json> {
        Some(self.value(self.library.kind(field), &*value.get_field_by_number(field.number)?, Mask::ALL))
    }

    fn own_form(&mut self, message: &Message, value: &DynamicMessage) -> Option<Json> {
        match message.full_name.strip_prefix("google.protobuf.")? {
            "Timestamp" => {
                let time: prost_types::Timestamp = value.transcode_to().ok()?;
                (TIMESTAMP_SECONDS.contains(&time.seconds) && (0..1_000_000_000).contains(&time.nanos))
                    .then(|| time.to_string().into())
            }
            "Duration" => {
                let span: prost_types::Duration = value.transcode_to().ok()?;
                (span.seconds.unsigned_abs() <= MAX_DURATION_SECONDS as u64 && span.normalized() == span)
                    .then(|| span.to_string().into())
            }
            "FieldMask" => self.field_mask(value.transcode_to::<prost_types::FieldMask>().ok()?.paths),
            "Any" => self.any(value.transcode_to().ok()?),
            "Struct" | "ListValue" => self.only(message.fields.first()?, value),
            "Value" => message
                .fields
                .iter()
                .find(|field| value.has_field_by_number(field.number))
                .map_or(Some(Json::Null), |field| self.only(field, value)),
            _ => self.only(wrapped_field(message)?, value),
        }
    }

    fn field_mask(&self, paths: Vec<String>) -> Option<Json> {
        let spell = |path: &String| match camel_case(path) {
            camel if is_camel_case_path(&camel) && snake_case(&camel) == *path => Some(camel),
            // As one string, these would be read back as other paths.
            _ if is_camel_case_path(path) || path.contains(',') || path.trim() != path || path.is_empty() => None,
            _ => Some(path.clone()),
        };
        let text = paths.iter().map(spell).collect::<Option<Vec<_>>>().map(|paths| paths.join(","));
        if self.is_explicit { Some(json!([text, paths.join(","), paths])) } else { text.map(Into::into) }
    }

    fn any(&mut self, any: prost_types::Any) -> Option<Json> {
        let name = any.type_url.rsplit('/').next().filter(|name| !name.is_empty())?;
        let mut object = Map::from_iter([("@type".to_owned(), any.type_url.as_str().into())]);
        let bytes = bytes::Bytes::from(any.value);
        let message = self.library.message(name).filter(|_| self.levels < MAX_LEVELS);
        match message.and_then(|message| Some((message, self.library.decode(message, bytes.clone()).ok()?))) {
            Some((message, value)) => match self.message(message, &value, Mask::ALL) {
                Json::Object(fields) if !has_own_form(message) => object.extend(fields),
                form => object.extend([("value".to_owned(), form)]),
            },
            None => {
                self.unknown_types.insert(name.into());
                object.insert("value".into(), STANDARD.encode(bytes).into());
            }
        }
        Some(object.into())
    }
}

fn key_text(key: &MapKey) -> String {
    match key {
        MapKey::String(text) => text.clone(),
        MapKey::Bool(flag) => flag.to_string(),
        MapKey::I32(number) => number.to_string(),
        MapKey::I64(number) => number.to_string(),
        MapKey::U32(number) => number.to_string(),
        MapKey::U64(number) => number.to_string(),
    }
}

fn double(number: f64) -> Json {
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ if number.abs() < 1e15 && (number as i64 as f64).to_bits() == number.to_bits() => json!(number as i64),
        _ => json!(number),
    }
}

/// 0.1 as 0.1, not as the double nearest to the float.
pub fn shortest_float(number: f32) -> Json {
    double(number.to_string().parse().unwrap_or(f64::NAN))
}
