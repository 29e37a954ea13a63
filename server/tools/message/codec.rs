//! Builds the `prost-reflect` descriptor that encodes and decodes one message.
//!
//! It holds only what the message can reach, as one proto2 file with made-up names. So it is quick to build, and
//! nothing in the server's own files (editions, broken imports, clashing names) can fail it.

use crate::tools::descriptors::{Field, Kind, Library, Message, Scalar, Shape};
use foldhash::HashMap;
use parking_lot::Mutex;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};
use prost_types::field_descriptor_proto::Label;
use prost_types::{
    DescriptorProto, FieldDescriptorProto, FieldOptions, FileDescriptorProto, MessageOptions, OneofDescriptorProto,
};
use std::sync::Arc;

#[derive(Default)]
pub struct Codecs(Mutex<HashMap<Arc<str>, MessageDescriptor>>);

impl Library {
    pub fn new_message(&self, message: &Message) -> Result<DynamicMessage, String> {
        let mut codecs = self.codecs.0.lock();
        if !codecs.contains_key(&message.full_name) {
            let invalid = |error| format!("the server's descriptor of {} is not valid: {error}", message.full_name);
            codecs.insert(message.full_name.clone(), self.codec(message).map_err(invalid)?);
        }
        Ok(DynamicMessage::new(codecs[&message.full_name].clone()))
    }

    pub fn decode(&self, message: &Message, bytes: bytes::Bytes) -> Result<DynamicMessage, String> {
        let mut value = self.new_message(message)?;
        prost::Message::merge(&mut value, bytes)
            .map_err(|error| format!("the bytes are not a {}: {error}", message.full_name))?;
        Ok(value)
    }

    fn codec(&self, root: &Message) -> Result<MessageDescriptor, prost_reflect::DescriptorError> {
        let messages = self.reachable(root);
        let numbers: HashMap<_, _> =
            messages.iter().enumerate().map(|(number, message)| (&*message.full_name, number)).collect();
        let declare = |(number, message): (usize, &&Message)| {
            let mut declared = DescriptorProto { name: Some(format!("M{number}")), ..Default::default() };
            declared.oneof_decl = (0..message.oneofs.len())
                .map(|index| OneofDescriptorProto { name: Some(format!("o{index}")), options: None })
                .collect();
            for field in &message.fields {
                let (kind, type_name) = match self.kind(field) {
                    Kind::Scalar(scalar) => (scalar, None),
                    Kind::Enum(_) => (Scalar::Int32, None),
                    Kind::Missing(_) => (Scalar::Bytes, None),
                    Kind::Message(nested) => (
                        if field.is_group { Scalar::Group } else { Scalar::Message },
                        Some(format!(".M{}", numbers[&*nested.full_name])),
                    ),
                };
                add_field(&mut declared, field, kind, type_name);
            }
            declared
        };
        let file = FileDescriptorProto {
            name: Some("codec".into()),
            message_type: messages.iter().enumerate().map(declare).collect(),
            ..Default::default()
        };
        let mut pool = DescriptorPool::new();
        pool.add_file_descriptor_proto(file)?;
        Ok(pool.get_message_by_name("M0").expect("the root is declared first"))
    }
}

fn add_field(message: &mut DescriptorProto, field: &Field, kind: Scalar, type_name: Option<String>) {
    let plain = |name: String, number: u32, kind: Scalar, type_name| FieldDescriptorProto {
        name: Some(name),
        number: Some(number as i32),
        label: Some(Label::Optional.into()),
        r#type: Some(kind.into()),
        type_name,
        ..Default::default()
    };
    let (name, repeated) = (format!("f{}", field.number), Some(Label::Repeated.into()));
    let declared = match field.shape {
        Shape::Single => FieldDescriptorProto {
            oneof_index: field.oneof.map(|index| index as i32),
            ..plain(name, field.number, kind, type_name)
        },
        Shape::List => {
            let options = field.is_packed.then(|| FieldOptions { packed: Some(true), ..Default::default() });
            FieldDescriptorProto { label: repeated, options, ..plain(name, field.number, kind, type_name) }
        }
        Shape::Map(key) => {
            let entry = format!("F{}Entry", field.number);
            message.nested_type.push(DescriptorProto {
                name: Some(entry.clone()),
                field: vec![plain("key".into(), 1, key, None), plain("value".into(), 2, kind, type_name)],
                options: Some(MessageOptions { map_entry: Some(true), ..Default::default() }),
                ..Default::default()
            });
            FieldDescriptorProto { label: repeated, ..plain(name, field.number, Scalar::Message, Some(entry)) }
        }
    };
    message.field.push(declared);
}
