//! What follows from a commit: frames, jobs and answers.

use std::ops::Range;

use super::plan::{Placed, Status};
use super::queue::Batch;
use super::round::Verdicts;
use super::{Asker, Intent, Operation, Sent, Sequencer};
use crate::Result;
use crate::jobs::jobs_of_entry;
use crate::model::*;

/// What is yet to be told, in the order of the logs.
#[derive(Default)]
struct News {
    deliveries: Vec<Delivery>,
    jobs: Vec<Job>,
    answers: Vec<Answer>,
}

struct Answer {
    /// Its part of the deliveries.
    frames: Range<usize>,
    needs_queue: bool,
    asker: Asker,
    sent: Result<Option<Sent>>,
}

impl Sequencer {
    /// Other nodes and the queue first, since an answer promises that they have it. Then this node's frames
    /// and the answers.
    pub(super) async fn spread(&self, stored: Vec<(Batch, Verdicts)>) {
        let (mut news, now) = (News::default(), self.ports.clock.now());
        for (batch, verdicts) in stored {
            for (operation, verdict) in batch.operations.into_iter().zip(verdicts) {
                self.note(&mut news, operation, verdict, now);
            }
            // With nobody to wait for, each batch is done while the processor still has it in its cache.
            if self.courier.is_alone() && news.jobs.is_empty() {
                self.tell(&mut news, &Ok(()), &Ok(()));
            }
        }
        let jobs = std::mem::take(&mut news.jobs);
        let queueing = async { if jobs.is_empty() { Ok(()) } else { self.ports.queue.push(jobs).await } };
        let (published, queued) = tokio::join!(self.ports.bus.publish(&news.deliveries), queueing);
        if published.is_err() || queued.is_err() {
            self.start_new_run();
        }
        self.tell(&mut news, &published, &queued);
    }

    fn note(&self, news: &mut News, operation: Operation, verdict: Result<Placed>, now: Timestamp) {
        let Operation { request, tenant, room, origin, asker, .. } = operation;
        let (frames_before, jobs_before) = (news.deliveries.len(), news.jobs.len());
        let sent = verdict.map(|Placed { showing, released, status }| {
            if status != Status::Finished {
                let except = origin.map_or(Except::Nobody, Except::Socket);
                let is_heard = |topic| self.courier.may_be_heard(topic, except);
                news.deliveries.extend(room.log_deliveries(&showing, except, is_heard));
                news.jobs.extend(jobs_of_entry(&tenant, &room, &showing, &released, now));
            }
            let repeated = matches!(status, Status::Unfinished | Status::Finished);
            if !repeated && let Intent::Send { message, .. } = &request.intent {
                self.meter.note_message(tenant.key(), message.from.as_ref().map(|it| it.key));
            }
            showing.message.map(|message| Sent {
                conversation_id: room.id(),
                message,
                repeated,
                altered: false,
            })
        });
        // A repeat within this round has no jobs of its own, but stands for those of the first.
        let needs_queue =
            news.jobs.len() > jobs_before || matches!(sent, Ok(Some(Sent { repeated: true, .. })));
        news.answers.push(Answer { frames: frames_before..news.deliveries.len(), needs_queue, asker, sent });
    }

    fn tell(&self, news: &mut News, published: &Result<()>, queued: &Result<()>) {
        for Answer { frames, needs_queue, asker, sent } in news.answers.drain(..) {
            news.deliveries[frames].iter().for_each(|delivery| self.courier.deliver_here(delivery));
            asker.answer(published.clone().and(if needs_queue { queued.clone() } else { Ok(()) }).and(sent));
        }
        news.deliveries.clear();
    }
}
