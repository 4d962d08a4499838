use async_trait::async_trait;
use teahouse_chat::Result;
use teahouse_chat::model::*;
use teahouse_chat::ports::Audit;

use super::SqlRecords;
use crate::sql::{Cells, Column, Row, Session, sql};

/// Text that is searched is stored as bytes, so that both databases compare it exactly.
struct Exact(String);

impl Column for Exact {
    fn value(&self) -> crate::sql::Value {
        self.0.clone().into_bytes().value()
    }

    fn read(row: &Cells, index: usize) -> Result<Self> {
        String::from_utf8(Vec::read(row, index)?).map(Self).map_err(undecodable)
    }
}

fn entry(row: &mut Row) -> Result<AuditEntry> {
    let (id, namespace, at, Exact(actor), as_user) =
        (row.take()?, row.take()?, row.take()?, row.take()?, row.take()?);
    let (Exact(action), Exact(path), status, body) = (row.take()?, row.take()?, row.take()?, row.take()?);
    Ok(AuditEntry { id, namespace, at, actor, call: AuditedCall { as_user, action, path, status, body } })
}

#[async_trait]
impl Audit for SqlRecords {
    async fn audit_entries(
        &mut self,
        namespace: Option<NamespaceKey>,
        filter: &AuditFilter,
        window: &Window<AuditId>,
    ) -> Result<Vec<AuditEntry>> {
        let select = "SELECT audit_id, namespace_key, called_at, actor, as_user, action, path, status, body FROM audit_log";
        let first_id_at = |time: Timestamp| AuditId(first_key_at(time.ceil_to_millisecond()));
        let mut statement = sql!(select)
            .and(match namespace {
                Some(namespace) => sql!(" WHERE namespace_key = ?", namespace),
                None => sql!(" WHERE actor = ?", Exact(OPERATOR.into())),
            })
            .given(" AND actor = ?", &filter.actor.clone().map(Exact))
            .given(" AND as_user = ?", &filter.user)
            .given(" AND action = ?", &filter.action.clone().map(Exact))
            .given(" AND audit_id >= ?", &filter.since.map(first_id_at))
            .given(" AND audit_id < ?", &filter.until.map(first_id_at));
        if let Some(path) = filter.path.as_deref().map(|path| path.trim_end_matches('/')) {
            // `0` is the character after `/`.
            let [itself, below, past] = ["", "/", "0"].map(|end| Exact(format!("{path}{end}")));
            statement =
                statement.and(sql!(" AND (path = ? OR (path >= ? AND path < ?))", itself, below, past));
        }
        self.session.all(statement.page_backwards("audit_id", window), entry).await
    }
}

pub async fn append(session: &mut Session, entries: &[AuditEntry]) -> Result<()> {
    let row = |AuditEntry { id, namespace, at, actor, call }: &AuditEntry| {
        let [actor, action, path] = [actor, &call.action, &call.path].map(|text| Exact(text.clone()).value());
        [
            id.value(),
            namespace.value(),
            at.value(),
            actor,
            call.as_user.value(),
            action,
            path,
            call.status.value(),
            call.body.value(),
        ]
    };
    session.run_with_rows("REPLACE INTO audit_log VALUES ", entries.iter().map(row).collect()).await
}
