//! Sockets, users, groups and tenants come and go, and must leave nothing behind.

mod churn;
mod levels;

use std::env;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use teahouse_testkit::{History, PATIENCE};
use tokio::time::{MissedTickBehavior, interval, sleep};

use self::churn::Churn;
use self::levels::Levels;
use crate::cluster::deploy;
use crate::harness::*;

/// By how many descriptors the pools may outgrow their level after the warm-up.
const SPARE_POOLED: usize = 48;

struct Soak {
    binary: String,
    /// The levels are printed after each. The first third are the warm-up.
    laps: usize,
    rounds_per_lap: usize,
    /// The least time of a round.
    pace: Duration,
    /// By how much a node's memory may outgrow its level after the warm-up.
    spare_mib: usize,
}

impl Soak {
    /// Too short for memory to level off, so it finds only a gross leak of that.
    fn brief() -> Self {
        let pace = Duration::from_millis(1);
        Self { binary: BINARY.into(), laps: 3, rounds_per_lap: 2, pace, spare_mib: 64 }
    }

    /// Embedded, or on three nodes with that log.
    async fn check(&self, history: Option<History>) {
        let (site, deployment) = deploy(&self.binary, history, ALLOW_LOOPBACK).await;
        let name = history.map_or("embedded".into(), |history| format!("{history:?}"));
        let measure = async || Levels::of(&deployment, site.as_ref()).await;
        let (first, mut churn) = (measure().await, Churn::new(&deployment).await);
        println!("{name} at the start: {first}");

        let mut pace = interval(self.pace);
        pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut laps = Vec::new();
        for lap in 1..=self.laps {
            let [mut one, mut other] = churn.begin_lap().await;
            let rounds = async {
                for _ in 0..self.rounds_per_lap {
                    pace.tick().await;
                    churn.round().await;
                }
            };
            // Reading answers the server's pings, however long a round takes.
            let reading = async {
                tokio::join!(one.stream.by_ref().count(), other.stream.by_ref().count());
                std::future::pending().await
            };
            tokio::select! {
                () = rounds => {}
                () = reading => {}
            }
            let busy = measure().await;
            println!("{name} in lap {lap}: {busy}");
            laps.push(busy);
        }
        assert!(
            site.is_none() || laps.iter().any(|it| it.shared != first.shared),
            "open sockets do not show"
        );
        churn.await_erasures().await;

        let (warm, deadline) = (&laps[(self.laps - 1) / 3], Instant::now() + PATIENCE);
        let is_back = |levels: &Levels| {
            let mut nodes = levels.nodes.iter().zip(&first.nodes).zip(&warm.nodes);
            levels.shared == first.shared
                && nodes.all(|((node, first), warm)| {
                    node.descriptors <= first.descriptors
                        && node.pooled <= warm.pooled + SPARE_POOLED
                        && node.mib <= warm.mib + self.spare_mib
                })
        };
        loop {
            let levels = measure().await;
            if is_back(&levels) {
                return println!("{name} at rest: {levels}");
            }
            assert!(Instant::now() < deadline, "{name} stays at {levels}");
            sleep(Duration::from_millis(250)).await;
        }
    }

    async fn check_both(&self) {
        tokio::join!(self.check(None), self.check(Some(History::MySql)));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn churn_leaves_nothing_behind() {
    Soak::brief().check_both().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it takes half an hour; `make soak` runs it"]
async fn the_long_soak() {
    let setting = |name| env::var(format!("SOAK_{name}")).expect("`make soak` sets it");
    let (binary, laps) = (setting("BINARY"), setting("MINUTES").parse().expect("a number"));
    Soak { binary, laps, rounds_per_lap: 15, pace: Duration::from_secs(4), spare_mib: 8 }.check_both().await;
}
