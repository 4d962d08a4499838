//! The SQL database. Statements keep to what SQLite and MySQL have in common, so each is written once.

mod cells;
mod columns;
mod lease;
mod lists;
mod mysql;
mod parts;
mod sqlite;
mod statement;

use std::borrow::Cow;

pub(crate) use cells::Cells;
pub(crate) use columns::{Column, Row, Value};
use futures_util::future::join_all;
pub(crate) use lists::{base64, json_rows};
pub(crate) use parts::in_parts;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AnyPool, SqlSafeStr};
pub(crate) use statement::{ROWS_PER_DELETE, Session, Statement, sql};
use teahouse_chat::model::undecodable;
use teahouse_chat::{ErrorKind, Result};

use crate::connecting::one_line;

#[derive(Clone)]
pub struct Database {
    pub(crate) reads: AnyPool,
    /// Apart from the reads, so that a transaction may wait for one.
    pub(crate) writes: AnyPool,
    /// Apart from both, so that no load delays news of a ban.
    pub(crate) feed: AnyPool,
    /// For logs, so that sends and the directory's work do not wait for each other.
    pub(crate) history: AnyPool,
    /// Apart from the logs, since each read mark holds a connection for a sync of its own.
    pub(crate) inboxes: AnyPool,
    /// Begins a namespace's transaction by locking its row, where transactions run side by side.
    pub(crate) namespace_lock: Option<&'static str>,
}

impl Database {
    pub async fn close(&self) {
        join_all([&self.reads, &self.writes, &self.feed, &self.history, &self.inboxes].map(AnyPool::close))
            .await;
    }

    /// Stores a value for the whole cluster if there is none of this name, and returns the one that is stored.
    pub async fn agree(&self, name: &str, value: &str) -> anyhow::Result<String> {
        let insert = sql!("INSERT INTO agreements VALUES (?, ?)", name.to_owned(), value.to_owned());
        Ok(self.first_stored(insert, agreement(name), Row::take).await?)
    }

    pub(crate) async fn agreed(&self, name: &str) -> Result<Option<String>> {
        Session::Pool(self.reads.clone()).one(agreement(name), Row::take).await
    }

    /// Inserts a row unless its key is taken, and reads whichever row is there.
    pub(crate) async fn first_stored<T>(
        &self,
        insert: Statement,
        select: Statement,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<T> {
        let mut session = Session::Pool(self.writes.clone());
        match session.run(insert).await {
            Err(error) if error.kind != ErrorKind::Conflict => Err(error),
            _ => session.one(select, read).await?.ok_or_else(|| undecodable("a row that was just stored")),
        }
    }
}

fn agreement(name: &str) -> Statement {
    sql!("SELECT agreed FROM agreements WHERE name = ?", name.to_owned())
}

async fn migrate(
    connection: &mut AnyConnection,
    scripts: &[(&'static str, &'static str)],
) -> anyhow::Result<()> {
    let migration = |(&(name, script), version): (&(&'static str, &'static str), i64)| {
        Migration::new(version, Cow::Borrowed(name), MigrationType::Simple, script.into_sql_str(), false)
    };
    let mut migrator = Migrator::with_migrations(scripts.iter().zip(1..).map(migration).collect());
    // sqlx asks for its lock with a negative timeout, to which MariaDB answers NULL and locks nothing.
    migrator.set_locking(false);
    match migrator.run_direct(None, connection, false).await {
        Err(MigrateError::VersionMissing(_)) => anyhow::bail!("a newer version of Teahouse has written it"),
        outcome => outcome.map_err(one_line),
    }
}
