//! Logs in RocksDB, at two puts a message.
//!
//! | Family  | Key           | Value                                               |
//! | ------- | ------------- | --------------------------------------------------- |
//! | entries | log, `!seq`   | the entry, and with a commit's last one, the head   |
//! | labels  | log, label    | a position                                          |
//! | lists   | log, item     | nothing                                             |
//!
//! The head has no key of its own: it is in the first value of its log.

use std::sync::Arc;

use async_trait::async_trait;
use foldhash::HashSet;
use foldhash::fast::RandomState;
use parking_lot::Mutex;
use quick_cache::UnitWeighter;
use quick_cache::sync::{Cache, DefaultLifecycle};
use rocksdb::{DBRawIterator, IteratorMode, PrefixRange, ReadOptions, WriteBatch};
use teahouse_chat::Result;
use teahouse_chat::model::{Body, Entry, Head, LogKey, Seq, Timestamp, UpdateKind, encode_into, from_bytes};
use teahouse_chat::ports::{Appetite, Commit, Log, Outcome, Probe, Probed, Span};
use tinyvec::ArrayVec;

use super::{bounds, item, label_is_trimmed, seq_of};
use crate::rocks::{Family, Rocks, blocking, failed, scrub_after};

const CACHED_HEADS: usize = 500_000;
/// RocksDB sorts a look-up's keys and then takes this many at a time, so more would only lengthen the sort.
const LABELS_PER_LOOK_UP: usize = 32;
/// A guess, with its label.
const BYTES_PER_ENTRY: usize = 400;

pub struct RocksLog(Arc<Store>);

struct Store {
    rocks: Arc<Rocks>,
    /// Exact, since only this process writes. A fill that a commit overtakes stores nothing.
    heads: Cache<LogKey, Head, UnitWeighter, RandomState>,
    being_written: Mutex<HashSet<LogKey>>,
}

impl RocksLog {
    /// There must be one only for each database.
    pub fn new(rocks: Arc<Rocks>) -> Self {
        let (hasher, lifecycle) = (RandomState::default(), DefaultLifecycle::default());
        let heads = Cache::with(CACHED_HEADS, CACHED_HEADS as u64, UnitWeighter, hasher, lifecycle);
        Self(Arc::new(Store { rocks, heads, being_written: Mutex::default() }))
    }
}

#[async_trait]
impl Log for RocksLog {
    fn appetite(&self) -> Appetite {
        // With a second core, one round is planned and published while the other is written.
        let parallel_commits = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(2));
        Appetite { parallel_commits, logs_per_commit: 4096 }
    }

    async fn probe(&self, probes: Vec<Probe>) -> Result<Vec<Probed>> {
        blocking(&self.0, move |store| store.probe(&probes)).await
    }

    async fn entries(&self, wanted: Vec<(LogKey, Seq)>) -> Result<Vec<Option<Entry>>> {
        blocking(&self.0, move |store| store.entries(&wanted)).await
    }

    async fn first_since(&self, log: LogKey, time: Timestamp) -> Result<Option<Seq>> {
        blocking(&self.0, move |store| store.first_since(log, time)).await
    }

    async fn lists(&self, spans: Vec<Span>) -> Result<Vec<Vec<Seq>>> {
        blocking(&self.0, move |store| spans.iter().map(|span| store.list(span)).collect()).await
    }

    async fn commit(&self, commits: Vec<Commit>) -> Vec<Outcome> {
        let count = commits.len();
        let outcomes = blocking(&self.0, move |store| Ok(store.commit(&commits))).await;
        outcomes.unwrap_or_else(|_| vec![Outcome::Unknown; count])
    }

    async fn trim(&self, log: LogKey, through: Seq) -> Result<()> {
        blocking(&self.0, move |store| store.trim(log, through)).await
    }

    async fn purge(&self, logs: Vec<LogKey>) -> Result<()> {
        blocking(&self.0, move |store| store.purge(&logs)).await
    }
}

