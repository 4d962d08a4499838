//! Sending, editing and recalling.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::drafts::{Approved, Purpose};
use crate::model::*;
use crate::rights::{Finding, Permit, Tenant};
use crate::room::Room;
use crate::sequencer::{Asker, Intent, Reply, Revision, Whose};
use crate::{Actor, Chat, Error, ErrorKind, Result, Sent, Ticket};

/// An operation that has passed its checks.
pub(crate) struct Submission {
    pub room: Room,
    pub intent: Intent,
    pub finding: Finding,
    pub altered: bool,
}

impl Submission {
    pub fn plain(room: Room, intent: Intent) -> Self {
        Self { room, intent, finding: Finding::Clean, altered: false }
    }
}

impl Chat {
    /// An admin's message is a system message.
    pub async fn send(
        &self,
        actor: &Actor,
        conversation: &ConversationName,
        new: NewMessage,
    ) -> Result<Sent> {
        self.write(actor, self.check_send(actor, conversation, new, None).await?).await
    }

    /// Returns once the message has its place in the order, so that a socket can go on to its next. Unless
    /// that fails, `reply` is called when it is stored and published, or refused.
    pub async fn start_send(
        &self,
        actor: &Actor,
        conversation: &ConversationName,
        new: NewMessage,
        ticket: Ticket,
        reply: Reply,
    ) -> Result<()> {
        let submission = self.check_send(actor, conversation, new, Some(&ticket)).await?;
        self.submit(actor, submission, Some(ticket), reply).await;
        Ok(())
    }

    /// Only the author may, who for a system message is any admin.
    pub async fn edit(
        &self,
        actor: &Actor,
        conversation: &ConversationName,
        seq: Seq,
        content: Content,
    ) -> Result<Message> {
        let draft = self.draft(actor, content)?;
        let access = self.may_read(actor, conversation).await?;
        access.check_in_view(seq)?;
        self.may_write(actor, &access).await?;
        let Approved { content, files, finding, altered } =
            self.approve(actor, &access, draft, Purpose::Edit(seq)).await?;
        let (revision, permitted) = (Revision::Edit(content, files), Whose::Only(actor.user()));
        let intent = Intent::Update { target: seq, revision, permitted };
        Ok(self.write(actor, Submission { room: access.room, intent, finding, altered }).await?.message)
    }

    /// The author, a moderator of the group or an admin may. Repeating it changes nothing.
    pub async fn recall(&self, actor: &Actor, conversation: &ConversationName, seq: Seq) -> Result<()> {
        self.budgets.take_message(&actor.tenant().namespace, actor.user(), 0)?;
        // Only the log shows that the message is another's, and so that the caller's role matters.
        self.insist(|| async {
            let access = self.resolve(actor.namespace(), actor.account(), conversation).await?;
            access.check_in_view(seq)?;
            let permitted = if access.moderates() { Whose::Anyones } else { Whose::Only(actor.user()) };
            let (log, intent) =
                (access.room.log(), Intent::Update { target: seq, revision: Revision::Recall, permitted });
            self.write(actor, Submission::plain(access.room, intent)).await?;
            self.streams.cut_off(log, seq);
            Ok(())
        })
        .await
    }

