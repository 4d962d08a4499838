use async_trait::async_trait;
use teahouse_chat::Result;
use teahouse_chat::model::*;
use teahouse_chat::ports::Metered;

use super::{SqlRecords, prune_oldest};
use crate::sql::{Column, Row, sql};

const HOURS: &str = "SELECT start, messages, pushes, peak_sockets, storage_bytes, new_in_hour, new_in_day, \
    new_in_month FROM usage_hours WHERE namespace_key = ?";

fn hour(row: &mut Row) -> Result<HourOfUsage> {
    Ok(HourOfUsage {
        start: row.take()?,
        messages: row.take()?,
        pushes: row.take()?,
        peak_sockets: row.take()?,
        storage_bytes: row.take()?,
        newly_active: [row.take()?, row.take()?, row.take()?],
    })
}

impl SqlRecords {
    pub(super) async fn change_headcount(
        &mut self,
        namespace: NamespaceKey,
        users: i64,
        groups: i64,
    ) -> Result<()> {
        if (users, groups) == (0, 0) {
            return Ok(());
        }
        let old = self.headcount(namespace).await?;
        let row = [
            namespace.value(),
            old.users.saturating_add_signed(users).value(),
            old.groups.saturating_add_signed(groups).value(),
        ];
        self.session.upsert("INSERT INTO headcounts VALUES ", vec![row], &["user_count", "group_count"]).await
    }
}

#[async_trait]
impl Metered for SqlRecords {
    async fn headcount(&mut self, namespace: NamespaceKey) -> Result<Headcount> {
        let select =
            sql!("SELECT user_count, group_count FROM headcounts WHERE namespace_key = ?", namespace);
        Ok(self
            .session
            .one(select, |row| Ok(Headcount { users: row.take()?, groups: row.take()? }))
            .await?
            .unwrap_or_default())
    }

    async fn lock_usage(&mut self) -> Result<()> {
        self.lock_installation().await
    }

    async fn claim_usage_write(&mut self, write: UsageWriteId, forget_before: Timestamp) -> Result<bool> {
        let select = sql!("SELECT write_id FROM usage_writes WHERE write_id = ?", write);
        if self.session.one(select, |_| Ok(())).await?.is_some() {
            return Ok(false);
        }
        prune_oldest(&mut self.session, "usage_writes", "write_id", first_key_at(forget_before)).await?;
        self.session.run(sql!("INSERT INTO usage_writes VALUES (?)", write)).await.map(|()| true)
    }

    async fn usage(
        &mut self,
        namespace: NamespaceKey,
        since: Timestamp,
        until: Timestamp,
    ) -> Result<Vec<HourOfUsage>> {
        self.session
            .all(
                sql!(HOURS, namespace).and(sql!(
                    " AND start >= ? AND start < ? ORDER BY start",
                    since,
                    until
                )),
                hour,
            )
            .await
    }

    async fn usage_before(
        &mut self,
        namespace: NamespaceKey,
        time: Timestamp,
    ) -> Result<Option<HourOfUsage>> {
        self.session
            .one(sql!(HOURS, namespace).and(sql!(" AND start < ? ORDER BY start DESC LIMIT 1", time)), hour)
            .await
    }

    async fn save_usage(&mut self, namespace: NamespaceKey, it: &HourOfUsage) -> Result<()> {
        let [in_hour, in_day, in_month] = it.newly_active.map(|count| count.value());
        let row = [
            namespace.value(),
            it.start.value(),
            it.messages.value(),
            it.pushes.value(),
            it.peak_sockets.value(),
            it.storage_bytes.value(),
            in_hour,
            in_day,
            in_month,
        ];
        self.session.run_with_rows("REPLACE INTO usage_hours VALUES ", vec![row]).await
    }

    async fn last_active(&mut self, users: &[UserKey]) -> Result<Vec<(UserKey, Option<Timestamp>)>> {
        let select = "SELECT u.user_key, a.active_hour FROM users u LEFT JOIN activity a ON a.user_key = u.user_key \
            WHERE u.id IS NOT NULL AND u.user_key IN ";
        self.session
            .many(sql!(select).list(users.iter().map(Column::value)), 2, |row| Ok((row.take()?, row.take()?)))
            .await
    }

    async fn save_active(&mut self, users: &[UserKey], hour: Timestamp) -> Result<()> {
        let rows = users.iter().map(|user| [user.value(), hour.value()]).collect();
        self.session.run_with_rows("REPLACE INTO activity VALUES ", rows).await
    }
}
