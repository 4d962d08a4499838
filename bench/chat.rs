//! Messages that are acknowledged and delivered, against the server's CPU time.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::ensure;

use crate::client::{Client, Part, Traffic};
use crate::node::Node;

pub struct Figures {
    pub messages: f64,
    deliveries: f64,
    pub seconds: f64,
    cpu_seconds: f64,
    median: Duration,
    p99: Duration,
}

/// Connects, and sends each sender's first message, which also fills caches and writes to inboxes.
pub async fn warm_up(parts: Vec<Part>, traffic: Traffic) -> anyhow::Result<Vec<Client>> {
    let mut clients =
        Client::exchange_all(Client::connect_all(parts).await?, Traffic { each: 1, ..traffic }).await?;
    clients.iter_mut().for_each(|client| client.delays.clear());
    Ok(clients)
}

pub async fn measure(nodes: &[Node], clients: Vec<Client>, traffic: Traffic) -> anyhow::Result<Figures> {
    let cpu_seconds = || nodes.iter().map(Node::cpu_seconds).sum::<anyhow::Result<f64>>();
    let (began, cpu_before) = (Instant::now(), cpu_seconds()?);
    let clients = Client::exchange_all(clients, traffic).await?;
    let (seconds, cpu_seconds) = (began.elapsed().as_secs_f64(), cpu_seconds()? - cpu_before);

    ensure!(
        nodes.len() > 1 || clients.iter().all(|client| client.swaps == 0),
        "one node gave frames out of order"
    );
    let messages = clients.iter().filter(|client| client.part.sends).count() as f64 * traffic.each as f64;
    let mut delays: Vec<_> = clients.into_iter().flat_map(|client| client.delays).collect();
    delays.sort_unstable();
    let (median, p99) = (delays[delays.len() / 2], delays[delays.len() * 99 / 100]);
    Ok(Figures { messages, deliveries: delays.len() as f64, seconds, cpu_seconds, median, p99 })
}

impl Figures {
    pub fn deliveries_per_cpu_second(&self) -> f64 {
        self.deliveries / self.cpu_seconds
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { messages, seconds, median, p99, .. } = self;
        write!(f, "{messages} messages, {:.0} a second; ", messages / seconds)?;
        write!(f, "{:.0} deliveries per server CPU-second; ", self.deliveries_per_cpu_second())?;
        write!(f, "delivered in {median:.1?} (median), {p99:.1?} (p99)")
    }
}

/// The least, the median and the greatest.
pub fn spread(figures: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut figures = Vec::from_iter(figures);
    figures.sort_by(f64::total_cmp);
    let last = figures.len() - 1;
    [figures[0], figures[last / 2].midpoint(figures[last.div_ceil(2)]), figures[last]]
}