    pub(crate) async fn check_send(
        &self,
        actor: &Actor,
        conversation: &ConversationName,
        new: NewMessage,
        ticket: Option<&Ticket>,
    ) -> Result<Submission> {
        let NewMessage { nonce, content, reply_to, thread, mentions, mention_all } = new;
        let draft = self.draft(actor, content)?;
        let permitted =
            ticket.and_then(|it| it.permit().as_ref()?.access(actor, conversation, self.cache.generation()));
        let (content_bytes, is_permitted) = (draft.bytes(), permitted.is_some());
        let access = match permitted {
            Some(access) => access,
            None => Box::pin(self.may_read(actor, conversation)).await?,
        };
        let checks = async {
            let mut extras =
                Extras { reply_to, thread, mention_all: mention_all == Some(true), ..Extras::default() };
            reply_to.into_iter().chain(thread).try_for_each(|seq| access.check_in_view(seq))?;
            if mentions.is_some() || extras.mention_all {
                extras.mentions =
                    Box::pin(self.mentioned(&access, mentions.unwrap_or_default(), extras.mention_all))
                        .await?;
            }
            if !is_permitted {
                Box::pin(self.may_write(actor, &access)).await?;
                ticket.inspect(|it| *it.permit() = Permit::new(actor, conversation, &access));
            }
            Ok::<_, Error>((
                self.approve(actor, &access, draft, Purpose::Send(nonce.as_ref())).await?,
                extras,
            ))
        };
        match (checks.await, nonce) {
            (Ok((Approved { content, files, finding, altered }, extras)), nonce) => {
                let extras =
                    Some(Extras { files, ..extras }).filter(|it| *it != Extras::default()).map(Box::new);
                let message = StoredMessage {
                    from: actor.author(),
                    nonce,
                    content: Some(content),
                    updated_at: None,
                    extras,
                };
                let intent = Intent::Send { message, interval: access.slow_mode() };
                Ok(Submission { room: access.room, intent, finding, altered })
            }
            // The message may have been stored before the right was lost, and then its sender must hear so.
            (Err(refusal), Some(nonce)) if refusal.kind != ErrorKind::Unavailable => Ok(Submission::plain(
                access.room,
                Intent::Confirm { from: actor.user(), nonce, refusal, content_bytes },
            )),
            (Err(refusal), _) => Err(refusal),
        }
    }

    /// Submits, and waits for the answer.
    pub(crate) async fn write(&self, actor: &Actor, submission: Submission) -> Result<Sent> {
        let (sender, answer) = oneshot::channel();
        self.submit(actor, submission, None, Box::new(|result| drop(sender.send(result)))).await;
        answer.await.map_err(stopping)?
    }

    /// For what a job does to a log.
    pub(crate) async fn keep_up(&self, tenant: &Arc<Tenant>, room: Room, intent: Intent) -> Result<()> {
        let (sender, answer) = oneshot::channel();
        self.sequencer.submit(tenant, room, intent, None, Asker::Upkeep(sender)).await;
        answer.await.map_err(stopping)?
    }

    async fn submit(&self, actor: &Actor, submission: Submission, ticket: Option<Ticket>, mut reply: Reply) {
        let Submission { room, intent, finding, altered } = submission;
        if altered {
            reply = Box::new(|sent: Result<Sent>| reply(sent.map(|sent| Sent { altered: true, ..sent })));
        }
        if let Finding::Flagged(words) = finding {
            reply = self.flag_before(reply, room.clone(), actor.user(), words);
        }
        // Only an `ack` of a send stands in for a frame.
        let is_send = matches!(intent, Intent::Send { .. } | Intent::Confirm { .. });
        let origin = actor.person().and_then(|person| person.socket).filter(|_| is_send);
        self.sequencer.submit(actor.tenant(), room, intent, origin, Asker::Caller(reply, ticket)).await;
    }

    /// The answer waits for the flag. Should that fail, the sender's retry files it.
    fn flag_before(&self, reply: Reply, room: Room, author: Option<UserKey>, words: Vec<String>) -> Reply {
        let me = self.me.clone();
        Box::new(move |sent: Result<Sent>| match (sent, me.upgrade()) {
            (Ok(sent), Some(chat)) if !sent.message.is_recalled() => chat.spawn(|chat| async move {
                reply(chat.flag_message(&room, author, sent.message.clone(), words).await.map(|()| sent));
            }),
            (sent, _) => reply(sent),
        })
    }
}

pub(crate) fn stopping<E>(_: E) -> Error {
    Error::unavailable("the server is stopping; try again")
}
