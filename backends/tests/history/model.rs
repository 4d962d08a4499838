//! What a log should hold, kept in memory: it drafts commits and checks a store against itself.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use teahouse_chat::model::*;
use teahouse_chat::ports::{Commit, Log, Outcome, Probe, Probed, Span};

use crate::Node;

/// Microseconds, in 2027.
pub const START: i64 = 1_800_000_000_000_000;

#[derive(Clone)]
pub struct Model {
    pub key: LogKey,
    pub head: Head,
    pub entries: Vec<Entry>,
    labels: HashMap<Label, Position>,
    /// Every label and list that it has ever had, so that what should be gone is looked for too.
    known: (Vec<Label>, BTreeSet<List>),
    listed: BTreeSet<(List, Seq)>,
    trimmed: Seq,
}

pub fn message(text: &str) -> Body {
    let content = JsonObject::from_stored(serde_json::json!({ "text": text }).to_string()).unwrap();
    Body::Message(StoredMessage {
        from: None,
        nonce: None,
        content: Some(content),
        updated_at: None,
        extras: None,
    })
}

pub fn label_of(seq: Seq) -> Label {
    Label(seq.to_be_bytes().into_iter().collect())
}

pub fn listing(
    list: List,
    seqs: impl IntoIterator<Item = Seq>,
    is_listed: bool,
) -> BTreeMap<(List, Seq), bool> {
    seqs.into_iter().map(|seq| ((list, seq), is_listed)).collect()
}

/// Messages that follow `expected`, `gap` microseconds apart, each labelled with its `seq`.
pub fn draft(log: LogKey, expected: Head, gap: i64, texts: &[&str]) -> Commit {
    let (mut head, run) = (expected, rand::random());
    let append = |text: &&str| {
        head.end = Position { seq: head.end.seq + 1, messages: head.end.messages + 1 };
        head.at = Timestamp(head.at.0.max(START) + gap);
        (head.last_message, head.last_message_at) = (head.end.seq, head.at);
        head.senders = [Some((UserKey::random(), head.end)), head.senders[0]];
        Entry { position: head.end, at: head.at, run, body: message(text) }
    };
    let appended: Vec<_> = texts.iter().map(append).collect();
    let labels = appended.iter().map(|entry| (label_of(entry.seq()), entry.position)).collect();
    Commit { log, expected, head, appended, rewritten: Vec::new(), labels, listed: BTreeMap::new() }
}

impl Model {
    pub fn new() -> Self {
        let (key, head) = (LogKey(rand::random()), Head::default());
        let (entries, labels, known, listed) = Default::default();
        Self { key, head, entries, labels, known, listed, trimmed: 0 }
    }

    pub fn draft(&self, texts: &[&str]) -> Commit {
        draft(self.key, self.head, 10, texts)
    }

    /// A commit that appends nothing, and so rewrites the last entry.
    pub fn revise(&self, text: &str) -> Commit {
        let head = Head { revision: self.head.revision + 1, ..self.head };
        Commit { head, rewritten: vec![self.rewrite(head.end.seq, text)], ..self.draft(&[]) }
    }

    pub fn entry(&self, seq: Seq) -> Option<Entry> {
        self.entries.get(seq.checked_sub(1)? as usize).filter(|_| seq > self.trimmed).cloned()
    }

    pub fn rewrite(&self, seq: Seq, text: &str) -> Entry {
        Entry { body: message(text), ..self.entry(seq).unwrap() }
    }

    pub fn apply(&mut self, commit: Commit) {
        self.head = commit.head;
        self.entries.extend(commit.appended);
        for entry in commit.rewritten {
            let index = entry.seq() as usize - 1;
            self.entries[index] = entry;
        }
        for (label, position) in commit.labels {
            if self.labels.insert(label, position).is_none() {
                self.known.0.push(label);
            }
        }
        for (item, is_listed) in commit.listed {
            self.known.1.insert(item.0);
            if is_listed {
                self.listed.insert(item)
            } else {
                self.listed.remove(&item)
            };
        }
    }

    pub fn first_seq(&self) -> Seq {
        self.trimmed + 1
    }

    pub fn apply_trim(&mut self, through: Seq) {
        self.trimmed = self.trimmed.max(through);
        self.labels.retain(|label, position| label.outlives_its_entry() || position.seq > through);
        self.listed.retain(|&(_, seq)| seq > through);
    }

