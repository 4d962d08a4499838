//! From the state of a log and some requests to one commit: numbering and nonces here, and what each
//! request changes in the files beside this one. A request that is refused has changed nothing.

mod marks;
mod messages;
mod upkeep;

use std::collections::{BTreeMap, BTreeSet};

use super::{Intent, OVERHEAD_BYTES, Request, Whose};
use crate::model::*;
use crate::ports::Commit;
use crate::{Error, Result};

/// What became of a request, provided that the plan is committed.
#[derive(Debug)]
pub struct Placed {
    /// Of the entry that stands for the request.
    pub showing: Showing,
    /// The files that the entry let go of.
    pub released: Vec<FileId>,
    pub status: Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The plan writes it.
    Written,
    /// An earlier attempt at this very request landed after all.
    Landed,
    /// The log had it, but nobody is known to have published it.
    Unfinished,
    /// There is nothing to publish.
    Finished,
}

pub struct Plan {
    commit: Commit,
    /// The entries from the store that the requests refer to, as they stand in this plan.
    stored: BTreeMap<Seq, Entry>,
    changed: BTreeSet<Seq>,
    now: Timestamp,
    run: u32,
}

/// What the store had for a request.
#[derive(Clone, Copy)]
pub struct Found {
    /// Where its label points.
    own: Option<Position>,
    /// In slow mode, the sender's last message.
    last_sent: Option<Position>,
}

/// What carrying out a request came to.
enum Effect {
    Appended(Position),
    /// The request took no `seq`, and is answered with this entry.
    Silent(Seq),
}

impl Request {
    fn slowed_sender(&self) -> Option<UserKey> {
        match &self.intent {
            Intent::Send { message, interval: Some(_) } => message.from.as_ref().map(|author| author.key),
            _ => None,
        }
    }

    pub fn labels(&self) -> impl Iterator<Item = Label> {
        std::iter::once(self.label).chain(self.slowed_sender().map(Label::sender))
    }

    /// Takes the positions of its `labels`.
    pub fn found(&self, head: &Head, positions: &mut impl Iterator<Item = Option<Position>>) -> Found {
        let own = positions.next().flatten();
        let last_sent =
            self.slowed_sender().and_then(|user| head.last_sent_by(user).max(positions.next().flatten()));
        Found { own, last_sent }
    }

    /// The entries that `Plan::place` needs, besides their parents.
    pub fn refers_to(&self, head: &Head, found: Found) -> impl Iterator<Item = Seq> {
        let labelled = [found.own, found.last_sent].into_iter().flatten().map(|position| position.seq);
        labelled.chain(self.intent.refers_to(head.end.seq))
    }
}

impl Plan {
    pub fn new(log: LogKey, head: Head, stored: BTreeMap<Seq, Entry>, now: Timestamp, run: u32) -> Self {
        let (appended, rewritten, labels, listed) = Default::default();
        let commit = Commit { log, expected: head, head, appended, rewritten, labels, listed };
        Self { commit, stored, changed: BTreeSet::new(), now, run }
    }

    pub fn place(&mut self, request: &Request, found: Found) -> Result<Placed> {
        if let Intent::Update { target, permitted: Whose::Only(author), .. } = request.intent
            && self.message(target)?.from.as_ref().map(|it| it.key) != author
        {
            return Err(Error::forbidden(format!("message {target} is somebody else's")));
        }
        // A recall clears reactions and pins, whatever their labels say.
        if let Intent::React { target, added: true, .. } | Intent::Pin { target, pinned: true, .. } =
            request.intent
        {
            self.live_message(target)?;
        }
        let planned = self.commit.labels.iter().find(|(label, _)| *label == request.label).map(|it| it.1);
        let earlier = planned.or(found.own).map(|position| position.seq);
        if let Some(entry) = self.labelled(earlier)?.filter(|entry| request.intent.is_done_by(entry)) {
            return self.repeat(request, entry, planned.is_some());
        }
        let effect = match &request.intent {
            Intent::Confirm { refusal, .. } => return Err(refusal.clone()),
            Intent::Send { message, interval } => {
                if let Some((sender, interval)) = request.slowed_sender().zip(*interval) {
                    self.check_interval(sender, found.last_sent, interval)?;
                }
                self.send(message.clone())?
            }
            Intent::Update { target, revision, .. } => self.update(*target, revision)?,
            Intent::React { target, by, reaction, added: true } => self.react(*target, by, reaction)?,
            Intent::React { target, by, reaction, added: false } => {
                self.unreact(*target, by, reaction, earlier)?
            }
            Intent::Pin { target, by, pinned } => self.pin(*target, by, *pinned)?,
            Intent::Erase { user, entries } => self.erase(*user, entries),
            Intent::Expire { through } => self.expire(*through),
        };
        match effect {
            Effect::Silent(seq) => self.placed(seq, Status::Finished),
            Effect::Appended(position) => {
                if planned.is_some() {
                    self.commit.labels.retain(|(label, _)| *label != request.label);
                }
                self.commit.labels.push((request.label, position));
                self.placed(position.seq, Status::Written)
            }
        }
    }

