//! Real sockets, as many as the machine allows. `simulated/` does the same with a million in memory.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use futures_util::{StreamExt, stream};
use reqwest::Method;
use serde_json::json;
use tokio::task::JoinSet;

use crate::client::{CONCURRENT_LOGINS, Client, Traffic};

const MEMBERS: usize = 100_000;
/// By default a silent socket is pinged within 50 seconds, and closed 25 later unless it answers.
const SILENCE: Duration = Duration::from_secs(80);

pub async fn measure(sockets: usize) -> anyhow::Result<()> {
    let ([node], tenant) = crate::embedded().await?;
    let (mut parts, mut groups) = (Vec::new(), Vec::new());
    while parts.len() < sockets {
        let members = tenant.group(MEMBERS.min(sockets - parts.len()), 0).await?;
        groups.push(members[0].conversation.clone());
        parts.extend(members);
    }

    // Each listens from its login on, so as to answer pings.
    let (kib_before, began, mut listeners) =
        (crate::idle::start_afresh(&node)?, Instant::now(), JoinSet::new());
    let mut logins = stream::iter(parts).map(Client::connect).buffer_unordered(CONCURRENT_LOGINS);
    while let Some(client) = logins.next().await {
        let mut client = client?;
        client.part.senders = 1;
        listeners.spawn(client.exchange(Traffic { each: 1, in_flight: 1, text_bytes: 16 }));
    }
    let (logins, cpu_before) = (began.elapsed(), node.cpu_seconds()?);
    tokio::time::sleep(SILENCE).await;
    ensure!(listeners.try_join_next().is_none(), "a socket was closed");
    let core = 100.0 * (node.cpu_seconds()? - cpu_before) / SILENCE.as_secs_f64();
    let kib = (node.resident_kib()? - kib_before) / sockets as f64;

    let began = Instant::now();
    for group in groups {
        let message = json!({"content": {"type": "text", "text": "0".repeat(16)}});
        tenant.call(Method::POST, &format!("/v1/conversations/{group}/messages"), message).await?;
    }
    let heard =
        tokio::time::timeout(SILENCE, listeners.join_all()).await.context("a socket missed the broadcast")?;
    heard.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
    println!(
        "crowd: {sockets} sockets log in within {logins:.1?}; {kib:.1} KiB each; heartbeats take {core:.1}% of a core; \
         a broadcast reaches all in {:.2?}",
        began.elapsed()
    );
    Ok(())
}
