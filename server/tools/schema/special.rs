//! Messages that a model sees in a form of their own, whole at any depth.

const STRING: &str = r#""type":"string""#;
const OBJECT: &str = r#""type":"object""#;

const ADDRESS: &str = concat!(
    r#""type":"object","properties":{"region_code":{"type":"string","description":"Two letters, such as NO."},"#,
    r#""postal_code":{"type":"string"},"administrative_area":{"type":"string","description":"The state or province."},"#,
    r#""locality":{"type":"string","description":"The city or town."},"#,
    r#""address_lines":{"type":"array","items":{"type":"string"}}},"required":["region_code"]"#
);
const STATUS: &str = r#""type":"object","properties":{"code":{"type":"integer","description":"A gRPC status code."},"message":{"type":"string"}}"#;

/// The keywords and the description. Responses are canonical JSON, which gives fewer types a form of their own.
pub fn form(full_name: &str, is_response: bool) -> Option<(&'static str, &'static str)> {
    Some(match full_name {
        "google.protobuf.Timestamp" => (STRING, "RFC 3339, such as 2030-01-31T09:00:00Z."),
        "google.protobuf.Struct" => (OBJECT, "Any JSON object."),
        "google.protobuf.ListValue" => (r#""type":"array","items":{}"#, "Any JSON array."),
        "google.protobuf.Value" => ("", "Any JSON value."),
        "google.protobuf.Any" => {
            (OBJECT, r#"A message's fields, beside "@type": "type.googleapis.com/ITS.FULL.NAME"."#)
        }
        "google.rpc.Status" => (STATUS, "An RPC status."),
        "malonaz.json.v1.Schema" => (OBJECT, "A JSON Schema, with snake_case keywords."),
        "google.protobuf.Duration" if is_response => (STRING, "Seconds, such as 1.5s."),
        "google.protobuf.FieldMask" if is_response => (STRING, "Comma-separated lowerCamelCase paths."),
        _ if is_response => return None,
        "google.protobuf.Duration" => (STRING, "A duration, such as 1.5s or 1h30m."),
        "google.protobuf.FieldMask" => (STRING, "Comma-separated field paths."),
        "google.type.Date" => (STRING, "A date as YYYY-MM-DD."),
        "google.type.TimeOfDay" => (STRING, "A time as HH:MM:SS."),
        "google.type.Interval" => (STRING, "START/END, both RFC 3339. One may be blank."),
        "google.type.Money" => (STRING, "A currency and an amount, such as EUR 12.50."),
        "google.type.Decimal" => (STRING, "A decimal number, such as 12.50."),
        "google.type.PostalAddress" => (ADDRESS, "A postal address."),
        _ => return None,
    })
}
