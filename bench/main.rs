//! The load generator. It starts a release build on loopback, checks every delivery, and prints figures.
//! An embedded server has the first core to itself, and the generator the second.

mod chat;
mod client;
mod cluster;
mod crowd;
mod fairness;
mod features;
mod files;
mod idle;
mod interfaces;
mod jobs;
mod node;
mod peers;
mod reads;
mod scale;
mod sdks;
mod storm;
mod streams;
mod tenant;
mod transfer;

#[allow(dead_code, reason = "the SDKs' scenarios use the rest")]
#[path = "../tests/sdk/app.rs"]
mod app;
#[path = "../tests/sdk/driver.rs"]
mod driver;

use std::net::IpAddr;
use std::num::NonZeroUsize;

use clap::{Parser, ValueEnum};
use teahouse_testkit::History;

use crate::client::{Part, Traffic};
use crate::node::Node;
use crate::tenant::Tenant;

#[derive(Parser)]
struct Arguments {
    /// By default, all
    workloads: Vec<Workload>,
    /// Multiplies the number of messages
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// How often `peers` and `scale` run what they compare, in turns. They give the medians
    #[arg(long, default_value = "3")]
    runs: NonZeroUsize,
    /// How many sockets `crowd` opens. The limit of open files must allow them
    #[arg(long, default_value_t = 17_000)]
    sockets: usize,
    /// Connect from these addresses in turns, such as 127.0.0.2,127.0.0.3. Each is good for about 28,000 sockets
    #[arg(long, value_delimiter = ',')]
    sources: Vec<IpAddr>,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Workload {
    /// Teahouse beside a Socket.IO relay and NATS, with the ratios
    Peers,
    /// A group of 100,000, a thousand tenants, and a store with ten million messages
    Scale,
    /// 2,000 sockets in pairs, with one message in flight each
    Direct,
    /// The same with eight in flight each
    Pipelined,
    /// 1,000 members online, of whom 10 send
    Group,
    /// `direct` and `group` through Teahouse's Socket.IO, and sends by REST
    Interfaces,
    /// Each feature by REST, WebSocket, Socket.IO and the command line, small and large
    Features,
    /// As many real sockets as `--sockets` says, with heartbeats and a broadcast
    Crowd,
    /// One pair, and so no batching
    Quiet,
    /// The memory of 15,000 sockets, and the cost of their logins
    Idle,
    /// 15,000 clients that reconnect at once, after a kill of the server
    Storm,
    /// Pages of history and of conversations, small and large, by REST
    Reads,
    /// Pipelined sends and catching up, through each SDK
    Sdks,
    /// Ten parallel uploads of 100 MB and their downloads, with a folder and with S3
    Files,
    /// 100 messages that are streamed word by word, each to one reader
    Streams,
    /// Webhooks: their cost to sends, their rate, and four workers against one
    Jobs,
    /// Ten pairs alone, and beside a tenant that floods from 200 sockets
    Fairness,
    /// Import and export of 500,000 messages, and of ten times as many
    Transfer,
    /// Two nodes of a cluster, with history in MySQL
    Mysql,
    /// The same with history in HBase
    Hbase,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    rlimit::increase_nofile_limit(u64::MAX)?;
    peers::SOURCES.get_or_init(|| arguments.sources.clone());
    let scaled = |messages: f64| (messages * arguments.scale).ceil() as u64;
    let texts = |each, in_flight| Traffic { each: scaled(each), in_flight, text_bytes: 100 };
    let chosen =
        if arguments.workloads.is_empty() { Workload::value_variants() } else { &arguments.workloads };
    for workload in chosen {
        match workload {
            Workload::Direct => exchange("direct", async |it| it.pairs(1000).await, texts(200.0, 1)).await?,
            Workload::Pipelined => {
                exchange("pipelined", async |it| it.pairs(1000).await, texts(400.0, 8)).await?
            }
            Workload::Group => {
                exchange("group", async |it| it.group(1000, 10).await, texts(500.0, 1)).await?
            }
            Workload::Quiet => exchange("quiet", async |it| it.pairs(1).await, texts(2000.0, 1)).await?,
            Workload::Idle => {
                let (nodes, tenant) = embedded().await?;
                idle::measure(&nodes[0], &tenant).await?;
            }
            Workload::Storm => {
                let (nodes, tenant) = embedded().await?;
                storm::measure(&nodes[0], &tenant, scaled(15_000.0)).await?;
            }
            Workload::Streams => {
                let (nodes, tenant) = embedded().await?;
                streams::measure(&nodes[0], &tenant, scaled(4000.0)).await?;
            }
            Workload::Fairness => {
                let (nodes, tenant) = embedded().await?;
                fairness::measure(&nodes, &tenant, texts(2000.0, 1)).await?;
            }
            Workload::Interfaces => interfaces::measure(&texts).await?,
            Workload::Features => features::measure().await?,
            Workload::Crowd => crowd::measure(arguments.sockets).await?,
            Workload::Peers => peers::measure(&texts, arguments.runs.get()).await?,
            Workload::Scale => scale::measure(&texts, arguments.runs.get()).await?,
            Workload::Reads => reads::measure(&embedded().await?.1, scaled(1e7)).await?,
            Workload::Sdks => sdks::measure(&embedded().await?.1, scaled(1e4)).await?,
            Workload::Files => files::measure(scaled(1000.0)).await?,
            Workload::Jobs => jobs::measure(texts).await?,
            Workload::Transfer => transfer::measure(scaled(5e5)).await?,
            Workload::Mysql | Workload::Hbase => {
                node::run_on("0,1")?;
                let history =
                    if matches!(workload, Workload::Hbase) { History::HBase } else { History::MySql };
                cluster::measure(history, texts).await?;
            }
        }
    }
    Ok(())
}

async fn embedded() -> anyhow::Result<([Node; 1], Tenant)> {
    node::run_on("1")?;
    let nodes = [Node::embedded()];
    let tenant = Tenant::create(&nodes).await?;
    Ok((nodes, tenant))
}

async fn exchange(
    name: &str,
    cast: impl AsyncFn(&Tenant) -> anyhow::Result<Vec<Part>>,
    traffic: Traffic,
) -> anyhow::Result<()> {
    let (nodes, tenant) = embedded().await?;
    let clients = chat::warm_up(cast(&tenant).await?, traffic).await?;
    println!("{name}: {}", chat::measure(&nodes, clients, traffic).await?);
    Ok(())
}
