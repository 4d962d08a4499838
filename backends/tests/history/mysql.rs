use std::sync::{Arc, LazyLock};

use teahouse_backends::inbox::SqlInbox;
use teahouse_backends::log::SqlLog;
use teahouse_backends::sql::Database;
use teahouse_chat::model::List;
use teahouse_chat::ports::{Commit, Outcome, Probe};
use teahouse_testkit::{MariaDb, Proxy, eventually};

use crate::model::{Model, START, Written, label_of, listing};
use crate::{Node, faults};

static SERVER: LazyLock<MariaDb> = LazyLock::new(MariaDb::start);
static DATABASE: LazyLock<String> = LazyLock::new(|| SERVER.new_database());

suites!();

async fn connect(port: u16, database: &str) -> Node {
    let database = Database::mysql(&MariaDb::url_at(port, database)).await.unwrap();
    Node { log: Arc::new(SqlLog::new(database.clone())), inbox: Arc::new(SqlInbox::new(database)) }
}

async fn nodes() -> ([Node; 2], ()) {
    ([connect(SERVER.port(), &DATABASE).await, connect(SERVER.port(), &DATABASE).await], ())
}

#[tokio::test]
async fn a_reply_is_lost() {
    let proxy = Proxy::start(SERVER.port());
    let direct = connect(SERVER.port(), &DATABASE).await;
    faults::a_reply_is_lost(connect(proxy.port(), &DATABASE).await, &proxy, direct).await;
}

#[tokio::test]
async fn the_network_goes_silent() {
    let proxy = Proxy::start(SERVER.port());
    faults::the_network_goes_silent(connect(proxy.port(), &DATABASE).await, &proxy).await;
}

#[tokio::test]
async fn a_commit_that_fails_halfway_leaves_no_write_and_no_lock() {
    let large = "x".repeat(128 << 10);
    // In one call, and in the last of two.
    for texts in [vec!["."; 2], vec![large.as_str(); 30]] {
        let (mut model, database) = (Model::new(), SERVER.new_database());
        let (one, other) = (connect(SERVER.port(), &database).await, connect(SERVER.port(), &database).await);
        SERVER.sql(&format!("ALTER TABLE {database}.log_entries ADD CHECK (seq < {})", texts.len()));
        assert_eq!(one.log.commit(vec![model.draft(&texts)]).await, [Outcome::Unknown]);
        model.check(&*other.log).await;
        model.append(&*other.log, &["."]).await;
    }
}

/// In one test, since a server is slow to start.
#[tokio::test]
async fn a_node_with_few_rights_on_a_lax_server_cuts_nothing_short_and_follows_a_failover() {
    let (old, name) = (MariaDb::start(), SERVER.new_database());
    let rights = "SELECT, INSERT, UPDATE, DELETE, CREATE, CREATE ROUTINE, ALTER ROUTINE, EXECUTE";
    old.sql(&format!(
        "SET GLOBAL sql_mode = ''; CREATE DATABASE {name};
         REVOKE ALL PRIVILEGES, GRANT OPTION FROM teahouse; GRANT {rights} ON {name}.* TO teahouse"
    ));
    let proxy = Proxy::start(old.port());
    let (node, on_new) = (connect(proxy.port(), &name).await, connect(SERVER.port(), &name).await);
    let mut model = Model::new();
    old.sql(&format!("ALTER TABLE {name}.log_labels MODIFY label VARBINARY(8) NOT NULL"));
    let mut too_long = model.draft(&["."]);
    too_long.labels[0].0.0.push(0);
    assert_eq!(node.log.commit(vec![too_long]).await, [Outcome::Unknown]);
    Model::new().append(&*node.log, &["."]).await;

    old.sql("SET GLOBAL read_only = ON");
    proxy.retarget(SERVER.port());
    let commit = model.draft(&["."]);
    let is_written = async || node.log.commit(vec![commit.clone()]).await == [Outcome::Committed];
    eventually("it writes to the new primary", is_written).await;
    model.apply(commit);
    model.check(&*on_new.log).await;
}

#[tokio::test]
async fn acknowledged_writes_survive_sigkill() {
    let server = MariaDb::start();
    let node = connect(server.port(), &server.new_database()).await;
    let written = Written::to(&node).await;
    server.restart();
    eventually("the node recovers", async || written.is_readable(&node).await).await;
    written.check(&node).await;
}

#[tokio::test]
async fn a_server_that_does_not_sync_its_commits_is_warned_of() {
    let server = MariaDb::start();
    let (name, log) = (server.new_database(), server.folder().join("node.log"));
    let subscriber = tracing_subscriber::fmt().with_writer(std::fs::File::create(&log).unwrap());
    let _logging = tracing::subscriber::set_default(subscriber.finish());
    for (setting, is_warned) in [(1, false), (2, true)] {
        server.sql(&format!("SET GLOBAL innodb_flush_log_at_trx_commit = {setting}"));
        connect(server.port(), &name).await;
        assert_eq!(std::fs::read_to_string(&log).unwrap().contains("may lose acknowledged"), is_warned);
    }
}

/// On a server of its own, since its counters are everyone's.
#[tokio::test]
async fn a_round_is_two_calls_and_a_page_reads_only_its_rows() {
    let server = MariaDb::start();
    let log = connect(server.port(), &server.new_database()).await.log;
    let models: Vec<_> = (0..50).map(|_| Model::new()).collect();
    let probes = |models: &[Model]| {
        models.iter().map(|model| Probe { log: model.key, labels: vec![label_of(1)] }).collect()
    };
    log.probe(probes(&models)).await.unwrap();
    log.commit(models.iter().map(|model| model.draft(&["."; 100])).collect()).await;
    assert_eq!(server.counted("Com_call_procedure"), 2);

    let mut long = Model::new();
    let listed = listing(List::Pins, 1..=5000, true);
    long.commit(&*log, Commit { listed, ..long.draft(&["."; 5000]) }).await;
    let before = server.counted("Handler_read.*");
    log.probe(probes(&models[..1])).await.unwrap();
    log.entries((2000..2010).map(|seq| (long.key, seq)).collect()).await.unwrap();
    long.check_time(&*log, START + 25_000).await;
    long.check_lists(&*log, [(List::Pins, 2500, 10)]).await;
    long.commit(&*log, Commit { listed: listing(List::Pins, [7], false), ..long.draft(&["."]) }).await;
    // Reading the counters reads some hundreds of rows too.
    let rows = server.counted("Handler_read.*") - before;
    assert!(rows < 2000, "{rows} rows were read");
}
