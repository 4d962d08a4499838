use std::cell::RefCell;
use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::Duration;

use jiff::fmt::temporal::{DateTimePrinter, Pieces};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use utoipa::ToSchema;

use crate::{Error, Result};

/// RFC 3339, in UTC, to the millisecond. Input may have any offset.
// Inside, microseconds since 1970: each entry of a log has its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, ToSchema)]
#[schema(value_type = String, format = DateTime, example = "2027-01-02T09:30:00.000Z")]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// The start of the year 1. An earlier time would not come back as RFC 3339 that every client reads.
    const EARLIEST: Self = Self(-62_135_596_800_000_000);

    pub fn from_seconds(seconds: i64) -> Self {
        Self(seconds.saturating_mul(1_000_000))
    }

    pub fn seconds(self) -> i64 {
        self.0.div_euclid(1_000_000)
    }

    /// The earliest time that clients, who see milliseconds, see as this one or later.
    pub fn ceil_to_millisecond(self) -> Self {
        Self((self.0 + 999).div_euclid(1000) * 1000)
    }

    /// Zero if `earlier` is not.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0).max(0) as u64)
    }
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.as_micros() as i64))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(duration.as_micros() as i64))
    }
}

impl FromStr for Timestamp {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refusal =
            "a time must be RFC 3339, such as 2027-01-02T09:30:00Z (in a query, write `+` as `%2B`)";
        // The last day of the year 9999, with which many programs say "never", is just past jiff's range.
        let latest = Self::from_seconds(jiff::Timestamp::MAX.as_second());
        let is_never = |it: Pieces| it.date().year() == 9999 && it.offset().is_some();
        match text.parse::<jiff::Timestamp>() {
            Ok(time) => Ok(Self(time.as_microsecond()).clamp(Self::EARLIEST, latest)),
            Err(_) if Pieces::parse(text).is_ok_and(is_never) => Ok(latest),
            Err(_) => Err(Error::invalid(refusal)),
        }
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.3}", jiff::Timestamp::from_microsecond(self.0).unwrap_or_default())
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const MILLISECONDS: DateTimePrinter = DateTimePrinter::new().precision(Some(3));
        thread_local! {
            /// The messages of a round and their acks share a few milliseconds.
            static LAST: RefCell<(Option<i64>, String)> = RefCell::default();
        }
        if !serializer.is_human_readable() {
            return self.0.serialize(serializer);
        }
        LAST.with_borrow_mut(|(printed, text)| {
            let millisecond = Some(self.0.div_euclid(1000));
            if *printed != millisecond {
                let time = jiff::Timestamp::from_microsecond(self.0).map_err(ser::Error::custom)?;
                (*printed, *text) = (millisecond, MILLISECONDS.timestamp_to_string(&time));
            }
            serializer.serialize_str(text)
        })
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
        } else {
            i64::deserialize(deserializer).map(Self)
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn a_time_is_written_the_same_whatever_was_written_before_it() {
        let random = &mut StdRng::seed_from_u64(0);
        for around in [Timestamp::EARLIEST.0 + 2000, 0, 1_800_000_000_000_000] {
            for _ in 0..1000 {
                let time = Timestamp(around + random.random_range(-2000..2000));
                assert_eq!(serde_json::to_value(time).unwrap(), time.to_string());
            }
        }
    }
}
