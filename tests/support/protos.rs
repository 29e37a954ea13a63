use bytes::Bytes;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, SerializeOptions};
use serde_json::Value;
use std::sync::{Arc, LazyLock};
use toolset::tools::Api;
use toolset::tools::descriptors::{File, Library};

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/cases/protos");

/// Compiles `(name, text)` pairs, which may import the harbor's files.
pub fn compile(files: &[(&str, &str)]) -> Bytes {
    let folder = tempfile::tempdir().unwrap();
    files
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let schemas = concat!(env!("CARGO_MANIFEST_DIR"), "/schemas/proto");
    let mut compiler =
        protox::Compiler::new([folder.path().to_str().unwrap(), FOLDER, &format!("{FOLDER}/imports"), schemas])
            .unwrap();
    compiler.include_imports(true).include_source_info(true).open_files(files.iter().map(|(name, _)| name)).unwrap();
    compiler.encode_file_descriptor_set().into()
}

pub static HARBOR: Bytes = Bytes::from_static(include_bytes!("../descriptors/harbor.binpb"));

pub fn library(set: &Bytes) -> Arc<Library> {
    Arc::new(Library::new(File::decode_set(set.clone()).unwrap()))
}

pub fn harbor(service: &str) -> Api {
    static LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| library(&HARBOR));
    Api::find(&LIBRARY, &format!("harbor.v1.{service}")).unwrap()
}

/// `prost-reflect`'s own JSON mapping is the oracle for ours.
pub fn descriptor(name: &str) -> MessageDescriptor {
    static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| DescriptorPool::decode(HARBOR.clone()).unwrap());
    POOL.get_message_by_name(name).unwrap()
}

pub fn encode(descriptor: MessageDescriptor, json: &Value) -> Bytes {
    DynamicMessage::deserialize(descriptor, json).unwrap().encode_to_vec().into()
}

pub fn decode(descriptor: MessageDescriptor, bytes: &[u8]) -> Value {
    let options = SerializeOptions::new().use_proto_field_name(true);
    DynamicMessage::decode(descriptor, bytes)
        .unwrap()
        .serialize_with_options(serde_json::value::Serializer, &options)
        .unwrap()
}

/// 3 and 3.0 are one number.
pub fn with_doubles(json: &Value) -> Value {
    match json {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.iter().map(with_doubles).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key, with_doubles(value))).collect(),
        other => other.clone(),
    }
}
