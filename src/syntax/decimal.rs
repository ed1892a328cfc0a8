//! The exact value of a number as it is written.

use crate::algebra::Rat;

/// `-0.25` or `2.5e-3`, unless its power of ten is past `largest_exponent`.
pub fn decimal(text: &str, largest_exponent: usize) -> Option<Rat> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent = exponent.parse::<isize>().ok().filter(|exponent| exponent.unsigned_abs() <= largest_exponent)?;
    if whole.contains('/') || !fraction.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let (value, shift) = (format!("{whole}{fraction}").parse::<Rat>().ok()?, exponent - fraction.len() as isize);
    let power = Rat::from(10).pow(shift.unsigned_abs() as u32);
    Some(if shift < 0 { value / power } else { value * power })
}
