//! What a conversation's log holds. Every back end stores these types in postcard's encoding, so their
//! fields and the order of their variants are part of the data format.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tinyvec::ArrayVec;

use super::{FileId, Nonce, Timestamp, UserKey};
use crate::{Error, Result};

/// The number of an entry in its conversation's log: 1, 2, 3… without gaps.
pub type Seq = u64;

/// How long an entry is kept at least, even if it has expired, so that a retry finds its nonce.
pub const NONCE_MEMORY: Duration = Duration::from_secs(24 * 3600);

pub fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(64);
    encode_into(&mut bytes, value);
    bytes
}

/// As `to_bytes`, in a buffer that is used again and again.
pub fn encode_into<'a>(buffer: &'a mut Vec<u8>, value: &impl Serialize) -> &'a [u8] {
    buffer.clear();
    postcard::to_io(value, buffer).expect("stored types have known lengths")
}

pub(crate) fn digest(value: &impl Serialize) -> [u8; 16] {
    let hash = Sha256::digest(to_bytes(value));
    std::array::from_fn(|index| hash[index])
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(undecodable)
}

pub fn undecodable(cause: impl std::fmt::Display) -> Error {
    Error::backend("decoding stored data", cause)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LogKey(pub [u8; 16]);

/// A place in a log. Edits and recalls take a `seq` too, so unread counts come from `messages`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub seq: Seq,
    /// How many messages the log has up to and including `seq`.
    pub messages: u64,
}

impl Position {
    /// Bytes that compare as positions do, for a store that keeps the greater of two.
    pub fn to_sortable(self) -> [u8; 16] {
        (u128::from(self.seq) << 64 | u128::from(self.messages)).to_be_bytes()
    }

    pub fn from_sortable(bytes: &[u8]) -> Result<Self> {
        let both = u128::from_be_bytes(bytes.try_into().map_err(undecodable)?);
        Ok(Self { seq: (both >> 64) as u64, messages: both as u64 })
    }
}

/// The state of a log. The default is that of an empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub end: Position,
    /// The time of the last entry.
    pub at: Timestamp,
    pub last_message: Seq,
    pub last_message_at: Timestamp,
    /// The highest `seq` of a recalled message. Whoever has read past it needs no count of recalls.
    pub last_recalled: Seq,
    /// Likewise, of a message that mentions anyone.
    pub last_mention: Seq,
    /// The entries up to here are past the tenant's retention. Nobody sees them, and they may be gone.
    pub expired: Position,
    /// Counts the commits that appended nothing, so that every commit changes the head.
    pub revision: u64,
    /// The last message of each of the two latest senders, latest first. Sending reads all before, and
    /// this records it at no write of its own. An earlier sender is under [`Label::sender`].
    pub senders: [Option<(UserKey, Position)>; 2],
}

impl Head {
    /// Returns the label for the sender who is displaced, if one is.
    pub(crate) fn note_sender(&mut self, sender: UserKey, position: Position) -> Option<(Label, Position)> {
        let mut others = self.senders.into_iter().flatten().filter(|(user, _)| *user != sender);
        self.senders = [Some((sender, position)), others.next()];
        others.next().map(|(displaced, last_sent)| (Label::sender(displaced), last_sent))
    }

    pub(crate) fn last_sent_by(&self, user: UserKey) -> Option<Position> {
        self.senders.iter().flatten().find(|(sender, _)| *sender == user).map(|(_, position)| *position)
    }
}

/// A name under which a log remembers a position. It holds nothing that a user wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub ArrayVec<[u8; 17]>);

impl Label {
    fn new(kind: u8, of: &[u8]) -> Self {
        let mut bytes = ArrayVec::new();
        bytes.push(kind);
        bytes.extend_from_slice(of);
        Self(bytes)
    }

    /// The id of a send that can be retried.
    pub fn nonce(sender: Option<UserKey>, nonce: &Nonce) -> Self {
        Self::new(b'n', &digest(&(sender, nonce)))
    }

    /// The id of a message's recall, which happens once however often it is asked for.
    pub fn recall(target: Seq) -> Self {
        Self::new(b'r', &target.to_be_bytes())
    }

    /// Likewise, of the end of its stream.
    pub fn finish(target: Seq) -> Self {
        Self::new(b'f', &target.to_be_bytes())
    }

    /// The last entry that added or took back this reaction of the user's.
    pub fn reaction(target: Seq, user: UserKey, reaction: &str) -> Self {
        Self::new(b'x', &digest(&(target, user, reaction)))
    }

    /// The last entry that pinned or unpinned the message.
    pub fn pin(target: Seq) -> Self {
        Self::new(b'p', &target.to_be_bytes())
    }

    /// The id of any other operation, by which its node finds out whether an uncertain write landed.
    pub fn random() -> Self {
        Self::new(b'o', &rand::random::<[u8; 16]>())
    }

    /// A user's last message, once the head no longer has it.
    pub fn sender(user: UserKey) -> Self {
        Self::new(b's', &user.0.to_be_bytes())
    }

    /// Whether it may still move when the entry that it points to has expired.
    pub fn outlives_its_entry(&self) -> bool {
        self.0.starts_with(b"s")
    }
}

/// A set of entries that a log keeps in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum List {
    /// Messages that were recalled or erased, and so are not unread.
    Withdrawn,
    Pins,
    /// The replies in this message's thread.
    Thread(Seq),
    /// The entries of the reactions that this message has.
    Reactions(Seq),
    Mentions(UserKey),
    MentionsOfAll,
    /// The messages that carry the file.
    Carriers(FileId),
    FormerCarriers(FileId),
}

impl List {
    pub fn name(self) -> [u8; 9] {
        let (kind, of) = match self {
            Self::Withdrawn => (b'w', 0),
            Self::Pins => (b'p', 0),
            Self::Thread(root) => (b't', root),
            Self::Reactions(target) => (b'x', target),
            Self::Mentions(user) => (b'm', user.0 as u64),
            Self::MentionsOfAll => (b'a', 0),
            Self::Carriers(file) => (b'c', file.0 as u64),
            Self::FormerCarriers(file) => (b'f', file.0 as u64),
        };
        let mut name = [kind; 9];
        name[1..].copy_from_slice(&of.to_be_bytes());
        name
    }
}

pub(crate) fn no_such_message(seq: Seq) -> Error {
    Error::not_found(format!("the conversation has no message {seq}"))
}

pub(crate) fn was_recalled(seq: Seq) -> Error {
    Error::conflict(format!("message {seq} was recalled")).code("recalled")
}

pub(crate) fn stream_closed() -> Error {
    Error::conflict("the stream is not open").code("stream_closed")
}

pub fn missing_entry(seq: Seq) -> Error {
    Error::backend("the message store", format_args!("entry {seq} is missing from a log"))
}