impl Store {
    fn probe(&self, probes: &[Probe]) -> Result<Vec<Probed>> {
        let heads = probes.iter().map(|probe| self.head(probe.log)).collect::<Result<Vec<_>>>()?;
        let keys: Vec<_> =
            probes.iter().flat_map(|it| it.labels.iter().map(|label| within(it.log, &label.0))).collect();
        let mut positions = Vec::with_capacity(keys.len());
        for keys in keys.chunks(LABELS_PER_LOOK_UP) {
            positions.extend(self.rocks.get_all(Family::Labels, keys, from_bytes)?);
        }
        let mut positions = positions.into_iter();
        let probed = |(probe, head): (&Probe, _)| Probed {
            head,
            positions: positions.by_ref().take(probe.labels.len()).collect(),
        };
        Ok(probes.iter().zip(heads).map(probed).collect())
    }

    fn head(&self, log: LogKey) -> Result<Head> {
        self.heads.get_or_insert_with(&log, || {
            let entries = self.newest_first(log);
            entries.status().map_err(failed)?;
            let Some(value) = entries.value() else { return Ok(Head::default()) };
            from_bytes::<Option<Head>>(value)?.ok_or_else(|| failed("a log's last entry has no head"))
        })
    }

    fn entries(&self, wanted: &[(LogKey, Seq)]) -> Result<Vec<Option<Entry>>> {
        let keys: Vec<_> = wanted.iter().map(|&(log, seq)| key(log, seq)).collect();
        self.rocks.get_all(Family::Entries, &keys, |value| Ok(from_bytes::<(Option<Head>, Entry)>(value)?.1))
    }

    /// Times rise with `seq`, so a binary search needs no index.
    fn first_since(&self, log: LogKey, time: Timestamp) -> Result<Option<Seq>> {
        let head = self.head(log)?;
        let (mut low, mut high) = (1, head.end.seq);
        if high == 0 || head.at < time {
            return Ok(None);
        }
        while low < high {
            let middle = low.midpoint(high);
            let entry = self.entries(&[(log, middle)])?.pop().flatten();
            if entry.is_none_or(|entry| entry.at < time) { low = middle + 1 } else { high = middle }
        }
        Ok(Some(low))
    }

    fn list(&self, span: &Span) -> Result<Vec<Seq>> {
        let (after, before) = bounds(span);
        let mut options = ReadOptions::default();
        // The least key that comes after another is that key and a zero.
        options
            .set_iterate_range([&span.log.0[..], &after, &[0]].concat()..within(span.log, &before).to_vec());
        let items =
            self.rocks.db.iterator_cf_opt(self.rocks.family(Family::Lists), options, IteratorMode::Start);
        items.take(span.limit).map(|item| seq_of(&item.map_err(failed)?.0)).collect()
    }

    /// The entry `through` goes last, so if it is gone, all is done.
    fn trim(&self, log: LogKey, through: Seq) -> Result<()> {
        if self.entries(&[(log, through)])?.pop().flatten().is_none() {
            return Ok(());
        }
        let (rocks, mut batch) = (&self.rocks, WriteBatch::default());
        rocks.delete_where(&mut batch, Family::Labels, PrefixRange(log.0), |key, position| {
            label_is_trimmed(&key[size_of::<LogKey>()..], position, through)
        })?;
        rocks.delete_where(&mut batch, Family::Lists, PrefixRange(log.0), |key, _| {
            Ok(seq_of(key)? <= through)
        })?;
        rocks.delete_where(&mut batch, Family::Entries, key(log, through)..key(log, 0), |_, _| Ok(true))?;
        rocks.write_and_scrub(batch)
    }

    /// A log's last entry goes last, so it has a head for as long as it has anything.
    fn purge(&self, logs: &[LogKey]) -> Result<()> {
        let mut batch = WriteBatch::default();
        for log in logs {
            for family in [Family::Labels, Family::Lists, Family::Entries] {
                self.rocks.delete_where(&mut batch, family, PrefixRange(log.0), |_, _| Ok(true))?;
            }
        }
        let written = self.rocks.write_and_scrub(batch);
        for log in logs {
            self.heads.remove(log);
        }
        written
    }

