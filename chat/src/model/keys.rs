//! Internal identities. They are random and never reused, so whatever is made again under an old
//! name starts empty, and they stay unique when data moves between servers.

use std::fmt;
use std::str::FromStr;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Timestamp;
use crate::{Error, Result};

macro_rules! key {
    ($($(#[$attribute:meta])* $name:ident),* $(,)?) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub i64);

        impl $name {
            /// Comes before every real one.
            pub const NONE: Self = Self(0);

            pub fn random() -> Self {
                Self(rand::random_range(1..i64::MAX))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write_hex(self.0, f)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let key = i64::from_str_radix(text, 16).ok().map(Self).filter(|key| key.to_string() == text);
                key.ok_or_else(|| Error::invalid("this is not an id that the server gave out"))
            }
        }

        // Hexadecimal in JSON, where JavaScript would round the number; eight bytes in storage.
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() {
                    serializer.collect_str(self)
                } else {
                    self.0.to_be_bytes().serialize(serializer)
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if deserializer.is_human_readable() {
                    String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
                } else {
                    Deserialize::deserialize(deserializer).map(i64::from_be_bytes).map(Self)
                }
            }
        }
    )*};
}

/// As `{:016x}`, without the cost of its padding: every frame has keys.
fn write_hex(key: i64, f: &mut fmt::Formatter) -> fmt::Result {
    let mut digits = [0; 16];
    hex::encode_to_slice(key.to_be_bytes(), &mut digits).map_err(|_| fmt::Error)?;
    f.write_str(str::from_utf8(&digits).map_err(|_| fmt::Error)?)
}

key! {
    NamespaceKey,
    UserKey,
    GroupKey,
    /// Names one of a namespace's keys.
    ClientId,
    /// The `jti` of a token.
    TokenId,
    /// The `kid` of a token.
    SigningKeyId,
    SocketId,
    /// Names a node for one spell of having sockets.
    NodeKey,
    WebhookId,
    IssuerId,
    FileId,
    ReportId,
    AuditId,
    UsageWriteId,
    /// Stands for a user's id where the id itself must not outlast the user.
    IdHash,
    /// Changes only when a backup is restored, which voids every position that clients hold.
    Epoch,
}

/// The bits of an ordered key that tell apart nodes which make one in the same microsecond.
const RANDOM_BITS: u32 = 11;

/// For what is listed by time: a key that is above every earlier one of this process.
pub(crate) fn ordered_key(now: Timestamp) -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    let key = first_key_at(now) | rand::random_range(0..1 << RANDOM_BITS);
    LAST.update(Relaxed, Relaxed, |last| key.max(last + 1)).saturating_add(1).max(key)
}

pub fn first_key_at(time: Timestamp) -> i64 {
    time.0.saturating_mul(1 << RANDOM_BITS)
}
