//! Whether sends slow down in a huge group, among many tenants, or in a store that is full.

use std::time::Instant;

use reqwest::Method;
use serde_json::json;

use crate::chat::{self, Figures};
use crate::client::{Part, Traffic};
use crate::node::Node;
use crate::tenant::Tenant;

const MEMBERS: usize = 100_000;
const TENANTS: usize = 1000;

pub async fn measure(texts: impl Fn(f64, u64) -> Traffic, runs: usize) -> anyhow::Result<()> {
    let began = Instant::now();
    let (nodes, tenant) = crate::embedded().await?;
    println!("scale: started, and made a tenant, in {:.0?}", began.elapsed());

    let small = async |tenant: &Tenant| tenant.group(100, 10).await;
    let huge = async || {
        let parts = small(&tenant).await?;
        let members = format!("/v1/groups/{}/members", parts[0].conversation.trim_start_matches("group:"));
        for some in tenant.users("absent", MEMBERS - parts.len()).await?.chunks(1000) {
            tenant.call(Method::POST, &members, json!({"members": some})).await?;
        }
        Ok(parts)
    };
    let share = compare(runs, &nodes, huge, small, texts(1000.0, 1)).await?;
    println!("scale, 100 online of 100,000 members, against 100 of 100: {share}");

    let (traffic, pairs) = (texts(100.0, 1), async |tenant: &Tenant| tenant.pairs(TENANTS).await);
    let tenants = async || {
        let mut parts = Vec::new();
        for _ in 0..TENANTS {
            parts.extend(Tenant::create(&nodes).await?.pairs(1).await?);
        }
        Ok(parts)
    };
    println!("scale, 1,000 tenants, against one: {}", compare(runs, &nodes, tenants, pairs, traffic).await?);

    let filling = run(&nodes, pairs(&tenant).await?, texts(5000.0, 16)).await?;
    println!("scale, filling: {filling}");
    let share = compare(runs, &nodes, async || pairs(&tenant).await, pairs, traffic).await?;
    println!("scale, after those, against an empty store: {share}");
    Ok(())
}

async fn run(nodes: &[Node], parts: Vec<Part>, traffic: Traffic) -> anyhow::Result<Figures> {
    chat::measure(nodes, chat::warm_up(parts, traffic).await?, traffic).await
}

/// Takes turns with the `usual` cast on a new server, since the machine's speed drifts.
async fn compare(
    runs: usize,
    nodes: &[Node],
    cast: impl AsyncFn() -> anyhow::Result<Vec<Part>>,
    usual: impl AsyncFn(&Tenant) -> anyhow::Result<Vec<Part>>,
    traffic: Traffic,
) -> anyhow::Result<String> {
    let mut shares = Vec::new();
    for _ in 0..runs {
        let figures = run(nodes, cast().await?, traffic).await?;
        let (new, tenant) = crate::embedded().await?;
        let base = run(&new, usual(&tenant).await?, traffic).await?;
        shares.push(100.0 * figures.deliveries_per_cpu_second() / base.deliveries_per_cpu_second());
    }
    let [least, median, greatest] = chat::spread(shares.into_iter());
    Ok(format!("{median:.0}% ({least:.0}–{greatest:.0}) of the rate per CPU-second"))
}
