//! JSON values as scalars: exactly, or not at all.

use super::Numbers;
use crate::syntax::json::{Kind, Node, Whole, is_number, whole_number};
use crate::syntax::wording::{listed, quoted};
use crate::tools::descriptors::{Enum, Scalar, scalar_name};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use prost_reflect::Value;

/// From here on, a double no longer holds every integer.
const EXACT_IN_DOUBLE: u128 = 1 << 53;

pub fn scalar(node: &Node, kind: Scalar, numbers: Numbers) -> Result<Value, String> {
    match (kind, &node.kind) {
        (Scalar::Bool, Kind::Bool(flag)) => Ok(Value::Bool(*flag)),
        (Scalar::String, Kind::String(text)) => Ok(Value::String(text.to_string())),
        (Scalar::Bytes, Kind::String(text)) => bytes(text).map(Value::Bytes),
        (Scalar::Bool, _) => Err(expected("true or false", node)),
        (Scalar::String | Scalar::Bytes, _) => Err(expected("a string", node)),
        (_, Kind::Number(digits)) if numbers == Numbers::MayBeRounded && is_integer(kind) && may_be_rounded(digits) => {
            Err("a number this large may have been rounded on its way; send it as a string".into())
        }
        (_, Kind::Number(digits)) => number(digits, kind),
        (_, Kind::String(digits)) => number(digits, kind),
        _ => Err(expected("a number", node)),
    }
}

pub fn expected(what: &str, node: &Node) -> String {
    format!("must be {what}, not {}", node.describe())
}

fn is_integer(kind: Scalar) -> bool {
    !matches!(kind, Scalar::Float | Scalar::Double)
}

/// Whether a large number reads as a double does: with a point or an exponent, or in the digits that JavaScript prints.
fn may_be_rounded(digits: &str) -> bool {
    matches!(whole_number(digits), Whole::Exact(whole) if whole.unsigned_abs() >= EXACT_IN_DOUBLE)
        && (digits.contains(['.', 'e', 'E']) || digits.parse::<f64>().is_ok_and(|double| double.to_string() == digits))
}

pub fn bytes(text: &str) -> Result<bytes::Bytes, String> {
    let alphabet = if text.contains(['-', '_']) { &base64::alphabet::URL_SAFE } else { &base64::alphabet::STANDARD };
    let engine = GeneralPurpose::new(
        alphabet,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    engine.decode(text).map(Into::into).map_err(|_| "must be base64".into())
}

pub fn number(digits: &str, kind: Scalar) -> Result<Value, String> {
    let out_of_range = || format!("{} is out of range for {}", quoted(digits), scalar_name(kind));
    if !is_integer(kind) {
        return float(digits, kind, out_of_range);
    }
    let whole = match whole_number(digits) {
        Whole::Exact(whole) => whole,
        Whole::Huge => return Err(out_of_range()),
        Whole::Fraction | Whole::NotANumber => return Err(format!("must be a whole number, not {}", quoted(digits))),
    };
    let value = match kind {
        Scalar::Int64 | Scalar::Sint64 | Scalar::Sfixed64 => whole.try_into().map(Value::I64),
        Scalar::Uint64 | Scalar::Fixed64 => whole.try_into().map(Value::U64),
        Scalar::Uint32 | Scalar::Fixed32 => whole.try_into().map(Value::U32),
        _ => whole.try_into().map(Value::I32),
    };
    value.map_err(|_| out_of_range())
}

fn float(digits: &str, kind: Scalar, out_of_range: impl Fn() -> String) -> Result<Value, String> {
    let is_named = matches!(digits, "NaN" | "Infinity" | "-Infinity");
    if !is_named && !is_number(digits) {
        return Err(format!("must be a number, not {}", quoted(digits)));
    }
    let (single, double) = (digits.parse::<f32>().unwrap_or_default(), digits.parse::<f64>().unwrap_or_default());
    let (value, held) =
        if kind == Scalar::Float { (Value::F32(single), single.into()) } else { (Value::F64(double), double) };
    // A fraction is always approximate, but a changed integer is another id or amount.
    let is_kept = |whole: i128| {
        held as i128 == whole
            || [single.to_string(), double.to_string()][usize::from(kind == Scalar::Double)] == whole.to_string()
    };
    match whole_number(digits) {
        _ if is_named => Ok(value),
        whole if held.is_infinite() || (held == 0.0 && whole != Whole::Exact(0)) => Err(out_of_range()),
        Whole::Exact(whole) if !digits.contains(['.', 'e', 'E']) && !is_kept(whole) => {
            Err(format!("{} does not fit a {} without rounding", quoted(digits), scalar_name(kind)))
        }
        _ => Ok(value),
    }
}

pub fn enumeration(node: &Node, values: &Enum) -> Result<Value, String> {
    let number = match &node.kind {
        Kind::String(name) => {
            values.values.iter().find(|(known, _)| **known == **name).map(|(_, number)| Value::I32(*number))
        }
        Kind::Number(digits) => number(digits, Scalar::Int32)
            .ok()
            .filter(|number| !values.is_closed || values.values.iter().any(|known| number.as_i32() == Some(known.1))),
        Kind::Null if &*values.full_name == "google.protobuf.NullValue" => Some(Value::I32(0)),
        _ => None,
    };
    number.ok_or_else(|| format!("must be one of {}", listed(values.values.iter().map(|(name, _)| name))))
}

/// Whether the value is the one that a field without presence has when it is unset.
pub fn is_default(value: &Value) -> bool {
    match value {
        Value::F32(number) => number.to_bits() == 0,
        Value::F64(number) => number.to_bits() == 0,
        Value::Bool(false) | Value::I32(0) | Value::I64(0) | Value::U32(0) | Value::U64(0) => true,
        Value::String(text) => text.is_empty(),
        Value::Bytes(bytes) => bytes.is_empty(),
        _ => false,
    }
}
