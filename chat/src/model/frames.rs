//! What the server says on a socket.

use std::cell::RefCell;

use bytes::Bytes;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Content, ConversationId, ConversationName, Epoch, FriendStatus, GroupId, HiddenFrame, JsonObject,
    MessageFrame, MessageUpdatedFrame, MessagesErasedFrame, PinFrame, ReactionFrame, Role, Seq, SocketId,
    Timestamp, UserId,
};
use crate::Error;

/// Skip the types that you do not know, but still count their `seq`.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerFrame {
    Ready(ReadyFrame),
    Ack(AckFrame),
    Error(ErrorFrame),
    Pong(PongFrame),
    Message(MessageFrame),
    MessageUpdated(MessageUpdatedFrame),
    Reaction(ReactionFrame),
    Pin(PinFrame),
    MessagesErased(MessagesErasedFrame),
    Hidden(HiddenFrame),
    Piece(PieceFrame),
    Read(ReadFrame),
    Typing(TypingFrame),
    Presence(PresenceFrame),
    Friend(FriendFrame),
    Group(GroupFrame),
    Conversation(ConversationFrame),
}

impl ServerFrame {
    /// `type` comes first, and then `ref` if there is one.
    pub fn encode(&self) -> Bytes {
        thread_local! {
            /// So that a frame takes no more memory than its bytes while it waits for its socket.
            static SCRATCH: RefCell<Vec<u8>> = RefCell::default();
        }
        SCRATCH.with_borrow_mut(|json| {
            json.clear();
            serde_json::to_writer(&mut *json, self).expect("frames are JSON");
            Bytes::copy_from_slice(json)
        })
    }

    pub fn error(reference: Option<i64>, error: Error) -> Self {
        let retry_after = error.pause_seconds();
        Self::Error(ErrorFrame { reference, code: error.code, detail: error.detail.into(), retry_after })
    }
}

/// Answers `auth`. Everything acknowledged from now on reaches this socket, or it is closed.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ReadyFrame {
    pub user: UserId,
    #[schema(value_type = String)]
    pub socket: SocketId,
    /// A new one voids every position that the client holds.
    #[schema(value_type = String)]
    pub epoch: Epoch,
}

/// The message is stored.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AckFrame {
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<i64>,
    pub conversation_id: ConversationId,
    #[schema(value_type = u64)]
    pub seq: Seq,
    pub sent_at: Timestamp,
    /// What was stored, if the server changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Content>)]
    pub content: Option<JsonObject>,
}

/// A frame was refused. The codes are those of the REST API.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ErrorFrame {
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<i64>,
    pub code: &'static str,
    pub detail: String,
    /// With `rate_limited` and `unavailable`, the seconds to wait.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u32>,
}

/// Answers `ping`.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PongFrame {
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<i64>,
}

/// More text of a message that is being streamed. It is provisional until the stream ends.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PieceFrame {
    pub conversation: ConversationName,
    pub conversation_id: ConversationId,
    #[schema(value_type = u64)]
    pub message_seq: Seq,
    /// How many Unicode code points of the text come before it.
    pub offset: usize,
    pub text: String,
}

/// The user has muted, archived or deleted a conversation for themselves, or undone that.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ConversationFrame {
    pub conversation: ConversationName,
    pub conversation_id: ConversationId,
    pub muted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub muted_until: Option<Timestamp>,
    pub archived: bool,
    #[schema(value_type = u64)]
    pub first_seq: Seq,
}

/// A participant's read mark moved.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ReadFrame {
    pub conversation: ConversationName,
    pub conversation_id: ConversationId,
    pub user: UserId,
    #[schema(value_type = u64)]
    pub read_seq: Seq,
}

/// Another participant is typing.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TypingFrame {
    pub conversation: ConversationName,
    pub conversation_id: ConversationId,
    pub user: UserId,
}

/// A friend came online or went offline.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PresenceFrame {
    pub user: UserId,
    pub online: bool,
    pub last_seen_at: Timestamp,
}

/// A friendship changed.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FriendFrame {
    pub user: UserId,
    pub status: FriendStatus,
    /// Whether it is a request of the other user's that awaits an answer.
    pub incoming: bool,
}

/// A group or its members changed.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GroupFrame {
    pub group: GroupId,
    pub conversation_id: ConversationId,
    pub event: GroupEvent,
    /// Whom it concerns, if it is about members.
    pub users: Vec<UserId>,
    /// With `role_changed`, the new role.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GroupEvent {
    Updated,
    Deleted,
    MembersAdded,
    MemberRemoved,
    RoleChanged,
    JoinRequested,
    JoinDeclined,
    Muted,
    Unmuted,
}
