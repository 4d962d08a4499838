//! From what a caller sends to what may be stored.

use futures_util::future::try_join_all;

use crate::model::*;
use crate::rights::{Access, Finding};
use crate::room::Room;
use crate::{Actor, Chat, Error, Result};

pub(crate) const MAX_MENTIONS: usize = 100;

/// A content that has been paid for, and is yet to be approved.
pub(super) struct Draft {
    content: Content,
    json: JsonObject,
}

pub(super) struct Approved {
    pub content: JsonObject,
    pub files: Vec<FileId>,
    pub finding: Finding,
    /// It is not what the caller sent.
    pub altered: bool,
}

/// What the content is for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Send(Option<&'a Nonce>),
    Edit(Seq),
}

impl Draft {
    pub fn bytes(&self) -> usize {
        self.json.as_str().len()
    }
}

impl Chat {
    /// Checks the content's form, and counts it against the sender's rate.
    pub(super) fn draft(&self, actor: &Actor, content: Content) -> Result<Draft> {
        let draft = Draft { json: content.encode()?, content };
        self.budgets.take_message(&actor.tenant().namespace, actor.user(), draft.bytes()).map(|()| draft)
    }

    /// For an actor who may write: the right to attach, the tenant's hook, and last the word filter, which nothing
    /// gets past.
    pub(super) async fn approve(
        &self,
        actor: &Actor,
        access: &Access,
        draft: Draft,
        purpose: Purpose<'_>,
    ) -> Result<Approved> {
        let Draft { mut content, mut json } = draft;
        let mut altered = content.files.is_some();
        if altered {
            Box::pin(self.describe_files(actor, &mut content)).await?;
            json = content.encode()?;
        }
        if actor.tenant().automation.before_send.is_some()
            && let Some(rewritten) = Box::pin(self.submit_to_hook(actor, access, &json, purpose)).await?
        {
            (content, altered) = (rewritten, true);
            Box::pin(self.describe_files(actor, &mut content)).await?;
        }
        let mut finding = self.screen(actor, content.text.as_mut()).await?;
        for file in content.files.iter_mut().flatten() {
            finding = finding.and(self.screen(actor, file.name.as_mut()).await?);
        }
        altered |= finding == Finding::Masked;
        let json = if altered { content.encode()? } else { json };
        let files = match &content.files {
            Some(files) => Box::pin(self.use_files(actor.namespace(), access.room.id(), files)).await?,
            None => Vec::new(),
        };
        Ok(Approved { content: json, files, finding, altered })
    }

    async fn submit_to_hook(
        &self,
        actor: &Actor,
        access: &Access,
        content: &JsonObject,
        purpose: Purpose<'_>,
    ) -> Result<Option<Content>> {
        let Some(person) = actor.person() else { return Ok(None) };
        let (nonce, seq) = match purpose {
            Purpose::Send(nonce) => (nonce.cloned(), None),
            Purpose::Edit(seq) => (None, Some(seq)),
        };
        let (conversation, conversation_id) = (access.name(), access.room.id());
        let data = BeforeSendData {
            conversation,
            conversation_id,
            from: person.id().clone(),
            nonce,
            seq,
            content: content.clone(),
        };
        let rewritten = self.ask_hook(actor.tenant(), data).await?;
        // The hook may have taken seconds, and a right may have been taken away meanwhile.
        self.may_still_write(actor, conversation_id).await?;
        Ok(rewritten)
    }

    /// For an actor who was admitted a while ago.
    pub(crate) async fn may_still_write(
        &self,
        actor: &Actor,
        conversation: ConversationId,
    ) -> Result<Access> {
        self.readmit(actor).await?;
        let access = self.may_read(actor, &ConversationName::Id(conversation)).await?;
        self.may_write(actor, &access).await.map(|()| access)
    }

    /// Those who are named must be participants.
    pub(super) async fn mentioned(
        &self,
        access: &Access,
        mut users: Vec<UserId>,
        all: bool,
    ) -> Result<Vec<Author>> {
        if all && matches!(&access.room, Room::Group(group) if group.is_large()) && !access.moderates() {
            return Err(Error::forbidden("in a large group, only a moderator may mention everyone"));
        }
        if users.len() > MAX_MENTIONS {
            return Err(Error::invalid(format!("`mentions` may name {MAX_MENTIONS} users at most")));
        }
        let mut seen = foldhash::HashSet::default();
        users.retain(|user| seen.insert(user.clone()));
        try_join_all(users.iter().map(|user| self.insist(|| self.participant(&access.room, user)))).await
    }

    async fn participant(&self, room: &Room, id: &UserId) -> Result<Author> {
        let absent = || Error::invalid(format!("`mentions` names `{id}`, who is not in this conversation"));
        let key = self.cache.account_by_id(room.namespace(), id).await?.ok_or_else(absent)?.key;
        let is_in = match room {
            Room::Direct(one, other) => [one.key, other.key].contains(&key),
            Room::Group(group) => {
                self.cache.membership(group.key, key).await?.is_some_and(|it| it.role().is_some())
            }
        };
        is_in.then(|| Author { key, id: id.clone() }).ok_or_else(absent)
    }
}