    pub async fn trim(&mut self, log: &dyn Log, through: Seq) {
        log.trim(self.key, through).await.unwrap();
        self.apply_trim(through);
    }

    pub fn purged(self) -> Self {
        Self { key: self.key, known: self.known, ..Self::new() }
    }

    pub async fn commit(&mut self, log: &dyn Log, commit: Commit) {
        assert_eq!(log.commit(vec![commit.clone()]).await, [Outcome::Committed]);
        self.apply(commit);
    }

    pub async fn append(&mut self, log: &dyn Log, texts: &[&str]) {
        self.commit(log, self.draft(texts)).await;
    }

    pub fn probed(&self, labels: &[Label]) -> Probed {
        Probed { head: self.head, positions: labels.iter().map(|it| self.labels.get(it).copied()).collect() }
    }

    /// Compares the head, every label, list and entry, and looks one past the end.
    pub async fn check(&self, log: &dyn Log) {
        let past_the_end = self.head.end.seq + 1;
        let labels: Vec<_> = self.known.0.iter().cloned().chain([label_of(past_the_end)]).collect();
        let expected = self.probed(&labels);
        assert_eq!(log.probe(vec![Probe { log: self.key, labels }]).await.unwrap(), [expected]);
        let entries = log.entries((0..=past_the_end).map(|seq| (self.key, seq)).collect()).await.unwrap();
        assert_eq!(entries, (0..=past_the_end).map(|seq| self.entry(seq)).collect::<Vec<_>>());
        let lists = self.known.1.iter().chain([&List::Withdrawn]);
        self.check_lists(log, lists.map(|&list| (list, 0, usize::MAX))).await;
    }

    pub async fn check_time(&self, log: &dyn Log, time: i64) {
        let expected =
            self.entries.iter().skip(self.trimmed as usize).find(|entry| entry.at.0 >= time).map(Entry::seq);
        assert_eq!(log.first_since(self.key, Timestamp(time)).await.unwrap(), expected, "since {time}");
    }

    pub async fn check_lists(&self, log: &dyn Log, spans: impl IntoIterator<Item = (List, Seq, usize)>) {
        let spans: Vec<_> = spans
            .into_iter()
            .map(|(list, after, limit)| Span { log: self.key, list, after, limit })
            .collect();
        let members = |span: &Span| {
            let members = self.listed.iter().filter(|&&(list, seq)| list == span.list && seq > span.after);
            members.map(|&(_, seq)| seq).take(span.limit).collect::<Vec<_>>()
        };
        let expected: Vec<_> = spans.iter().map(members).collect();
        assert_eq!(log.lists(spans.clone()).await.unwrap(), expected, "{spans:?}");
    }
}

/// One write of every kind, to be found again after a restart.
pub struct Written {
    model: Model,
    users: (UserKey, UserKey),
}

impl Written {
    pub async fn to(node: &Node) -> Self {
        let (mut model, (ann, bob)) = (Model::new(), (UserKey::random(), UserKey::random()));
        node.inbox.link(vec![(ann, bob)]).await.unwrap();
        model.append(&*node.log, &["one", "two"]).await;
        node.inbox.advance(ann, ConversationId::direct(ann, bob), model.entries[1].position).await.unwrap();
        let rewritten = vec![model.rewrite(2, "gone")];
        let listed = listing(List::Withdrawn, [2], true);
        model.commit(&*node.log, Commit { rewritten, listed, ..model.draft(&["three"]) }).await;
        Self { model, users: (ann, bob) }
    }

    pub async fn is_readable(&self, node: &Node) -> bool {
        node.log.entries(vec![(self.model.key, 1)]).await.is_ok()
            && node.inbox.partners(self.users.0).await.is_ok()
            && node.inbox.partners(self.users.1).await.is_ok()
    }

    pub async fn check(mut self, node: &Node) {
        let (ann, bob) = self.users;
        self.model.check(&*node.log).await;
        assert_eq!(node.inbox.partners(bob).await.unwrap(), [ann]);
        let marks = node.inbox.marks(vec![(ann, ConversationId::direct(ann, bob))]).await.unwrap();
        assert_eq!(marks, [self.model.entries[1].position]);
        self.model.append(&*node.log, &["four"]).await;
    }
}
