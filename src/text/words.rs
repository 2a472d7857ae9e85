//! Numbers as people read them.

use std::fmt;

use super::redact::{Redacted, Safe, redacted};

/// A number with this many digits after the point.
pub(crate) struct Decimal(pub f64, pub usize);

/// A whole number with zeros before it, up to this many digits.
pub(super) struct Padded(pub u64, pub usize);

impl Safe for Decimal {}
impl Safe for Padded {}

impl fmt::Display for Decimal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.*}", self.1, self.0)
    }
}

impl fmt::Display for Padded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:01$}", self.0, self.1)
    }
}

/// "1 call", "2 calls".
pub(crate) fn count(number: usize, noun: &'static str) -> Redacted {
    let plural = if number == 1 { "" } else { "s" };
    redacted!("{} {}{}", grouped(number as u64), noun, plural)
}

/// "12,345".
pub(crate) fn grouped(number: u64) -> Redacted {
    if number < 1000 {
        return Redacted::of(number);
    }
    redacted!("{},{}", grouped(number / 1000), Padded(number % 1000, 3))
}

pub(crate) fn dollars(cost: f64) -> Redacted {
    let digits = if cost > 0.0 && cost < 0.01 { 4 } else { 2 };
    redacted!("${}", Decimal(cost, digits))
}

/// "45s", "12m", "3h 05m", "2d 4h".
pub(crate) fn duration(milliseconds: i64) -> Redacted {
    let minutes = milliseconds / 60_000;
    match minutes {
        ..1 => redacted!("{}s", milliseconds / 1000),
        1..60 => redacted!("{}m", minutes),
        60..2880 => redacted!("{}h {}m", minutes / 60, Padded(minutes as u64 % 60, 2)),
        _ => redacted!("{}d {}h", minutes / 1440, minutes % 1440 / 60),
    }
}

/// "950", "1.5k", "120k", "1.2M".
pub(crate) fn compact(number: f64) -> Redacted {
    let (scaled, unit) = match number {
        ..1000.0 => return grouped(number.round() as u64),
        ..999_500.0 => (number / 1e3, "k"),
        ..999_500_000.0 => (number / 1e6, "M"),
        _ => (number / 1e9, "B"),
    };
    let digits = Redacted::of(Decimal(scaled, usize::from(scaled < 10.0)));
    redacted!("{}{}", digits.part(|digits| digits.trim_end_matches(".0")), unit)
}
