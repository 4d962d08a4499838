//! The contract of the Log port, as one caller at a time sees it.

mod contention;
mod lists;
mod random;
mod removal;

use std::sync::Arc;

pub use contention::*;
pub use lists::*;
pub use random::*;
pub use removal::*;
use teahouse_chat::model::*;
use teahouse_chat::ports::Outcome::{Committed, Conflict};
use teahouse_chat::ports::{Commit, Log, Probe};

use crate::model::{Model, START, draft, label_of, listing};

type Nodes = [Arc<dyn Log>; 2];

pub async fn an_unwritten_log_is_empty([log, _]: Nodes) {
    let model = Model::new();
    model.check(&*log).await;
    for time in [i64::MIN, 0, START, i64::MAX] {
        model.check_time(&*log, time).await;
    }
}

pub async fn empty_calls_answer_nothing([log, _]: Nodes) {
    assert_eq!(log.probe(Vec::new()).await.unwrap(), []);
    assert_eq!(log.entries(Vec::new()).await.unwrap(), []);
    assert_eq!(log.commit(Vec::new()).await, []);
    assert!(log.lists(Vec::new()).await.unwrap().is_empty());
    log.purge(Vec::new()).await.unwrap();
    assert!(log.appetite().parallel_commits > 0 && log.appetite().logs_per_commit > 0);
}

pub async fn answers_are_in_the_order_asked([writer, reader]: Nodes) {
    let (mut short, mut long, empty) = (Model::new(), Model::new(), Model::new());
    // Neighbours in any store that sorts.
    (long.key, short.key.0[15]) = (short.key, short.key.0[15] ^ 1);
    short.append(&*writer, &["a"]).await;
    long.append(&*writer, &["b", "c", "d"]).await;

    let asked = [(&long, &[3, 9, 1, 3][..]), (&empty, &[1]), (&short, &[]), (&long, &[2]), (&short, &[2, 1])];
    let asked = asked.map(|(model, seqs)| (model, seqs.iter().copied().map(label_of).collect::<Vec<_>>()));
    let probes = asked.iter().map(|(model, labels)| Probe { log: model.key, labels: labels.clone() });
    let probed = reader.probe(probes.collect()).await.unwrap();
    assert_eq!(probed, asked.map(|(model, labels)| model.probed(&labels)));

    let asked =
        [(&long, 3), (&short, 1), (&empty, 1), (&long, 1), (&long, Seq::MAX), (&long, 3), (&short, 2)];
    let entries = reader.entries(asked.map(|(model, seq)| (model.key, seq)).into()).await.unwrap();
    assert_eq!(entries, asked.map(|(model, seq)| model.entry(seq)));
}

pub async fn a_commit_on_another_head_writes_nothing([writer, reader]: Nodes) {
    let mut model = Model::new();
    let (first, late) = (model.draft(&["first"]), model.draft(&["late", "later"]));
    let early = draft(model.key, first.head, 10, &["early"]);
    assert_eq!(writer.commit(vec![early]).await, [Conflict]);
    model.check(&*reader).await;

    model.commit(&*writer, first.clone()).await;
    let forked = Commit {
        rewritten: vec![model.rewrite(1, "defaced")],
        listed: listing(List::Withdrawn, [1], true),
        ..draft(model.key, Head { last_recalled: 1, ..model.head }, 10, &["same seq, other head"])
    };
    for refused in [first, late, forked] {
        assert_eq!(writer.commit(vec![refused]).await, [Conflict]);
        model.check(&*reader).await;
    }
    model.append(&*reader, &["second"]).await;
}

pub async fn a_conflict_spares_the_other_logs([writer, reader]: Nodes) {
    let mut models: Vec<_> = (0..9).map(|_| Model::new()).collect();
    let commits: Vec<_> = models.iter().map(|model| model.draft(&["one", "two"])).collect();
    for model in models.iter_mut().step_by(3) {
        model.append(&*reader, &["overtaking"]).await;
    }
    let outcomes = writer.commit(commits.clone()).await;
    assert_eq!(outcomes, [Conflict, Committed, Committed].repeat(3));
    for ((mut model, commit), outcome) in models.into_iter().zip(commits).zip(outcomes) {
        if outcome == Committed {
            model.apply(commit);
        }
        model.check(&*reader).await;
    }
}

pub async fn rewriting_changes_only_the_body([writer, reader]: Nodes) {
    let mut model = Model::new();
    model.append(&*writer, &["one", "two", "three"]).await;
    // Quick enough for several to share a millisecond of the store's clock.
    for version in 0..20 {
        let rewritten = [1, model.head.end.seq].map(|seq| model.rewrite(seq, &version.to_string())).into();
        model.commit(&*writer, Commit { rewritten, ..model.draft(&["edit"]) }).await;
    }
    model.check(&*reader).await;
    model.check_time(&*reader, model.entries[2].at.0).await;
}

pub async fn a_commit_may_append_nothing([writer, reader]: Nodes) {
    let mut model = Model::new();
    model.append(&*writer, &["one", "two"]).await;
    let late = model.revise("late");
    for version in 0..20 {
        model.commit(&*writer, model.revise(&version.to_string())).await;
    }
    assert_eq!(reader.commit(vec![late]).await, [Conflict]);
    model.check(&*reader).await;
    model.append(&*reader, &["three"]).await;
}

