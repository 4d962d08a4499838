//! The names that operators, tenants and clients choose. Holding one means that it was checked.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Error, Result};

macro_rules! id {
    ($(#[$attribute:meta])* $name:ident($text:ty), $what:literal, $fault:ident) => {
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        $(#[$attribute])*
        #[serde(try_from = "CompactString")]
        pub struct $name($text);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<CompactString> for $name {
            type Error = Error;

            fn try_from(text: CompactString) -> Result<Self> {
                match $fault(&text) {
                    None => Ok(Self(text.into())),
                    Some(fault) => Err(Error::invalid(format!("{} {fault}", $what))),
                }
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                CompactString::from(text).try_into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

id!(
    /// The name of a tenant.
    #[schema(value_type = String, pattern = "^[a-z0-9][a-z0-9-]{0,62}$", example = "acme")]
    NamespaceId(CompactString), "a namespace id", namespace_id_fault
);
id!(
    /// 1 to 255 bytes of any Unicode, compared byte for byte. No `/`, control character or outer white
    /// space, and not `.` or `..`.
    #[schema(value_type = String, example = "ann")]
    UserId(CompactString), "a user id", tenant_id_fault
);
id!(
    /// As a user id.
    #[schema(value_type = String, example = "team")]
    GroupId(CompactString), "a group id", tenant_id_fault
);
id!(
    /// 1 to 255 bytes that the sender picks, new for each message and the same for each retry of it.
    // Shared, since a UUID is too long for a `CompactString` to hold without allocating.
    #[schema(value_type = String)]
    Nonce(Arc<str>), "a nonce", length_fault
);

fn length_fault(text: &str) -> Option<&'static str> {
    (!(1..=255).contains(&text.len())).then_some("must be 1 to 255 bytes long")
}

fn tenant_id_fault(id: &str) -> Option<&'static str> {
    length_fault(id).or(if id.contains('/') {
        Some("may not contain `/`")
    } else if id.contains(char::is_control) {
        Some("may not contain control characters")
    } else if id.trim() != id {
        Some("may not start or end with white space")
    } else if matches!(id, "." | "..") {
        Some("may not be `.` or `..`")
    } else {
        None
    })
}

fn namespace_id_fault(id: &str) -> Option<&'static str> {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let valid = (1..=63).contains(&id.len()) && id.bytes().all(allowed) && !id.starts_with('-');
    (!valid).then_some("must be 1 to 63 of `a-z`, `0-9` and `-`, and not start with `-`")
}
