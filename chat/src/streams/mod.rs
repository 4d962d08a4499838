//! Messages whose text comes in pieces. A piece goes to readers at once and is stored by nobody; the
//! stream's [`keeper`] saves the text every second, and finishes the message however the stream ends.

mod keeper;
mod places;
mod text;

use std::sync::Arc;
use std::time::Duration;

use dashmap::DashMap;
use parking_lot::Mutex;
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use self::places::Places;
use self::text::Text;
use crate::model::*;
use crate::room::Room;
use crate::sequencer::Intent;
use crate::services::stopping;
use crate::{Actor, Chat, Error, Result, Sent};

const PAUSE_WHEN_TOO_FAST: Duration = Duration::from_millis(20);

/// The open streams of this node.
#[derive(Default)]
pub(crate) struct Streams {
    open: DashMap<(LogKey, Seq), Arc<Live>>,
    places: Places,
    keepers: TaskTracker,
    closing: CancellationToken,
}

/// What a stream's sender and its keeper share.
struct Live {
    actor: Actor,
    room: Room,
    seq: Seq,
    text: Mutex<Text>,
    ended: CancellationToken,
}

/// The sender's end. Dropping it finishes the message with what it has.
pub struct Stream {
    live: Arc<Live>,
    keeper: JoinHandle<Result<Sent>>,
    _ends: DropGuard,
}

impl Streams {
    pub fn bring_up_to_date(&self, log: LogKey, mut entry: Entry) -> Entry {
        if entry.extras().is_some_and(|extras| extras.streaming.is_some())
            && let Some(live) = self.open.get(&(log, entry.seq())).map(|it| it.clone())
            && let Body::Message(message) = &mut entry.body
        {
            message.content = live.text.lock().shown().encode().ok().or(message.content.take());
        }
        entry
    }

    /// For a message that was recalled. On another node, its next save finds that out.
    pub fn cut_off(&self, log: LogKey, seq: Seq) {
        self.open.get(&(log, seq)).inspect(|live| live.ended.cancel());
    }

    /// Finishes them all.
    pub async fn drain(&self) {
        self.closing.cancel();
        self.keepers.close();
        self.keepers.wait().await;
    }
}

impl Stream {
    pub fn has_ended(&self) -> bool {
        self.live.ended.is_cancelled()
    }

    /// Returns when the whole message is stored.
    pub async fn finish(self) -> Result<Sent> {
        self.live.ended.cancel();
        self.keeper.await.map_err(stopping)?
    }
}

impl Chat {
    /// Stores the message with an empty text; any text of `new` is its first piece. If the nonce was used
    /// before, the answer is that message and no stream.
    pub async fn open_stream(
        &self,
        actor: &Actor,
        conversation: &ConversationName,
        mut new: NewMessage,
    ) -> Result<(Sent, Option<Stream>)> {
        check_no_hook_is_passed(actor)?;
        let places = self.streams.places.take(actor)?;
        let first_piece = new.content.text.replace(String::new()).unwrap_or_default();
        let mut submission = self.check_send(actor, conversation, new, None).await?;
        if let Intent::Send { message, .. } = &mut submission.intent {
            message.extras_mut().streaming = Some(self.ports.clock.now());
        }
        let room = submission.room.clone();
        let mut sent = self.write(actor, submission).await?;
        if sent.repeated {
            return Ok((sent, None));
        }
        // The sender's own copy must start empty too, or it would not match the offsets of what follows.
        sent.altered = true;
        let (text, ended) =
            (Mutex::new(Text::new(&sent.message.content)?), self.streams.closing.child_token());
        let live =
            Arc::new(Live { actor: actor.clone(), room, seq: sent.message.seq, text, ended: ended.clone() });
        let chat = self.me.upgrade().ok_or(()).map_err(stopping)?;
        self.streams.open.insert((live.room.log(), live.seq), live.clone());
        let keeper = self.streams.keepers.spawn(keeper::keep(chat, live.clone(), places).in_current_span());
        let mut stream = Stream { live, keeper, _ends: ended.drop_guard() };
        self.append(actor, &mut stream, &first_piece).await?;
        Ok((sent, Some(stream)))
    }

    /// A piece that is refused ends the stream, since the text would have a hole.
    pub async fn append(&self, actor: &Actor, stream: &mut Stream, piece: &str) -> Result<()> {
        self.try_append(actor, &stream.live, piece).await.inspect_err(|_| stream.live.ended.cancel())
    }

    async fn try_append(&self, actor: &Actor, live: &Live, piece: &str) -> Result<()> {
        if piece.is_empty() {
            return Ok(());
        }
        self.pay_for_piece(actor, piece).await;
        check_no_hook_is_passed(actor)?;
        let room = self.may_still_write(actor, live.room.id()).await?.room;
        let policy = actor.tenant().namespace.settings.word_filter;
        let screen = self.cache.screen(actor.namespace()).await?.filter(|_| policy != WordFilter::Flag);
        let (offset, text) = {
            let mut text = live.text.lock();
            if live.ended.is_cancelled() {
                return Err(stream_closed());
            }
            text.append(piece, screen.as_deref(), policy)?
        };
        if text.is_empty() {
            return Ok(());
        }
        let message_seq = live.seq;
        let except = actor.person().and_then(|it| it.socket).map_or(Except::Nobody, Except::Socket);
        let cover = room.has_late_joiners().then_some(Cover { about: message_seq, frame: None });
        let heard = room.audiences().filter(|(topic, _)| self.courier.may_be_heard(*topic, except));
        let delivery = |(topic, conversation)| {
            let piece = PieceFrame {
                conversation,
                conversation_id: room.id(),
                message_seq,
                offset,
                text: text.clone(),
            };
            Delivery {
                except,
                cover: cover.clone(),
                ..Delivery::new(room.namespace(), topic, &ServerFrame::Piece(piece))
            }
        };
        // Pieces are provisional: readers who miss one get the text when it is saved.
        let _ = self.courier.deliver(&heard.map(delivery).collect::<Vec<_>>()).await;
        Ok(())
    }

    /// Past a limit, it waits.
    async fn pay_for_piece(&self, actor: &Actor, piece: &str) {
        let (namespace, sender) = (&actor.tenant().namespace, actor.user());
        while self.budgets.check_message(namespace, sender).and_then(|()| self.count_request(actor)).is_err()
        {
            tokio::time::sleep(PAUSE_WHEN_TOO_FAST).await;
        }
        self.budgets.charge_piece(namespace, sender, piece.len());
    }
}

fn check_no_hook_is_passed(actor: &Actor) -> Result<()> {
    if actor.tenant().automation.before_send.is_some() && actor.person().is_some_and(|it| it.token.is_some())
    {
        return Err(Error::forbidden(
            "pieces would get past the before-send hook, so only an admin may stream here",
        ));
    }
    Ok(())
}
