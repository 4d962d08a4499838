//! Logs in MySQL or MariaDB. `probe` and `commit` are each one call of a procedure, however many logs they
//! are for, so the server's `Com_call_procedure` counts their round trips. Only a commit that is too large for
//! a statement takes more.

use async_trait::async_trait;
use sqlx::AnyPool;
use teahouse_chat::Result;
use teahouse_chat::model::{Entry, Head, LogKey, Seq, Timestamp, to_bytes};
use teahouse_chat::ports::{Appetite, Commit, Log, Outcome, Probe, Probed, Span};

use super::{bounds, decode_all, decode_probed, item, label_is_trimmed, seq_of};
use crate::sql::{
    Database, ROWS_PER_DELETE, Row, Session, Statement, Value, base64, in_parts, json_rows, sql,
};

const SPANS_PER_STATEMENT: usize = 32;
/// Of each of a commit's four lists. Apart from an entry's own bytes, a row has about 100.
const ROWS_PER_CALL: usize = 16_384;

pub struct SqlLog(AnyPool);

impl SqlLog {
    /// For a database that `Database::mysql` opened.
    pub fn new(database: Database) -> Self {
        Self(database.history)
    }

    fn session(&self) -> Session {
        Session::Pool(self.0.clone())
    }

    /// Returns the last one's answer.
    async fn call_as_one(&self, calls: Vec<Statement>) -> Result<Vec<u8>> {
        let mut session = if calls.len() == 1 { self.session() } else { Session::begin(&self.0).await? };
        let mut answer = None;
        for call in calls {
            answer = session.one(call, Row::take::<Option<Vec<u8>>>).await?.flatten();
        }
        session.commit().await.map(|()| answer.unwrap_or_default())
    }

    /// Pages through a log's names and values with `select`, and ends `delete` with each page's doomed names.
    async fn delete_where(
        &self,
        log: LogKey,
        [select, delete]: [&'static str; 2],
        doomed: impl Fn(&[u8], &[u8]) -> Result<bool>,
    ) -> Result<()> {
        let mut after = Vec::<u8>::new();
        loop {
            let page = sql!(select, log.0.to_vec(), after, ROWS_PER_DELETE);
            let page: Vec<(Vec<u8>, Vec<u8>)> =
                self.session().all(page, |row| Ok((row.take()?, row.take()?))).await?;
            let Some((last, _)) = page.last() else { return Ok(()) };
            after = last.clone();
            let mut names = Vec::new();
            for (name, value) in page {
                names.extend(doomed(&name, &value)?.then_some(Value::Bytes(name)));
            }
            if !names.is_empty() {
                self.session().run(sql!(delete, log.0.to_vec()).list(names)).await?;
            }
        }
    }
}

#[async_trait]
impl Log for SqlLog {
    fn appetite(&self) -> Appetite {
        // A call has a fixed cost and a sync, so a few large ones beat many small ones.
        Appetite { parallel_commits: 2, logs_per_commit: 256 }
    }

    async fn probe(&self, probes: Vec<Probe>) -> Result<Vec<Probed>> {
        let mut wanted = Vec::new();
        for probe in &probes {
            wanted.push(vec![base64(probe.log.0)]);
            wanted.extend(probe.labels.iter().map(|label| vec![base64(probe.log.0), base64(label.0)]));
        }
        let statement = sql!("CALL probe_logs(?)", json_rows(&wanted));
        decode_probed(&probes, self.session().look_up(statement, wanted.len()).await?)
    }

    async fn entries(&self, wanted: Vec<(LogKey, Seq)>) -> Result<Vec<Option<Entry>>> {
        let statement = sql!(
            "SELECT CAST(j.n AS SIGNED), e.entry
             FROM JSON_TABLE(?, '$[*]' COLUMNS (
                 n FOR ORDINALITY, log_key CHAR(24) PATH '$[0]', seq BIGINT PATH '$[1]')) j
             STRAIGHT_JOIN log_entries e FORCE INDEX (PRIMARY)
                 ON e.log_key = FROM_BASE64(j.log_key) AND e.seq = j.seq",
            json_rows(wanted.iter().map(|&(log, seq)| (base64(log.0), seq.min(i64::MAX as Seq)))),
        );
        decode_all(self.session().look_up(statement, wanted.len()).await?)
    }

    async fn first_since(&self, log: LogKey, time: Timestamp) -> Result<Option<Seq>> {
        let statement = sql!(
            "SELECT seq FROM log_entries FORCE INDEX (by_time)
             WHERE log_key = ? AND written_at >= ? ORDER BY written_at LIMIT 1",
            log.0.to_vec(),
            time,
        );
        self.session().one(statement, Row::take).await
    }

