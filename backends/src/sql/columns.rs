//! How the model's types stand in columns: as integers, text and bytes, which is all that sqlx's `Any` carries.

use sqlx::Row as _;
use teahouse_chat::Result;
use teahouse_chat::model::*;

use super::cells::Cells;

#[derive(Clone, PartialEq)]
pub(crate) enum Value {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

impl Value {
    pub fn size(&self) -> usize {
        match self {
            Self::Null | Self::Integer(_) => size_of::<i64>(),
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
        }
    }
}

pub(crate) trait Column: Sized {
    fn value(&self) -> Value;
    fn read(row: &Cells, index: usize) -> Result<Self>;
}

/// Gives a row's columns one after another.
pub(crate) struct Row {
    row: Cells,
    next: usize,
}

impl Row {
    pub fn new(row: Cells) -> Self {
        Self { row, next: 0 }
    }

    pub fn take<T: Column>(&mut self) -> Result<T> {
        self.next += 1;
        T::read(&self.row, self.next - 1)
    }
}

/// For a key of any table.
impl Column for Value {
    fn value(&self) -> Value {
        self.clone()
    }

    fn read(row: &Cells, index: usize) -> Result<Self> {
        let Cells::Plain(plain) = row else { return Err(undecodable("a packed key")) };
        let integer = plain.try_get(index).map(Self::Integer);
        integer.or_else(|_| row.get(index).map(Self::Bytes))
    }
}

impl<T: Column> Column for Option<T> {
    fn value(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::value)
    }

    fn read(row: &Cells, index: usize) -> Result<Self> {
        (!row.is_null(index)).then(|| T::read(row, index)).transpose()
    }
}

/// `Types… => Variant(stored type), |it| to the stored type, |stored| back`
macro_rules! columns {
    ($($type:ty),+ => $variant:ident($stored:ty), |$it:ident| $to:expr, |$raw:ident| $from:expr) => {$(
        impl Column for $type {
            fn value(&self) -> Value {
                let $it = self;
                Value::$variant($to)
            }

            fn read(row: &Cells, index: usize) -> Result<Self> {
                let $raw: $stored = row.get(index)?;
                Ok($from)
            }
        }
    )+};
}

/// An enum, stored as its value's place in the list. Add new values at the end.
macro_rules! numbered {
    ($type:ty: $values:expr) => {
        columns!($type => Integer(i64),
            |it| $values.iter().position(|value| value == it).expect("every value is listed") as i64,
            |number| *$values.get(number as usize).ok_or_else(|| undecodable(stringify!($type)))?);
    };
}

columns!(u16, u32 => Integer(i64), |it| i64::from(*it), |it| it.try_into().map_err(undecodable)?);
columns!(u64, usize => Integer(i64), |it| i64::try_from(*it).unwrap_or(i64::MAX), |it| it.try_into().map_err(undecodable)?);
columns!(i64 => Integer(i64), |it| *it, |it| it);
columns!(JobId, DeviceId => Bytes(Vec<u8>), |it| it.0.to_be_bytes().into(),
    |it| Self(u128::from_be_bytes(it[..].try_into().map_err(undecodable)?)));
columns!(Lane => Bytes(Vec<u8>), |it| [it.namespace.0.to_be_bytes(), it.channel.to_be_bytes()].concat(), |it| {
    let both = i128::from_be_bytes(it[..].try_into().map_err(undecodable)?);
    Self { namespace: NamespaceKey((both >> 64) as i64), channel: both as i64 }
});
columns!(ConversationId => Bytes(Vec<u8>), |it| it.to_string().into(),
    |it| str::from_utf8(&it).map_err(undecodable)?.parse().map_err(undecodable)?);
columns!(EventType => Bytes(Vec<u8>), |it| to_bytes(it), |it| from_bytes(&it)?);
columns!(Scopes => Integer(i64), |it| it.0.into(), |it| Self(it.try_into().map_err(undecodable)?));
columns!(bool => Integer(i64), |it| i64::from(*it), |it| it != 0);
columns!(NamespaceKey, UserKey, GroupKey, NodeKey, ClientId, TokenId, SigningKeyId, FileId, ReportId, AuditId,
    UsageWriteId, IdHash, Epoch, Timestamp => Integer(i64), |it| it.0, |it| Self(it));
columns!(String => Text(String), |it| it.clone(), |it| it);
columns!(Vec<u8> => Bytes(Vec<u8>), |it| it.clone(), |it| it);
// As bytes, since a collation could make `Ann` and `ann` the same.
columns!(NamespaceId, UserId, GroupId => Bytes(Vec<u8>), |it| it.as_str().into(),
    |it| str::from_utf8(&it).map_err(undecodable)?.parse().map_err(undecodable)?);
columns!(JsonObject => Text(String), |it| it.as_str().into(), |it| Self::from_stored(it).map_err(undecodable)?);
columns!(Word => Bytes(Vec<u8>), |it| it.0.as_str().into(), |it| Self(String::from_utf8(it).map_err(undecodable)?));
columns!(Ban, Evidence, FileInfo, Automation, Address => Text(String), |it| to_json(it), |it| from_json(&it)?);
// Read as updates, so that an option that is newer than the row has its default.
columns!(Settings, Limits => Text(String), |it| to_json(it), |it| Self::default().updated(from_json(&it)?));

numbered!(Friendship: [Friendship::None, Friendship::Asked, Friendship::WasAsked, Friendship::Friends]);
numbered!(JoinPolicy: [JoinPolicy::Invite, JoinPolicy::Approval, JoinPolicy::Open]);
numbered!(HistoryPolicy: [HistoryPolicy::Joined, HistoryPolicy::All]);
numbered!(WordList: [WordList::Banned, WordList::Allowed]);
numbered!(SanctionKind: [SanctionKind::Mute, SanctionKind::Ban]);
numbered!(ReportKind: [ReportKind::Reported, ReportKind::Flagged]);
numbered!(ReportStatus: [ReportStatus::Open, ReportStatus::Resolved]);
numbered!(JobState: [JobState::Pending, JobState::Done]);
numbered!(DeliveryState: [DeliveryState::Delivered, DeliveryState::Retrying, DeliveryState::Failed, DeliveryState::Dropped]);
numbered!(FileState: [FileState::Uploading, FileState::Fresh, FileState::Lapsed, FileState::Condemned]);
numbered!(Standing: [
    Standing::Former,
    Standing::Applicant,
    Standing::Member(Role::Member),
    Standing::Member(Role::Moderator),
    Standing::Member(Role::Owner),
]);

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the model is JSON")
}

fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(undecodable)
}
