//! Statements with bound values, run on a pool or in a transaction.

use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AnyPool, AssertSqlSafe};
use teahouse_chat::Result;

use super::cells::{Cells, pack, unpack};
use super::lease::Lease;
use super::{Column, Row, Value, in_parts, mysql};

/// With the widest rows, well within the 32,766 values that SQLite binds, and MySQL's 65,535.
const ROWS_PER_STATEMENT: usize = 200;
/// Few enough for a statement to end well within its deadline.
pub(crate) const ROWS_PER_DELETE: usize = 1000;

/// `sql!(text, values…)`: each `?` of the text takes the next value.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::sql::Statement::default().then($text, [$($crate::sql::Column::value(&$value)),*])
    };
}
pub(crate) use sql;

/// Its text is made of constants only: whatever a caller supplies is a bound value.
#[derive(Default)]
pub(crate) struct Statement {
    text: String,
    values: Vec<Value>,
}

impl Statement {
    pub fn then(mut self, text: &'static str, values: impl IntoIterator<Item = Value>) -> Self {
        self.text.push_str(text);
        self.values.extend(values);
        self
    }

    pub fn and(mut self, rest: Self) -> Self {
        self.text.push_str(&rest.text);
        self.values.extend(rest.values);
        self
    }

    /// Appends `(?, ?, …)`. An empty list becomes `(NULL)`, which matches nothing.
    pub fn list(self, values: impl IntoIterator<Item = Value>) -> Self {
        let mut values = values.into_iter();
        let first = self.then("(?", [values.next().unwrap_or(Value::Null)]);
        values.fold(first, |statement, value| statement.then(", ?", [value])).then(")", [])
    }

    /// Appends `IN (?, ?, …)`, filled up to a power of two, so that there are few texts to prepare and keep.
    pub fn among(self, values: &[impl Column]) -> Self {
        let filled = values.iter().cycle().take(values.len().next_power_of_two());
        self.then(" IN ", []).list(filled.map(Column::value))
    }

    fn query(self) -> Query<'static, Any, AnyArguments> {
        self.values.into_iter().fold(sqlx::query(AssertSqlSafe(self.text)), |query, value| match value {
            Value::Null => query.bind(None::<i64>),
            Value::Integer(integer) => query.bind(integer),
            Value::Text(text) => query.bind(text),
            Value::Bytes(bytes) => query.bind(bytes),
        })
    }
}

pub(crate) enum Session {
    Pool(AnyPool),
    Transaction(Lease),
}

impl Session {
    pub async fn begin(pool: &AnyPool) -> Result<Self> {
        Lease::begin(pool, true).await.map(Self::Transaction)
    }

    /// For changes that a power cut may undo. MySQL has no such choice for a session, but syncs commits in groups.
    pub async fn begin_unsynced(pool: &AnyPool) -> Result<Self> {
        Lease::begin(pool, false).await.map(Self::Transaction)
    }

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Transaction(transaction) => transaction.commit().await,
            Self::Pool(_) => Ok(()),
        }
    }

    pub async fn all<T>(
        &mut self,
        statement: Statement,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let rows = match self {
            Self::Pool(pool) => Lease::take(pool).await?.execute(statement.query()).await,
            Self::Transaction(transaction) => transaction.execute(statement.query()).await,
        };
        rows?.into_iter().map(|row| read(&mut Row::new(Cells::Plain(row)))).collect()
    }

    /// As `all`, for hundreds of rows of `width` columns, in no order.
    pub async fn many<T>(
        &mut self,
        mut statement: Statement,
        width: usize,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.is_mysql() {
            return self.all(statement, read).await;
        }
        statement.text = pack(&statement.text, width);
        let rows = self.one(statement, Row::take::<String>).await?.unwrap_or_default();
        unpack(&rows)?.map(|row| read(&mut Row::new(row))).collect()
    }

    pub async fn one<T>(
        &mut self,
        statement: Statement,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(statement, read).await?.pop())
    }

    /// A broken unique key is a conflict.
    pub async fn run(&mut self, statement: Statement) -> Result<()> {
        self.all(statement, |_| Ok(())).await.map(drop)
    }

    /// Deletes `rows`, a table and its `WHERE`, a part at a time. For MySQL only.
    pub async fn delete_all(&mut self, rows: impl Fn() -> Statement) -> Result<()> {
        while self.one(sql!("SELECT 1 FROM ").and(rows()).then(" LIMIT 1", []), |_| Ok(())).await?.is_some() {
            self.run(sql!("DELETE FROM ").and(rows()).and(sql!(" LIMIT ?", ROWS_PER_DELETE))).await?;
        }
        Ok(())
    }

    /// Runs `text`, which ends in `VALUES `, with all the rows.
    pub async fn run_with_rows<const N: usize>(
        &mut self,
        text: &'static str,
        rows: Vec<[Value; N]>,
    ) -> Result<()> {
        self.run_in_parts(text, rows, "").await
    }

    /// As `run_with_rows`, for an `INSERT` that sets `columns` in the rows that exist.
    ///
    /// MySQL's `REPLACE` would also lock a row's neighbour in each unique index, and so could deadlock
    /// two namespaces.
    pub async fn upsert<const N: usize>(
        &mut self,
        text: &'static str,
        rows: Vec<[Value; N]>,
        columns: &[&'static str],
    ) -> Result<()> {
        self.run_in_parts(text, rows, &self.on_conflict(columns, |_, new| new)).await
    }

    /// As `upsert`, for columns that never fall.
    pub async fn raise<const N: usize>(
        &mut self,
        text: &'static str,
        rows: Vec<[Value; N]>,
        columns: &[&'static str],
    ) -> Result<()> {
        let greater = |old: &str, new| format!("CASE WHEN {new} > {old} THEN {new} ELSE {old} END");
        self.run_in_parts(text, rows, &self.on_conflict(columns, greater)).await
    }

    /// `value` makes a column's expression from those of its old value and its new one.
    fn on_conflict(&self, columns: &[&str], value: fn(&str, String) -> String) -> String {
        let (clause, new): (_, fn(&str) -> String) = if self.is_mysql() {
            ("ON DUPLICATE KEY UPDATE", |column| format!("VALUES({column})"))
        } else {
            ("ON CONFLICT DO UPDATE SET", |column| format!("excluded.{column}"))
        };
        let assignments = Vec::from_iter(columns.iter().map(|it| format!("{it} = {}", value(it, new(it)))));
        format!(" {clause} {}", assignments.join(", "))
    }

    async fn run_in_parts<const N: usize>(
        &mut self,
        text: &'static str,
        rows: Vec<[Value; N]>,
        ending: &str,
    ) -> Result<()> {
        for rows in in_parts(rows, ROWS_PER_STATEMENT, |row| row.iter().map(Value::size).sum()) {
            let rows = rows.into_iter().map(|row| Statement::default().list(row));
            let mut part =
                sql!(text).and(rows.reduce(|all, it| all.then(", ", []).and(it)).unwrap_or_default());
            part.text.push_str(ending);
            self.run(part).await?;
        }
        Ok(())
    }

    fn is_mysql(&self) -> bool {
        match self {
            Self::Pool(pool) => mysql::serves(pool),
            Self::Transaction(transaction) => transaction.is_mysql,
        }
    }
}