    async fn lists(&self, spans: Vec<Span>) -> Result<Vec<Vec<Seq>>> {
        let select = |(index, span): (usize, &Span)| {
            let (after, before) = bounds(span);
            sql!(
                "(SELECT CAST(? AS SIGNED), item FROM log_lists
                  WHERE log_key = ? AND item > ? AND item < ? ORDER BY item LIMIT ?)",
                index,
                span.log.0.to_vec(),
                after,
                before,
                span.limit,
            )
        };
        let mut lists = vec![Vec::new(); spans.len()];
        for (spans, lists) in spans.chunks(SPANS_PER_STATEMENT).zip(lists.chunks_mut(SPANS_PER_STATEMENT)) {
            let union =
                spans.iter().enumerate().map(select).reduce(|all, it| all.then(" UNION ALL ", []).and(it));
            let read = |row: &mut Row| Ok((row.take::<usize>()?, seq_of(&row.take::<Vec<u8>>()?)?));
            for (index, seq) in self.session().all(union.unwrap_or_default(), read).await? {
                lists[index].push(seq);
            }
        }
        // A union keeps no order.
        lists.iter_mut().for_each(|list| list.sort_unstable());
        Ok(lists)
    }

    async fn commit(&self, commits: Vec<Commit>) -> Vec<Outcome> {
        let digits = self.call_as_one(calls_for(&commits)).await.unwrap_or_default();
        let outcome = |index| match digits.get(index) {
            Some(b'1') => Outcome::Committed,
            Some(b'0') => Outcome::Conflict,
            _ => Outcome::Unknown,
        };
        (0..commits.len()).map(outcome).collect()
    }

    /// The entry `through` goes last, so if it is gone, all is done.
    async fn trim(&self, log: LogKey, through: Seq) -> Result<()> {
        if self.entries(vec![(log, through)]).await?.pop().flatten().is_none() {
            return Ok(());
        }
        let labels = [
            "SELECT label, place FROM log_labels WHERE log_key = ? AND label > ? ORDER BY label LIMIT ?",
            "DELETE FROM log_labels WHERE log_key = ? AND label IN ",
        ];
        self.delete_where(log, labels, |label, position| label_is_trimmed(label, position, through)).await?;
        let lists = [
            "SELECT item, log_key FROM log_lists WHERE log_key = ? AND item > ? ORDER BY item LIMIT ?",
            "DELETE FROM log_lists WHERE log_key = ? AND item IN ",
        ];
        self.delete_where(log, lists, |item, _| Ok(seq_of(item)? <= through)).await?;
        self.session()
            .delete_all(|| {
                sql!("log_entries WHERE log_key = ? AND seq <= ? ORDER BY seq", log.0.to_vec(), through)
            })
            .await
    }

    async fn purge(&self, logs: Vec<LogKey>) -> Result<()> {
        for logs in logs.chunks(ROWS_PER_DELETE) {
            for table in ["log_labels", "log_lists", "log_entries", "log_heads"] {
                let keys = || logs.iter().map(|log| Value::Bytes(log.0.into()));
                self.session().delete_all(|| sql!(table).then(" WHERE log_key IN ", []).list(keys())).await?;
            }
        }
        Ok(())
    }
}

/// All but the last leave the heads as they are, so each finds the same commits to have won.
fn calls_for(commits: &[Commit]) -> Vec<Statement> {
    let logs: Vec<_> = commits.iter().map(|commit| base64(commit.log.0)).collect();
    let (mut entries, mut labels, mut listed, mut unlisted) = (vec![], vec![], vec![], vec![]);
    let numbered = || commits.iter().zip(&logs).zip(1..);
    for ((commit, log), n) in numbered() {
        let written = commit.rewritten.iter().chain(&commit.appended);
        entries.extend(written.map(|entry| (n, log, entry.seq(), entry.at.0, base64(to_bytes(entry)))));
        labels
            .extend(commit.labels.iter().map(|(label, at)| (n, log, base64(label.0), base64(to_bytes(at)))));
        for (&(list, seq), &is_listed) in &commit.listed {
            let items = if is_listed { &mut listed } else { &mut unlisted };
            items.push((n, log, base64(item(list, seq))));
        }
    }
    let mut lists: [Vec<String>; 4] = [
        in_parts(entries, ROWS_PER_CALL, |(.., entry)| entry.len()).into_iter().map(json_rows).collect(),
        labels.chunks(ROWS_PER_CALL).map(json_rows).collect(),
        listed.chunks(ROWS_PER_CALL).map(json_rows).collect(),
        unlisted.chunks(ROWS_PER_CALL).map(json_rows).collect(),
    ];
    lists.iter_mut().for_each(|parts| parts.reverse());
    let count = lists.iter().map(Vec::len).fold(1, usize::max);
    let call = |number| {
        let heads = numbered().map(|((commit, log), n)| {
            let head = if number == count { &commit.head } else { &commit.expected };
            (n, log, base64(to_bytes(&commit.expected)), base64(to_bytes(head)))
        });
        let parts = lists.iter_mut().map(|parts| Value::Text(parts.pop().unwrap_or_else(|| "[]".into())));
        sql!("CALL commit_logs(?, ?, ?", count == 1, to_bytes(&Head::default()), json_rows(heads))
            .then(", ?, ?, ?, ?)", parts)
    };
    (1..=count).map(call).collect()
}
