//! Seeded random commits, compared with the model after each.

use rand::rngs::StdRng;
use rand::seq::{IndexedMutRandom, IndexedRandom, index};
use rand::{Rng, SeedableRng};
use teahouse_chat::model::{Label, List, Seq, UserKey};
use teahouse_chat::ports::{Commit, Outcome};

use super::Nodes;
use crate::model::{Model, START, draft};

const LISTS: [List; 4] = [List::Pins, List::Thread(1), List::Thread(2), List::Mentions(UserKey(1))];

fn random_commit(model: &Model, random: &mut StdRng) -> Commit {
    let text = "é".repeat(random.random_range(0..300));
    let texts = vec![text.as_str(); random.random_range(1..5)];
    let mut commit = match model.head.end.seq > 0 && random.random_bool(0.25) {
        true => model.revise(&text),
        false => draft(model.key, model.head, random.random_range(1..2000), &texts),
    };
    let earlier = model.head.end.seq.saturating_sub(model.first_seq()) as usize;
    let count = random.random_range(0..3).min(earlier);
    let targets = index::sample(random, earlier, count).into_iter();
    commit.rewritten.extend(targets.map(|index| model.rewrite(model.first_seq() + index as Seq, &text)));
    for _ in 0..random.random_range(0..6) {
        let item =
            (*LISTS.choose(random).unwrap(), random.random_range(model.first_seq()..=commit.head.end.seq));
        commit.listed.insert(item, random.random_bool(0.6));
    }
    let labels = [Label::pin(1), Label::pin(2), Label::sender(UserKey(1)), Label::sender(UserKey(2))];
    commit.labels.push((*labels.choose(random).unwrap(), commit.head.end));
    commit
}

pub async fn random_commits_agree_with_the_model(nodes: Nodes) {
    let random = &mut StdRng::seed_from_u64(0x7ea);
    let mut models: Vec<_> = (0..4).map(|_| Model::new()).collect();
    let mut earlier = models.clone();
    for step in 0..80 {
        let count = random.random_range(1..=models.len());
        let chosen = index::sample(random, models.len(), count).into_vec();
        let plan = |&index: &usize| {
            random_commit(if random.random_bool(0.25) { &earlier[index] } else { &models[index] }, random)
        };
        let commits: Vec<_> = chosen.iter().map(plan).collect();
        let outcomes = nodes.choose(random).unwrap().commit(commits.clone()).await;
        assert_eq!(outcomes.len(), count);
        for ((index, commit), outcome) in chosen.into_iter().zip(commits).zip(outcomes) {
            let is_current = commit.expected == models[index].head;
            assert_eq!(
                outcome,
                if is_current { Outcome::Committed } else { Outcome::Conflict },
                "step {step}"
            );
            if is_current {
                earlier[index] = models[index].clone();
                models[index].apply(commit);
            }
        }

        let (model, log) = (models.choose_mut(random).unwrap(), &**nodes.choose(random).unwrap());
        if model.head.end.seq > 0 && random.random_bool(0.2) {
            model.trim(log, random.random_range(0..model.head.end.seq)).await;
        }
        model.check(log).await;
        model.check_time(log, random.random_range(START..model.head.at.0.max(START) + 1000)).await;
        let span = |list| (list, random.random_range(0..=model.head.end.seq), random.random_range(0..4));
        model.check_lists(log, LISTS.map(span)).await;
    }

    nodes[0].purge(vec![models[0].key]).await.unwrap();
    models.remove(0).purged().check(&*nodes[1]).await;
    for model in models {
        model.check(&*nodes[1]).await;
    }
}
