//! From a conversation's name to what the caller may do there.

use std::sync::Arc;
use std::time::Duration;

use super::Actor;
use crate::model::*;
use crate::room::Room;
use crate::{Chat, Error, Result};

/// The right to read one conversation.
#[derive(Clone)]
pub(crate) struct Access {
    pub room: Room,
    /// `None` for an admin.
    pub viewer: Option<UserKey>,
    /// Of a user in a group.
    pub membership: Option<Membership>,
}

impl Access {
    pub fn name(&self) -> ConversationName {
        self.room.name_for(self.viewer)
    }

    pub fn joined(&self) -> Position {
        self.membership.map(|membership| membership.joined).unwrap_or_default()
    }

    /// Where the group lets the log start for the viewer. A `View` may start later.
    pub fn first_seq(&self) -> Seq {
        match &self.room {
            Room::Group(group) if group.history == HistoryPolicy::Joined => self.joined().seq + 1,
            _ => 1,
        }
    }

    pub fn check_in_view(&self, seq: Seq) -> Result<()> {
        (seq >= self.first_seq()).then_some(()).ok_or_else(|| no_such_message(seq))
    }

    /// An admin does everywhere.
    pub fn moderates(&self) -> bool {
        self.viewer.is_none() || self.membership.is_some_and(|it| it.moderates())
    }

    /// The least time between two of the viewer's messages.
    pub fn slow_mode(&self) -> Option<Duration> {
        let Room::Group(group) = &self.room else { return None };
        (group.slow_mode_seconds > 0 && !self.moderates())
            .then(|| Duration::from_secs(group.slow_mode_seconds.into()))
    }
}

/// The right to write to one conversation. It holds until the cache forgets anything.
pub(crate) struct Permit {
    name: ConversationName,
    access: Access,
    generation: u64,
}

impl Permit {
    /// For an actor who has passed `may_write`.
    pub fn new(actor: &Actor, name: &ConversationName, access: &Access) -> Option<Self> {
        let generation = actor.person()?.generation;
        Some(Self { name: name.clone(), access: access.clone(), generation })
    }

    pub fn access(&self, actor: &Actor, name: &ConversationName, generation: u64) -> Option<Access> {
        let holds = self.generation == generation && self.access.viewer == actor.user() && self.name == *name;
        holds.then(|| self.access.clone())
    }
}

impl Chat {
    pub(crate) async fn may_read(&self, actor: &Actor, name: &ConversationName) -> Result<Access> {
        self.insist(|| self.resolve(actor.namespace(), actor.account(), name)).await
    }

    /// Whether somebody who may read a conversation may also send, edit and type there.
    pub(crate) async fn may_write(&self, actor: &Actor, access: &Access) -> Result<()> {
        self.insist(|| async {
            match (access.room.partner_of(access.viewer), access.membership) {
                (Some(partner), _) => self.check_reachable(actor, partner).await,
                (None, Some(membership)) => self.check_may_speak(membership).await,
                (None, None) => Ok(()),
            }
        })
        .await
    }

    async fn check_may_speak(&self, member: Membership) -> Result<()> {
        let mute = self.cache.mute(member.group, member.user).await?;
        if let Some(mute) = mute.filter(|mute| mute.holds_at(self.ports.clock.now())) {
            return Err(
                Error::forbidden(format!("you are muted in this group{}", mute.duration())).code("muted")
            );
        }
        // The role is read anew, since `insist` may have brought news of it.
        if self.cache.group(member.group).await?.is_some_and(|group| group.frozen)
            && !self.cache.membership(member.group, member.user).await?.is_some_and(|it| it.moderates())
        {
            return Err(
                Error::forbidden("the group is frozen, and only its moderators may write").code("frozen")
            );
        }
        Ok(())
    }

    /// Whether the actor may message `other` directly.
    pub(crate) async fn check_reachable(&self, actor: &Actor, other: &Account) -> Result<()> {
        match actor.user() {
            Some(user) if user != other.key => {
                let relation = self.cache.relation(user, other.key).await?;
                // Not the actor's own copy, which is older than what `insist` learns.
                let tenant = self.serving_tenant(actor.namespace()).await?;
                check_may_message(&tenant.namespace.settings, relation, &other.id)
            }
            _ => Ok(()),
        }
    }

    pub(crate) async fn resolve(
        &self,
        namespace: NamespaceKey,
        viewer: Option<&Arc<Account>>,
        name: &ConversationName,
    ) -> Result<Access> {
        let room = match (name, viewer) {
            (ConversationName::User(id), Some(me)) => {
                let partner = self.cache.account_by_id(namespace, id).await?;
                Room::Direct(me.clone(), partner.ok_or_else(|| no_such_user(id))?)
            }
            (ConversationName::User(_), None) => {
                return Err(Error::invalid(
                    "an admin names a direct conversation by its `conversation_id`, or adds `as_user`",
                ));
            }
            (ConversationName::Group(id), _) => {
                Room::Group(self.cache.group_by_id(namespace, id).await?.ok_or_else(|| no_such_group(id))?)
            }
            (ConversationName::Id(id), _) => {
                let visible = |room: &Room| match (room, viewer) {
                    (Room::Direct(one, other), Some(me)) => [one.key, other.key].contains(&me.key),
                    _ => true,
                };
                let room =
                    self.room(*id).await?.filter(|room| room.namespace() == namespace && visible(room));
                room.ok_or_else(|| Error::not_found(format!("there is no conversation `{id}`")))?
            }
        };
        let viewer = viewer.map(|account| account.key);
        let membership = match (&room, viewer) {
            (Room::Group(group), Some(user)) => {
                let membership = self.cache.membership(group.key, user).await?;
                Some(membership.filter(|it| it.role().is_some()).ok_or_else(|| not_a_member(&group.id))?)
            }
            _ => None,
        };
        Ok(Access { room, viewer, membership })
    }

    /// Of any namespace. `None` if the group or one of the users is gone.
    pub(crate) async fn room(&self, id: ConversationId) -> Result<Option<Room>> {
        Ok(match id.0 {
            Between::Members(group) => self.cache.group(group).await?.map(Room::Group),
            Between::Users(one, other) => {
                (self.cache.account(one).await?.zip(self.cache.account(other).await?))
                    .filter(|(one, other)| one.namespace == other.namespace)
                    .map(|(one, other)| Room::Direct(one, other))
            }
        })
    }
}

pub(crate) fn check_may_message(settings: &Settings, relation: Relation, other: &UserId) -> Result<()> {
    if relation.has_block() {
        return Err(blocked(other));
    }
    if settings.direct_messages == DirectMessages::Friends && relation.friendship != Friendship::Friends {
        return Err(Error::forbidden(format!("you and `{other}` are not friends")).code("not_friends"));
    }
    Ok(())
}

pub(crate) fn blocked(other: &UserId) -> Error {
    Error::forbidden(format!("there is a block between you and `{other}`")).code("blocked")
}

pub(crate) fn no_such_user(id: &UserId) -> Error {
    Error::not_found(format!("there is no user `{id}`"))
}

pub(crate) fn no_such_group(id: &GroupId) -> Error {
    Error::not_found(format!("there is no group `{id}`"))
}

pub(crate) fn not_a_member(id: &GroupId) -> Error {
    Error::forbidden(format!("you are not a member of the group `{id}`")).code("not_a_member")
}
