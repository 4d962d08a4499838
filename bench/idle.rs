//! What the server's resident memory grows by for each logged-in socket, with everything that it caches.

use std::time::Duration;

use crate::client::{Client, Part, Traffic};
use crate::node::Node;
use crate::tenant::Tenant;

pub const SOCKETS: usize = 15_000;
const LARGE_AT_ONCE: usize = 100;
/// Long enough for the store to flush, and for the allocator to give back what is free.
const REST: Duration = Duration::from_secs(12);

/// A server that has just started has nobody in its caches, and no memory to spare from making the users.
pub fn start_afresh(node: &Node) -> anyhow::Result<f64> {
    node.restart();
    node.resident_kib()
}

/// Also returns logins per CPU-second, and KiB a socket.
pub async fn log_in(node: &Node, parts: Vec<Part>) -> anyhow::Result<(Vec<Client>, f64, f64)> {
    let (count, kib_before, cpu_before) = (parts.len() as f64, node.resident_kib()?, node.cpu_seconds()?);
    let clients = Client::connect_all(parts).await?;
    // Until all that follows from a login is done, such as counting the user as active.
    tokio::time::sleep(REST / 2).await;
    Ok((clients, count / (node.cpu_seconds()? - cpu_before), (node.resident_kib()? - kib_before) / count))
}

pub async fn measure(node: &Node, tenant: &Tenant) -> anyhow::Result<()> {
    let parts = tenant.pairs(SOCKETS / 2).await?;
    let before = start_afresh(node)?;
    let kib_each = || anyhow::Ok((node.resident_kib()? - before) / SOCKETS as f64);
    let (mut clients, logins, kib) = log_in(node, parts).await?;
    println!(
        "idle: {:.0} MiB at rest; {logins:.0} logins per server CPU-second; {kib:.1} KiB a socket",
        before / 1024.0
    );

    // Each goes on reading afterwards, so as to answer pings.
    let mut waiting = tokio::task::JoinSet::new();
    while !clients.is_empty() {
        let some = clients.drain(..LARGE_AT_ONCE).collect();
        let done =
            Client::exchange_all(some, Traffic { each: 1, in_flight: 1, text_bytes: 64 << 10 }).await?;
        waiting.extend(done.into_iter().map(Client::linger));
    }
    tokio::time::sleep(REST).await;
    println!("idle: {:.1} KiB a socket after each has sent and received 64 KiB", kib_each()?);
    anyhow::ensure!(waiting.try_join_next().is_none(), "a socket was closed");
    Ok(())
}