    fn commit(&self, commits: &[Commit]) -> Vec<Outcome> {
        let claims: Vec<_> = {
            let mut being_written = self.being_written.lock();
            commits.iter().map(|commit| being_written.insert(commit.log)).collect()
        };
        let check = |(commit, &claimed): (&Commit, &bool)| match self.head(commit.log) {
            Ok(head) if claimed && head == commit.expected => Outcome::Committed,
            Ok(_) => Outcome::Conflict,
            Err(_) => Outcome::Unknown,
        };
        let mut outcomes: Vec<_> = commits.iter().zip(&claims).map(check).collect();
        let accepted = commits.iter().zip(&outcomes).filter(|(_, outcome)| **outcome == Outcome::Committed);
        let written = self.write(accepted.map(|(commit, _)| commit));

        for (commit, outcome) in
            commits.iter().zip(&mut outcomes).filter(|(_, it)| **it == Outcome::Committed)
        {
            if written.is_ok() {
                self.heads.insert(commit.log, commit.head);
            } else {
                self.heads.remove(&commit.log);
                *outcome = Outcome::Unknown;
            }
        }
        let mut being_written = self.being_written.lock();
        for (commit, _) in commits.iter().zip(claims).filter(|(_, claimed)| *claimed) {
            being_written.remove(&commit.log);
        }
        outcomes
    }

    fn write<'a>(&self, commits: impl Iterator<Item = &'a Commit>) -> Result<()> {
        let [entries, labels, lists] =
            [Family::Entries, Family::Labels, Family::Lists].map(|it| self.rocks.family(it));
        // Neighbours in a skip list share most of their path to it.
        let mut commits: Vec<_> = commits.collect();
        commits.sort_unstable_by_key(|commit| commit.log);
        let bytes = BYTES_PER_ENTRY * commits.iter().map(|commit| commit.appended.len()).sum::<usize>();
        let (mut batch, mut value) = (WriteBatch::with_capacity_bytes(bytes), Vec::new());
        for commit in commits {
            // In the order of their keys, in which each goes right behind the one before, without a search.
            for entry in commit.appended.iter().rev().chain(&commit.rewritten) {
                let head = (entry.position == commit.head.end).then_some(&commit.head);
                batch.put_cf(entries, key(commit.log, entry.seq()), encode_into(&mut value, &(head, entry)));
            }
            if deletes_text(commit) {
                scrub_after(&mut batch);
            }
            let mut sorted = Vec::from_iter(&commit.labels);
            sorted.sort_unstable();
            for (label, position) in sorted {
                batch.put_cf(labels, within(commit.log, &label.0), encode_into(&mut value, position));
            }
            for (&(list, seq), &is_listed) in &commit.listed {
                let key = within(commit.log, &item(list, seq));
                if is_listed { batch.put_cf(lists, key, []) } else { batch.delete_cf(lists, key) }
            }
        }
        if batch.is_empty() { Ok(()) } else { self.rocks.write_synced(batch) }
    }

    fn newest_first(&self, log: LogKey) -> DBRawIterator<'_> {
        let mut options = ReadOptions::default();
        options.set_iterate_upper_bound(key(log, 0));
        // Heads have a cache of their own.
        options.fill_cache(false);
        let mut iterator = self.rocks.db.raw_iterator_cf_opt(self.rocks.family(Family::Entries), options);
        iterator.seek(log.0);
        iterator
    }
}

/// A stream's saves only add to its text.
fn deletes_text(commit: &Commit) -> bool {
    let replaces =
        |it: &Entry| matches!(it.body, Body::Update { kind: UpdateKind::Edit | UpdateKind::Recall, .. });
    commit.rewritten.iter().any(|entry| entry.body == Body::Gone)
        || !commit.rewritten.is_empty() && commit.appended.iter().any(replaces)
}

/// A label or an item has 17 bytes at most.
fn within(log: LogKey, name: &[u8]) -> ArrayVec<[u8; 33]> {
    let mut key = ArrayVec::new();
    key.extend_from_slice(&log.0);
    key.extend_from_slice(name);
    key
}

fn key(log: LogKey, seq: Seq) -> [u8; 24] {
    let mut key = [0; 24];
    key[..16].copy_from_slice(&log.0);
    key[16..].copy_from_slice(&(!seq).to_be_bytes());
    key
}
