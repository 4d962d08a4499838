//! The same workloads on Teahouse and on two servers that do less, one after another.

mod dialect;

use std::io::Write;
use std::time::{Duration, Instant};

use teahouse_testkit::{Scratch, Server, free_port, reply_to};

pub use self::dialect::{Dialect, SOURCES, Said, Socket};
use crate::chat::spread;
use crate::client::{Client, Part, Traffic};
use crate::node::{self, Node};
use crate::tenant::Tenant;
use crate::{chat, idle};

/// 200 sockets that each send this often make 2,000 messages a second.
const PACE: Duration = Duration::from_millis(100);

/// A server that has just started.
struct Contender {
    nodes: [Node; 1],
    dialect: Dialect,
    tenant: Option<Tenant>,
}

pub async fn measure(texts: impl Fn(f64, u64) -> Traffic, runs: usize) -> anyhow::Result<()> {
    println!(
        "{:<50}{:>11}{:>11}{:>11}{:>22}{:>22}",
        "peers", "Teahouse", "Socket.IO", "NATS", "÷ Socket.IO", "÷ NATS"
    );
    for (name, rooms, size, senders, traffic) in [
        ("direct, per CPU-second", 1000, 2, 2, texts(100.0, 1)),
        ("direct, eight in flight, per CPU-second", 1000, 2, 2, texts(200.0, 8)),
        ("group, deliveries per CPU-second", 1, 1000, 10, texts(200.0, 1)),
    ] {
        compare(runs, [name], async |it| {
            let clients = chat::warm_up(it.parts(rooms, size, senders).await?, traffic).await?;
            Ok([chat::measure(&it.nodes, clients, traffic).await?.deliveries_per_cpu_second()])
        })
        .await?;
    }
    compare(runs, ["logins per CPU-second", "idle, KiB a socket"], async |it| {
        let parts = it.parts(idle::SOCKETS / 2, 2, 2).await?;
        idle::start_afresh(&it.nodes[0])?;
        let (_clients, logins, kib) = idle::log_in(&it.nodes[0], parts).await?;
        Ok([logins, kib])
    })
    .await?;
    compare(runs, ["p99 delivery at 2,000 a second, ms"], async |it| {
        let traffic = texts(50.0, 1);
        let clients = chat::warm_up(it.parts(100, 2, 2).await?, traffic).await?;
        let mut delays = Vec::new();
        for client in futures_util::future::try_join_all(
            clients.into_iter().map(|it| tokio::spawn(it.exchange_paced(traffic, PACE))),
        )
        .await?
        {
            delays.extend(client.map(|it: Client| it.delays)?);
        }
        Ok([p99_ms(delays)])
    })
    .await?;
    println!("p99 of a sync of this disk, ms: {:.2}", p99_ms(syncs()?));
    Ok(())
}

fn p99_ms(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() * 99 / 100].as_secs_f64() * 1e3
}

/// Appends of a message's size, each synced, in the kind of folder that the servers use.
fn syncs() -> std::io::Result<Vec<Duration>> {
    let folder = Scratch::new("syncs");
    let mut file = std::fs::File::create(folder.path().join("log"))?;
    let append = |_| {
        let began = Instant::now();
        file.write_all(&[7; 300]).and_then(|()| file.sync_data()).map(|()| began.elapsed())
    };
    (0..5000).map(append).collect()
}

/// A ratio is of one run's figures, and comes with its least and greatest.
async fn compare<const N: usize>(
    runs: usize,
    names: [&str; N],
    run: impl AsyncFn(&Contender) -> anyhow::Result<[f64; N]>,
) -> anyhow::Result<()> {
    let mut results = vec![Vec::new(); runs];
    for results in &mut results {
        for dialect in [Dialect::Teahouse, Dialect::SocketIo, Dialect::Nats] {
            results.push(run(&Contender::start(dialect).await?).await?);
        }
    }
    for (row, name) in names.iter().enumerate() {
        let [own, relay, nats] = [0, 1, 2].map(|server| spread(results.iter().map(|it| it[server][row]))[1]);
        let [to_relay, to_nats] = [1, 2].map(|peer| {
            let [least, median, greatest] = spread(results.iter().map(|it| it[0][row] / it[peer][row]));
            format!("{median:.2} ({least:.2}–{greatest:.2})")
        });
        let digits = if own < 100.0 { 2 } else { 0 };
        println!(
            "{name:<50}{own:>11.digits$}{relay:>11.digits$}{nats:>11.digits$}{to_relay:>22}{to_nats:>22}"
        );
    }
    Ok(())
}

impl Contender {
    async fn start(dialect: Dialect) -> anyhow::Result<Self> {
        node::run_on("1")?;
        let (folder, port) = (Scratch::new("peer"), free_port());
        let command = match dialect {
            Dialect::Teahouse | Dialect::TeahouseEvents(_) => {
                let (nodes, tenant) = crate::embedded().await?;
                return Ok(Self { nodes, dialect, tenant: Some(tenant) });
            }
            Dialect::SocketIo => {
                vec![
                    "node".into(),
                    concat!(env!("CARGO_MANIFEST_DIR"), "/bench/peers/relay.js").into(),
                    port.to_string(),
                ]
            }
            Dialect::Nats => {
                let settings = format!(
                    "listen: 127.0.0.1:{}\njetstream {{ store_dir: store }}\nwebsocket {{ listen: 127.0.0.1:{port}, no_tls: true }}\n",
                    free_port()
                );
                std::fs::write(folder.path().join("nats.conf"), settings)?;
                let unpack = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/unpack-nats.sh");
                let program = String::from_utf8(std::process::Command::new(unpack).output()?.stdout)?;
                vec![program.trim().into(), "-c".into(), "nats.conf".into()]
            }
        };
        let arguments = ["-c".to_owned(), "0".into()].into_iter().chain(command);
        let answers = |port| reply_to(port, b"GET / HTTP/1.0\r\n\r\n").is_some();
        let nodes = [Node::from(Server::start(folder, port, "taskset", arguments, answers))];
        if matches!(dialect, Dialect::Nats) {
            dialect::create_stream(port).await?;
        }
        Ok(Self { nodes, dialect, tenant: None })
    }

    /// For rooms of `size` sockets each, of which some send.
    async fn parts(&self, rooms: usize, size: usize, senders: usize) -> anyhow::Result<Vec<Part>> {
        let part = |index: usize| Part {
            dialect: self.dialect.clone(),
            port: self.nodes[0].port(),
            token: (index / size).to_string(),
            conversation: format!("room.{}", index / size),
            sends: index % size < senders,
            senders: senders as u64,
        };
        match &self.tenant {
            Some(tenant) if size == 2 => tenant.pairs(rooms).await,
            Some(tenant) => tenant.group(size, senders).await,
            None => Ok((0..rooms * size).map(part).collect()),
        }
    }
}
