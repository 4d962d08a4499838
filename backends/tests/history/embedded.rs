use std::path::Path;
use std::sync::Arc;

use teahouse_backends::inbox::RocksInbox;
use teahouse_backends::log::RocksLog;
use teahouse_backends::rocks::Rocks;
use teahouse_chat::model::{Body, Entry, UpdateKind};
use teahouse_chat::ports::{Commit, Log};
use teahouse_testkit::{eventually, files_holding, marker};
use tempfile::TempDir;

use crate::Node;
use crate::model::{Model, Written};

suites!();

fn open(folder: &Path) -> Node {
    let rocks = Rocks::open(folder).unwrap();
    Node { log: Arc::new(RocksLog::new(rocks.clone())), inbox: Arc::new(RocksInbox::new(rocks)) }
}

async fn nodes() -> ([Node; 2], TempDir) {
    let folder = TempDir::new().unwrap();
    let node = open(folder.path());
    ([node.clone(), node], folder)
}

#[tokio::test]
async fn writes_outlive_the_database_handle() {
    let folder = TempDir::new().unwrap();
    let written = Written::to(&open(folder.path())).await;
    written.check(&open(folder.path())).await;
}

async fn edit_first(log: &dyn Log, model: &mut Model) {
    let mut commit = Commit { rewritten: vec![model.rewrite(1, "edited")], ..model.draft(&["."]) };
    commit.appended[0].body = Body::Update { target: 1, kind: UpdateKind::Edit, released: Vec::new() };
    model.commit(log, commit).await;
}

#[tokio::test]
async fn deleted_text_leaves_the_disk() {
    let folder = TempDir::new().unwrap();
    let (log, kept) = (open(folder.path()).log, marker());
    // Compression may take a text's first or last letters into a match with its neighbours.
    let padded = |text: &str| format!("{}{text}{}", marker(), marker());
    // A look may miss a table that is being replaced.
    let is_on_disk = async |text: &str| {
        eventually("the text is there", async || !files_holding(folder.path(), text).is_empty()).await
    };
    Model::new().append(&*log, &[&padded(&kept)]).await;
    let mut written = Vec::new();
    for text in [(); 4].map(|()| marker()) {
        let mut model = Model::new();
        model.append(&*log, &[&padded(&text), "last"]).await;
        written.push((model, text));
    }
    // The first is still in the write-ahead log, and its scrub moves the others to tables.
    for (turn, (mut model, text)) in written.into_iter().enumerate() {
        is_on_disk(&text).await;
        match turn {
            0 => edit_first(&*log, &mut model).await,
            1 => model.trim(&*log, 1).await,
            2 => log.purge(vec![model.key]).await.unwrap(),
            _ => {
                let mut commit = model.revise("last");
                commit.rewritten.push(Entry { body: Body::Gone, ..model.entries[0].clone() });
                model.commit(&*log, commit).await;
            }
        }
        eventually("the text is gone", async || files_holding(folder.path(), &text).is_empty()).await;
    }
    is_on_disk(&kept).await;
}

#[tokio::test]
async fn a_scrub_is_not_forgotten_in_a_restart() {
    let (folder, text, mut model) = (TempDir::new().unwrap(), marker(), Model::new());
    model.append(&*open(folder.path()).log, &[&text]).await;
    edit_first(&*open(folder.path()).log, &mut model).await;
    let log = open(folder.path()).log;
    eventually("the text is gone", async || files_holding(folder.path(), &text).is_empty()).await;
    model.check(&*log).await;
}

#[tokio::test]
async fn a_store_that_has_gone_quiet_moves_its_last_burst_to_tables() {
    let (folder, text, mut model) = (TempDir::new().unwrap(), marker(), Model::new());
    let log = open(folder.path()).log;
    model.append(&*log, &[&*text.repeat((100 << 10) / text.len()); 40]).await;
    let is_in_tables = async || {
        let files = files_holding(folder.path(), &text);
        !files.is_empty() && files.iter().all(|file| file.extension().is_some_and(|it| it == "sst"))
    };
    eventually("the write-ahead log is gone", is_in_tables).await;
    model.check(&*log).await;
}
