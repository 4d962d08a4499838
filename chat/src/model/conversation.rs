use std::fmt;
use std::str::FromStr;

use serde::Serialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::{GroupId, GroupKey, LogKey, Message, NamespaceKey, Seq, Timestamp, UserId, UserKey};
use crate::{Error, Result};

/// Opaque, the same for everyone, and never reused.
// It spells out the internal keys, so resolving one needs no table of conversations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ToSchema)]
#[schema(value_type = String)]
pub struct ConversationId(pub Between);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Between {
    /// The lower key first.
    Users(UserKey, UserKey),
    Members(GroupKey),
}

impl ConversationId {
    pub fn direct(one: UserKey, other: UserKey) -> Self {
        Self(Between::Users(one.min(other), one.max(other)))
    }

    pub fn group(group: GroupKey) -> Self {
        Self(Between::Members(group))
    }

    /// The other side, if it is direct.
    pub fn partner_of(self, user: UserKey) -> Option<UserKey> {
        let Between::Users(one, other) = self.0 else { return None };
        Some(if one == user { other } else { one })
    }

    /// Every part has a fixed length, so no two conversations hash the same bytes.
    pub fn log_key(self, namespace: NamespaceKey) -> LogKey {
        let hash = Sha256::new().chain_update(namespace.0.to_be_bytes());
        let hash = match self.0 {
            Between::Users(a, b) => {
                hash.chain_update(b"d").chain_update(a.0.to_be_bytes()).chain_update(b.0.to_be_bytes())
            }
            Between::Members(group) => hash.chain_update(b"g").chain_update(group.0.to_be_bytes()),
        };
        let hash = hash.finalize();
        LogKey(std::array::from_fn(|index| hash[index]))
    }
}

impl fmt::Display for ConversationId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Between::Users(a, b) => f.write_str("d").and(a.fmt(f)).and(b.fmt(f)),
            Between::Members(group) => f.write_str("g").and(group.fmt(f)),
        }
    }
}

impl FromStr for ConversationId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || match text.split_at_checked(1)? {
            ("d", keys) => {
                let (a, b) = keys.split_at_checked(16)?;
                Some(Self::direct(a.parse().ok()?, b.parse().ok()?))
            }
            ("g", key) => Some(Self::group(key.parse().ok()?)),
            _ => None,
        };
        parse().ok_or_else(|| {
            Error::invalid("a conversation is `user:<id>`, `group:<id>` or a `conversation_id`")
        })
    }
}

as_string!(ConversationId);

/// `user:<the other user>`, `group:<group id>`, or a `conversation_id`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConversationName {
    User(UserId),
    Group(GroupId),
    Id(ConversationId),
}

impl fmt::Display for ConversationName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::User(user) => f.write_str("user:").and(user.fmt(f)),
            Self::Group(group) => f.write_str("group:").and(group.fmt(f)),
            Self::Id(id) => id.fmt(f),
        }
    }
}

impl FromStr for ConversationName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once(':') {
            Some(("user", id)) => id.parse().map(Self::User),
            Some(("group", id)) => id.parse().map(Self::Group),
            _ => text.parse().map(Self::Id),
        }
    }
}

as_string!(ConversationName);

impl utoipa::PartialSchema for ConversationName {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        let description = "`user:<the other user>`, `group:<group id>`, or a `conversation_id`.";
        let string = utoipa::openapi::ObjectBuilder::new().schema_type(utoipa::openapi::Type::String);
        string.description(Some(description)).examples(["user:bob"]).into()
    }
}

impl ToSchema for ConversationName {}

/// A conversation as the caller sees it.
#[derive(Debug, Serialize, ToSchema)]
pub struct Conversation {
    pub conversation: ConversationName,
    pub conversation_id: ConversationId,
    /// The other user's, or the group's.
    pub name: Option<String>,
    pub avatar_url: Option<String>,
    /// Where the log starts for the caller.
    #[schema(value_type = u64)]
    pub first_seq: Seq,
    /// The log's last entry when the caller joined the group, and 0 in a direct conversation.
    #[schema(value_type = u64)]
    pub joined_seq: Seq,
    /// The log's last entry, of any kind.
    #[schema(value_type = u64)]
    pub last_seq: Seq,
    #[schema(value_type = u64)]
    pub read_seq: Seq,
    /// The messages of others after `read_seq` that are not recalled.
    pub unread: u64,
    /// Those of them that mention the caller, or everyone.
    pub unread_mentions: u64,
    pub last_message: Option<Message>,
    pub muted: bool,
    /// When the mute ends, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub muted_until: Option<Timestamp>,
    pub archived: bool,
}

/// For the badge.
#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
pub struct UnreadTotal {
    /// In the conversations that are not muted.
    pub unread: u64,
    /// How many of those have any.
    pub conversations: u64,
    /// In all conversations.
    pub unread_mentions: u64,
}

/// How far a participant has read.
#[derive(Debug, Serialize, ToSchema)]
pub struct Receipt {
    pub user: UserId,
    #[schema(value_type = u64)]
    pub read_seq: Seq,
}
