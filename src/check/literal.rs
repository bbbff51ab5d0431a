//! WGSL's numeric literals.

use super::{Choice, Scalar};

/// The longer come first, since they end with the shorter.
const SUFFIXES: [(&str, Scalar); 7] = [
    ("lu", Scalar::U64),
    ("li", Scalar::I64),
    ("lf", Scalar::F64),
    ("u", Scalar::U32),
    ("i", Scalar::I32),
    ("f", Scalar::F32),
    ("h", Scalar::F16),
];

fn hexadecimal(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

fn split_suffix(text: &str) -> (&str, Option<Scalar>) {
    // In hexadecimal, an `f` is a digit unless it follows an exponent.
    let takes_float_suffix = hexadecimal(text).is_none() || text.contains(['p', 'P']);
    let mut suffixes = SUFFIXES.iter().filter(|(_, scalar)| takes_float_suffix || !scalar.is_float());
    suffixes.find_map(|&(suffix, scalar)| Some((text.strip_suffix(suffix)?, Some(scalar)))).unwrap_or((text, None))
}

/// Reads a literal of any integer type.
pub fn whole_number(text: &str) -> Option<i128> {
    let (digits, suffix) = split_suffix(text);
    let number = hexadecimal(digits).map_or(digits.parse(), |hex| i128::from_str_radix(hex, 16));
    number.ok().filter(|_| !suffix.is_some_and(Scalar::is_float))
}

/// The bits of a literal or of `inf`, or why it isn't a value of this type.
pub fn number(negative: bool, text: &str, scalar: Scalar) -> Result<u64, String> {
    let out_of_range = || format!("this is out of range for `{}`", scalar.word());
    let (digits, suffix) = if text == "inf" { (text, None) } else { split_suffix(text) };
    if let Some(other) = suffix.filter(|&suffix| suffix != scalar) {
        return Err(format!("its suffix is that of `{}`", other.word()));
    } else if !scalar.is_float() {
        let magnitude = whole_number(text).ok_or("expected a whole number")?;
        return scalar.of_integer(if negative { -magnitude } else { magnitude }).ok_or_else(out_of_range);
    }
    let magnitude = match hexadecimal(digits) {
        Some(hex) => hexadecimal_float(hex).map(|value| scalar.of_float(value)),
        None => scalar.parse_float(digits),
    };
    let bits = magnitude.ok_or("expected a number")? | if negative { scalar.top_bit() } else { 0 };
    if scalar.float(bits).is_finite() || text == "inf" { Ok(bits) } else { Err(out_of_range()) }
}

/// Reads what follows the `0x`. naga's own reader is private, and has no `f16`.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(16));
    let first = f64::from(digits.next()??);
    let value = digits.try_fold(first, |value, digit| Some(value * 16.0 + f64::from(digit?)))?;
    let exponent = (i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64).clamp(-2044, 2044);
    // The power of two may be out of range where the product isn't, so it is applied in halves.
    let power = |exponent: i64| f64::from_bits(((1023 + exponent) as u64) << 52);
    Some(value * power(exponent / 2) * power(exponent - exponent / 2))
}