pub async fn labels_are_any_bytes_and_move([writer, reader]: Nodes) {
    let odd = [&b""[..], b"a ", b"a\0", b"head", b"''", b"\\'\"?", &[0xff; 16], &[0xff; 17], &[0; 17]];
    let labels = (0..=255).map(|byte| vec![byte]).chain(odd.map(Vec::from));
    let labels = labels.map(|bytes| Label(bytes.into_iter().collect()));
    let labelled = |(label, seq)| (label, Position { seq, messages: 1 });
    let labels: Vec<_> = labels.zip(1..).map(labelled).collect();
    let mut model = Model::new();
    model.commit(&*writer, Commit { labels: labels.clone(), ..model.draft(&["one"]) }).await;
    model.check(&*reader).await;

    let moved = labels.into_iter().rev().step_by(2).map(|(label, _)| label).zip(1..).map(labelled);
    model.commit(&*writer, Commit { labels: moved.collect(), ..model.draft(&["two"]) }).await;
    model.check(&*reader).await;
}

pub async fn times_are_found_to_the_microsecond([writer, reader]: Nodes) {
    let mut model = Model::new();
    for gap in [1, 2, 86_400_000_000] {
        model.commit(&*writer, draft(model.key, model.head, gap, &["a", "b", "c"])).await;
    }
    let near = model.entries.iter().flat_map(|entry| entry.at.0 - 1..=entry.at.0 + 1);
    for time in near.chain([i64::MIN, -1, 0, 1, i64::MAX]) {
        model.check_time(&*reader, time).await;
    }
}

/// A quote is 39, or 0x27, and ends a string in HBase's filters as in SQL.
pub async fn numbers_may_hold_quotes([writer, reader]: Nodes) {
    let mut model = Model::new();
    model.key.0[8..].fill(b'\'');
    let quotes = [38, 39, 40, 0x2700, 0x2726, 0x2727, 0x2728];
    while model.head.end.seq < 0x2728 {
        let commit = draft(model.key, model.head, 7, &["."; 1024]);
        let quoted = commit.appended.iter().map(Entry::seq).filter(|seq| quotes.contains(seq));
        let listed = listing(List::Thread(39), quoted, true);
        model.commit(&*writer, Commit { labels: Vec::new(), listed, ..commit }).await;
    }
    let entries = reader.entries(quotes.map(|seq| (model.key, seq)).into()).await.unwrap();
    assert_eq!(entries, quotes.map(|seq| model.entry(seq)));
    model.check_lists(&*reader, quotes.map(|seq| (List::Thread(39), seq, 3))).await;
    for low_bytes in [0x0027, 0x2700, 0x2727, !0x0027, !0x2700, !0x2727_u16] {
        model.check_time(&*reader, START & !0xffff | i64::from(low_bytes)).await;
    }
}

pub async fn entries_may_be_large([writer, reader]: Nodes) {
    let (mut model, text) = (Model::new(), "🦊".repeat(32 << 10));
    model.append(&*writer, &[text.as_str(); 24]).await;
    let rewritten = vec![model.rewrite(1, "small"), model.rewrite(2, &"'".repeat(128 << 10))];
    model.commit(&*writer, Commit { rewritten, ..model.draft(&[&text]) }).await;
    model.check(&*reader).await;
}

pub async fn batches_may_be_large([writer, reader]: Nodes) {
    let mut models: Vec<_> = (0..writer.appetite().logs_per_commit.max(200)).map(|_| Model::new()).collect();
    let size = |index| if index < 3 { 512 } else { 1 };
    let commits: Vec<_> =
        models.iter().zip(0..).map(|(it, index)| it.draft(&vec!["."; size(index)])).collect();
    assert_eq!(writer.commit(commits.clone()).await, vec![Committed; models.len()]);
    models.iter_mut().zip(commits).for_each(|(model, commit)| model.apply(commit));

    let labels = [label_of(1), label_of(512)];
    let probes = models.iter().map(|model| Probe { log: model.key, labels: labels.to_vec() }).collect();
    let probed: Vec<_> = models.iter().map(|model| model.probed(&labels)).collect();
    assert_eq!(reader.probe(probes).await.unwrap(), probed);
    let all = || models.iter().flat_map(|model| model.entries.iter().map(|entry| (model.key, entry)));
    let entries = reader.entries(all().map(|(log, entry)| (log, entry.seq())).collect()).await.unwrap();
    assert!(entries.iter().map(Option::as_ref).eq(all().map(|(_, entry)| Some(entry))));
}

/// As when many large messages get a reaction at once.
pub async fn a_commit_may_be_larger_than_a_packet_of_mysql([writer, reader]: Nodes) {
    let (mut large, mut small, mut beaten) = (Model::new(), Model::new(), Model::new());
    large.append(&*writer, &["."; 100]).await;
    let stale = beaten.draft(&["stale"]);
    beaten.append(&*writer, &["first"]).await;
    let text = "x".repeat(128 << 10);
    let rewritten = (1..=100).map(|seq| large.rewrite(seq, &text)).collect();
    let commits = [Commit { rewritten, ..large.draft(&["."]) }, small.draft(&["."]), stale];
    assert_eq!(writer.commit(commits.to_vec()).await, [Committed, Committed, Conflict]);
    let [first, second, _] = commits;
    large.apply(first);
    small.apply(second);
    for model in [large, small, beaten] {
        model.check(&*reader).await;
    }
}
