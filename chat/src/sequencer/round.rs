//! One attempt at storing some batches, and what follows from its outcome.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::Sequencer;
use super::plan::{Placed, Plan, Status};
use super::queue::Batch;
use crate::courier::Signal;
use crate::metrics::{ENTRIES, ROUNDS, SETBACKS, UNLABELLED};
use crate::model::*;
use crate::ports::{Outcome, Probe, Probed};
use crate::{Error, Result};

/// Each further attempt first looks whether the one in doubt has landed.
const MAX_DOUBTS: u32 = 3;

pub(super) type Verdicts = Vec<Result<Placed>>;

impl Sequencer {
    pub(super) async fn round(self: &Arc<Self>, mut batches: Vec<Batch>) {
        let began = Instant::now();
        for batch in &mut batches {
            // Each is answered before the next is looked at, since that may be behind it on its socket.
            for late in
                batch.operations.extract_if(.., |it| it.deadline <= began || it.asker.would_overtake())
            {
                self.start_new_run();
                late.asker.answer(Err(Error::unavailable(match late.deadline <= began {
                    true => "the message store is too slow; try again",
                    false => "an earlier send of this socket failed; repeat them in order",
                })));
            }
        }
        let attempts = match self.attempt(&mut batches).await {
            Ok(attempts) => attempts,
            Err(error) => return batches.into_iter().for_each(|batch| self.fail(batch, &error)),
        };
        let (took, mut stored) = (began.elapsed(), Vec::with_capacity(batches.len()));
        ROUNDS.with_label_values(UNLABELLED).observe(took.as_secs_f64());
        for (batch, (verdicts, outcome)) in batches.into_iter().zip(attempts) {
            match outcome {
                Outcome::Committed => stored.push((batch, verdicts)),
                Outcome::Conflict | Outcome::Unknown => self.retry(batch, outcome, took),
            }
        }
        let placed = stored.iter().flat_map(|(_, verdicts)| verdicts).flatten();
        let written = placed.filter(|it| matches!(it.status, Status::Written | Status::Landed)).count();
        ENTRIES.with_label_values(UNLABELLED).inc_by(written as u64);
        let conversations: Vec<_> = stored.iter().map(|(batch, _)| batch.conversation).collect();
        self.spread(stored).await;

        let mut queue = self.queue.lock();
        for conversation in conversations {
            if queue.finish(conversation) {
                self.release_after(conversation, 2 * took);
            } else {
                queue.release(conversation);
            }
        }
    }

    /// Two round trips to the store, and more if an operation refers to earlier entries.
    async fn attempt(&self, batches: &mut [Batch]) -> Result<Vec<(Verdicts, Outcome)>> {
        self.ports.bus.health()?;
        let probe = |batch: &Batch| Probe {
            log: batch.log,
            labels: batch.operations.iter().flat_map(|operation| operation.request.labels()).collect(),
        };
        let probed = self.ports.log.probe(batches.iter().map(probe).collect()).await?;
        let mut referred = self.read_referred(batches, &probed).await?;

        let (now, run) = (self.ports.clock.now(), self.run.load(SeqCst));
        let (mut attempts, mut commits) =
            (Vec::with_capacity(batches.len()), Vec::with_capacity(batches.len()));
        let mut new_pairs = Vec::new();
        for (batch, Probed { head, positions }) in batches.iter_mut().zip(probed) {
            let mut plan =
                Plan::new(batch.log, head, referred.remove(&batch.log).unwrap_or_default(), now, run);
            let mut positions = positions.into_iter();
            let verdicts = batch.operations.iter_mut().map(|operation| {
                let verdict = plan.place(&operation.request, operation.request.found(&head, &mut positions));
                if verdict.as_ref().is_ok_and(|placed| placed.status == Status::Written) {
                    operation.request.attempted_in = Some(run);
                }
                verdict
            });
            let (verdicts, commit) = (verdicts.collect(), plan.finish());
            if let (Some(_), 0, Between::Users(one, other)) = (&commit, head.end.seq, batch.conversation.0) {
                new_pairs.push((one, other));
            }
            attempts.push((verdicts, commit.is_some()));
            commits.extend(commit);
        }

        // First, so that a crash can leave an empty conversation in an inbox but no message outside one.
        if !new_pairs.is_empty() {
            self.ports.inbox.link(new_pairs).await?;
        }
        let outcomes = if commits.is_empty() { Vec::new() } else { self.ports.log.commit(commits).await };
        let mut outcomes = outcomes.into_iter();
        let mut outcome =
            |wrote| if wrote { outcomes.next().unwrap_or(Outcome::Unknown) } else { Outcome::Committed };
        Ok(attempts.into_iter().map(|(verdicts, wrote)| (verdicts, outcome(wrote))).collect())
    }

    async fn read_referred(
        &self,
        batches: &[Batch],
        probed: &[Probed],
    ) -> Result<BTreeMap<LogKey, BTreeMap<Seq, Entry>>> {
        let mut wanted = Vec::new();
        for (batch, probed) in batches.iter().zip(probed) {
            let mut positions = probed.positions.iter().copied();
            for request in batch.operations.iter().map(|operation| &operation.request) {
                let found = request.found(&probed.head, &mut positions);
                wanted.extend(request.refers_to(&probed.head, found).map(|seq| (batch.log, seq)));
            }
        }
        let mut referred = BTreeMap::<_, BTreeMap<_, _>>::new();
        while !wanted.is_empty() {
            wanted.sort_unstable();
            wanted.dedup();
            let (entries, mut parents) = (self.ports.log.entries(wanted.clone()).await?, Vec::new());
            for ((log, seq), entry) in wanted.into_iter().zip(entries) {
                parents.extend(entry.as_ref().and_then(Entry::parent).map(|parent| (log, parent)));
                referred.entry(log).or_default().extend(entry.map(|entry| (seq, entry)));
            }
            parents.retain(|(log, seq)| !referred[log].contains_key(seq));
            wanted = parents;
        }
        Ok(referred)
    }

    fn retry(self: &Arc<Self>, batch: Batch, outcome: Outcome, round_took: Duration) {
        let conversation = batch.conversation;
        SETBACKS.with_label_values(&[if outcome == Outcome::Unknown { "doubt" } else { "conflict" }]).inc();
        let setbacks = self.queue.lock().note_setback(conversation, outcome == Outcome::Unknown);
        if setbacks.doubts >= MAX_DOUBTS {
            return self.fail(batch, &Error::unavailable("the message store cannot write; try again"));
        }
        if setbacks.conflicts >= 2 && self.queue.lock().may_complain(Instant::now()) {
            self.courier.signal(&Signal::Starving(conversation));
        }
        self.queue.lock().put_back(batch);
        self.release_after(conversation, round_took.min(Duration::from_millis(100)).mul_f32(rand::random()));
    }

    fn fail(&self, batch: Batch, error: &Error) {
        self.start_new_run();
        batch.operations.into_iter().for_each(|operation| operation.asker.answer(Err(error.clone())));
        let mut queue = self.queue.lock();
        queue.finish(batch.conversation);
        queue.release(batch.conversation);
    }

    fn release_after(self: &Arc<Self>, conversation: ConversationId, rest: Duration) {
        let sequencer = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(rest).await;
            let mut queue = sequencer.queue.lock();
            queue.release(conversation);
            sequencer.staff(&mut queue);
            sequencer.idle.notify_waiters();
        });
    }

    pub(super) fn start_new_run(&self) {
        self.run.store(rand::random(), SeqCst);
    }
}
