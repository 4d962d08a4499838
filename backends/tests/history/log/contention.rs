//! The contract of the Log port, with several callers at once.

use std::sync::Arc;

use futures_util::future::join_all;
use rand::seq::SliceRandom;
use teahouse_chat::ports::{Commit, Log, Outcome, Probe};

use super::Nodes;
use crate::model::{Model, draft, label_of};

/// Writers append to all the logs in each call, in orders of their own. Each log must then be made of
/// exactly the commits that were acknowledged.
async fn race(nodes: Nodes, logs: usize, writers: usize, rounds: usize) {
    let models: Vec<_> = (0..logs).map(|_| Model::new()).collect();
    let write = async |log: &Arc<dyn Log>| {
        let (mut keys, mut won) = (models.iter().map(|model| model.key).collect::<Vec<_>>(), Vec::new());
        for _ in 0..rounds {
            keys.shuffle(&mut rand::rng());
            let probes = keys.iter().map(|&log| Probe { log, labels: Vec::new() }).collect();
            let probed = log.probe(probes).await.unwrap();
            let texts = vec!["."; rand::random_range(1..4)];
            let commits: Vec<_> =
                keys.iter().zip(probed).map(|(&key, probed)| draft(key, probed.head, 1, &texts)).collect();
            for (outcome, commit) in log.commit(commits.clone()).await.into_iter().zip(commits) {
                assert_ne!(outcome, Outcome::Unknown);
                won.extend((outcome == Outcome::Committed).then_some(commit));
            }
        }
        won
    };
    let mut won: Vec<Commit> = join_all(nodes.iter().cycle().take(writers).map(write)).await.concat();
    won.sort_by_key(|commit| commit.expected.end);
    for mut model in models {
        let key = model.key;
        for commit in won.extract_if(.., |commit| commit.log == key) {
            assert_eq!(commit.expected, model.head);
            model.apply(commit);
        }
        assert!(!model.entries.is_empty());
        model.check(&*nodes[0]).await;
    }
}

pub async fn one_of_many_writers_wins_each_seq(nodes: Nodes) {
    race(nodes, 1, 8, 25).await;
}

pub async fn writers_of_the_same_logs_do_not_deadlock(nodes: Nodes) {
    race(nodes, 12, 6, 10).await;
}

pub async fn labels_and_entries_are_as_new_as_their_head([writer, reader]: Nodes) {
    const COMMITS: u64 = 60;
    let (mut model, moving) = (Model::new(), label_of(0));
    let key = model.key;
    let write = async {
        for _ in 0..COMMITS {
            let commit = model.draft(&["."]);
            model.commit(&*writer, Commit { labels: vec![(moving, commit.head.end)], ..commit }).await;
        }
    };
    let read = async {
        let mut seen = 0;
        while seen < COMMITS {
            let probed = reader.probe(vec![Probe { log: key, labels: vec![moving] }]).await.unwrap();
            let end = probed[0].head.end;
            assert!(end.seq >= seen && probed[0].positions[0].unwrap_or_default() >= end);
            seen = end.seq;
            assert_eq!(reader.entries(vec![(key, seen)]).await.unwrap()[0].is_some(), seen > 0);
        }
    };
    tokio::join!(write, read);
}