    /// `None` if there is nothing to write.
    pub fn finish(mut self) -> Option<Commit> {
        if self.commit.appended.is_empty() {
            if self.changed.is_empty() {
                return None;
            }
            self.commit.head.revision += 1;
            self.changed.insert(self.commit.head.end.seq);
        }
        self.commit.rewritten = self.changed.iter().filter_map(|seq| self.stored.remove(seq)).collect();
        Some(self.commit)
    }

    /// For a request that `entry` has done.
    fn repeat(&self, request: &Request, entry: &Entry, is_planned: bool) -> Result<Placed> {
        let status = match entry.run {
            _ if is_planned => Status::Finished,
            run if request.attempted_in == Some(run) => Status::Landed,
            run if run == self.run => Status::Finished,
            _ => Status::Unfinished,
        };
        // A true retry brings its content again, which masking makes four times smaller at most. One
        // that brings far less has not paid for sending the message out once more.
        let bytes = entry.message().and_then(|it| it.content.as_ref()).map_or(0, |it| it.as_str().len());
        let is_unpaid = bytes > 4 * (request.intent.content_bytes() + OVERHEAD_BYTES);
        self.placed(
            entry.seq(),
            if status == Status::Unfinished && is_unpaid { Status::Finished } else { status },
        )
    }

    fn placed(&self, seq: Seq, status: Status) -> Result<Placed> {
        let entry = self.entry(seq).ok_or_else(|| missing_entry(seq))?;
        let released = match &entry.body {
            Body::Update { released, .. } | Body::Erasure { released, .. } => released.clone(),
            _ => Vec::new(),
        };
        Ok(Placed { showing: Showing::of(entry, |seq| self.entry(seq)), released, status })
    }

    fn append(&mut self, body: Body) -> Position {
        let (at, end) = (self.next_time(), self.commit.head.end);
        let messages = end.messages + u64::from(matches!(body, Body::Message(_)));
        let position = Position { seq: end.seq + 1, messages };
        (self.commit.head.end, self.commit.head.at) = (position, at);
        self.commit.appended.push(Entry { position, at, run: self.run, body });
        position
    }

    fn next_time(&self) -> Timestamp {
        self.now.max(Timestamp(self.commit.head.at.0 + 1))
    }

    fn list(&mut self, list: List, seq: Seq, is_member: bool) {
        self.commit.listed.insert((list, seq), is_member);
    }

    /// A stored entry past the expected head means that the commit will conflict, so either would do.
    fn entry(&self, seq: Seq) -> Option<&Entry> {
        self.stored.get(&seq).or_else(|| self.commit.appended.get(self.place_among_appended(seq)?))
    }

    /// Marks it as one to write again.
    fn body_mut(&mut self, seq: Seq) -> Option<&mut Body> {
        let place = self.place_among_appended(seq);
        let entry = match self.stored.get_mut(&seq) {
            Some(stored) => {
                self.changed.insert(seq);
                stored
            }
            None => self.commit.appended.get_mut(place?)?,
        };
        Some(&mut entry.body)
    }

    fn place_among_appended(&self, seq: Seq) -> Option<usize> {
        usize::try_from(seq.checked_sub(self.commit.expected.end.seq + 1)?).ok()
    }

    /// The entry that a label points to, which may be missing only if it has expired.
    fn labelled(&self, seq: Option<Seq>) -> Result<Option<&Entry>> {
        match seq.map(|seq| (seq, self.entry(seq))) {
            Some((seq, None)) if seq > self.commit.head.expired.seq => Err(missing_entry(seq)),
            found => Ok(found.and_then(|(_, entry)| entry)),
        }
    }

    fn message(&self, seq: Seq) -> Result<&StoredMessage> {
        let entry = self.entry(seq).filter(|_| seq > self.commit.head.expired.seq);
        entry.and_then(Entry::message).ok_or_else(|| no_such_message(seq))
    }

    /// Refuses one that is recalled.
    fn live_message(&self, seq: Seq) -> Result<&StoredMessage> {
        self.message(seq).and_then(|it| it.content.as_ref().map(|_| it).ok_or_else(|| was_recalled(seq)))
    }

    /// Does nothing if the entry is no message, or no longer.
    fn change_message(&mut self, seq: Seq, change: impl FnOnce(&mut StoredMessage)) {
        if self.message(seq).is_ok()
            && let Some(Body::Message(message)) = self.body_mut(seq)
        {
            change(message);
        }
    }
}
