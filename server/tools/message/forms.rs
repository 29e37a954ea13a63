//! The messages that a model writes as one string. Each becomes the JSON of its ordinary fields.

use crate::syntax::wording::snake_case;
use serde_json::{Value, json};

const NANOS: i128 = 1_000_000_000;
/// Ten thousand years, the most that a `Duration` may be.
pub const MAX_DURATION_SECONDS: i64 = 315_576_000_000;
/// The years 1 to 9999.
pub const TIMESTAMP_SECONDS: std::ops::RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;

/// `None` if the message has no such form.
pub fn fields(full_name: &str, text: &str) -> Option<Result<Value, &'static str>> {
    let (fields, form) = match full_name {
        "google.protobuf.Timestamp" => {
            (timestamp(text), "must be an RFC 3339 time with an offset, such as 2030-01-31T09:00:00Z")
        }
        "google.protobuf.Duration" => {
            (duration(text), "must be a duration in h, m, s, ms, us or ns, such as 1.5s or 1h30m")
        }
        "google.protobuf.FieldMask" => (Some(field_mask(text)), ""),
        "google.type.Date" => (date(text), "must be a real date as YYYY-MM-DD"),
        "google.type.TimeOfDay" => (time_of_day(text), "must be a time as HH:MM:SS"),
        "google.type.Interval" => {
            (interval(text), "must be START/END, both RFC 3339 and in that order; one may be blank")
        }
        "google.type.Money" => {
            (money(text), "must be a currency and an amount of at most 9 decimals, such as EUR 12.50")
        }
        "google.type.Decimal" => (Some(json!({ "value": text })), ""),
        _ => return None,
    };
    Some(fields.ok_or(form))
}

/// Whether `text` has a digit wherever `shape` has `0`, and otherwise equals it.
fn has_shape(text: &str, shape: &str) -> bool {
    text.len() == shape.len()
        && text
            .bytes()
            .zip(shape.bytes())
            .all(|(byte, wanted)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted })
}

/// `digits.digits` times `scale`, if that is whole.
fn scaled(decimal: &str, scale: i128) -> Option<i128> {
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
    let digits = format!("{whole}{fraction}");
    let number: i128 = digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
    let (product, divisor) = (number.checked_mul(scale)?, 10_i128.checked_pow(fraction.len() as u32)?);
    (product % divisor == 0).then_some(product / divisor)
}

fn instant(text: &str) -> Option<prost_types::Timestamp> {
    let text = text.to_ascii_uppercase().replacen(' ', "T", 1);
    let (day, rest) = text.split_once('T')?;
    let (clock, offset) = rest.split_at(rest.find(['Z', '+', '-'])?);
    let nanos = time_of_day(clock)?["nanos"].as_i64()? as i32;
    date(day).filter(|_| offset == "Z" || has_shape(&offset[1..], "00:00"))?;
    let time: prost_types::Timestamp = format!("{day}T{}{offset}", &clock[..8]).parse().ok()?;
    TIMESTAMP_SECONDS.contains(&time.seconds).then_some(prost_types::Timestamp { nanos, ..time })
}

fn timestamp(text: &str) -> Option<Value> {
    instant(text).map(|time| json!({ "seconds": time.seconds, "nanos": time.nanos }))
}

fn duration(text: &str) -> Option<Value> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    let mut nanos: i128 = 0;
    if rest.is_empty() {
        return None;
    } else if rest == "0" {
        rest = "";
    }
    while !rest.is_empty() {
        let (decimal, after) = rest.split_at(rest.find(char::is_alphabetic)?);
        let unit;
        (unit, rest) = after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
        let units = [
            ("ns", 1),
            ("us", 1_000),
            ("µs", 1_000),
            ("μs", 1_000),
            ("ms", 1_000_000),
            ("s", NANOS),
            ("m", 60 * NANOS),
            ("h", 3600 * NANOS),
        ];
        nanos = nanos.checked_add(scaled(decimal, units.into_iter().find(|known| known.0 == unit)?.1)?)?;
    }
    let nanos = if text.starts_with('-') { -nanos } else { nanos };
    let seconds =
        i64::try_from(nanos / NANOS).ok().filter(|seconds| seconds.unsigned_abs() <= MAX_DURATION_SECONDS as u64)?;
    Some(json!({ "seconds": seconds, "nanos": (nanos % NANOS) as i32 }))
}

/// Whether a path is in the lowerCamelCase of protobuf JSON. Any other is taken as it is, since it may hold a map key.
pub fn is_camel_case_path(path: &str) -> bool {
    crate::syntax::mask::is_well_formed(path)
        && path.split('.').all(|segment| segment.starts_with(|c: char| c.is_ascii_lowercase()))
}

fn field_mask(text: &str) -> Value {
    let paths = text.split(',').map(str::trim).filter(|path| !path.is_empty());
    json!({ "paths": paths.map(|path| if is_camel_case_path(path) { snake_case(path) } else { path.into() }).collect::<Value>() })
}

fn date(text: &str) -> Option<Value> {
    let date: jiff::civil::Date = text.parse().ok().filter(|_| has_shape(text, "0000-00-00"))?;
    Some(json!({ "year": date.year(), "month": date.month(), "day": date.day() }))
}

fn time_of_day(text: &str) -> Option<Value> {
    let (clock, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let parts: Vec<u8> = clock.split(':').filter_map(|part| part.parse().ok()).collect();
    match parts[..] {
        [hours @ ..24, minutes @ ..60, seconds @ ..60] if has_shape(clock, "00:00:00") && !fraction.is_empty() => Some(
            json!({ "hours": hours, "minutes": minutes, "seconds": seconds, "nanos": scaled(&format!(".{fraction}"), NANOS)? as i32 }),
        ),
        _ => None,
    }
}

fn interval(text: &str) -> Option<Value> {
    let (start, end) = text.split_once('/')?;
    let side = |text: &str| if text.trim().is_empty() { Some(None) } else { instant(text.trim()).map(Some) };
    let (start, end) = (side(start)?, side(end)?);
    let is_ordered = start.zip(end).is_none_or(|(start, end)| (start.seconds, start.nanos) < (end.seconds, end.nanos));
    let text = |time: Option<prost_types::Timestamp>| time.map(|time| time.to_string());
    (is_ordered && start.or(end).is_some()).then(|| json!({ "start_time": text(start), "end_time": text(end) }))
}

fn money(text: &str) -> Option<Value> {
    let (currency, amount) = text.split_once(' ').filter(|(currency, _)| !currency.is_empty())?;
    let nanos =
        scaled(amount.strip_prefix('-').unwrap_or(amount), NANOS)? * if amount.starts_with('-') { -1 } else { 1 };
    Some(
        json!({ "currency_code": currency, "units": i64::try_from(nanos / NANOS).ok()?, "nanos": (nanos % NANOS) as i32 }),
    )
}
