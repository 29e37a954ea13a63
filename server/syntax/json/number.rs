//! JSON numbers, read digit by digit so that none passes through a float.

/// Sign, whole digits, fraction digits and exponent.
fn parts(text: &str) -> Option<(bool, &str, &str, &str)> {
    let is_digits = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let is_valid = is_digits(whole) && (whole == "0" || !whole.starts_with('0')) && is_digits(fraction);
    (is_valid && is_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent))).then_some((
        unsigned != text,
        whole,
        fraction,
        exponent,
    ))
}

pub fn is_number(text: &str) -> bool {
    parts(text).is_some()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whole {
    Exact(i128),
    /// Far beyond 64 bits.
    Huge,
    Fraction,
    NotANumber,
}

/// Reads `8`, `8.0` and `80e-1` alike.
pub fn whole_number(text: &str) -> Whole {
    let Some((negative, whole, fraction, exponent)) = parts(text) else { return Whole::NotANumber };
    let digits = format!("{whole}{fraction}");
    let significant = digits.trim_end_matches('0');
    let trailing_zeros = digits.len() - significant.len();
    let significant = significant.trim_start_matches('0');
    let exponent: i32 = exponent.parse().unwrap_or(if exponent.starts_with('-') { i32::MIN } else { i32::MAX });
    match i64::from(exponent) + trailing_zeros as i64 - fraction.len() as i64 {
        _ if significant.is_empty() => Whole::Exact(0),
        ..0 => Whole::Fraction,
        scale if scale + significant.len() as i64 > 30 => Whole::Huge,
        scale => significant.parse::<i128>().map_or(Whole::Huge, |digits| {
            Whole::Exact(digits * 10_i128.pow(scale as u32) * if negative { -1 } else { 1 })
        }),
    }
}
