use async_trait::async_trait;
use teahouse_chat::Result;
use teahouse_chat::model::*;
use teahouse_chat::ports::{RelationFilter, Relations};

use super::SqlRecords;
use crate::sql::{Column, Row, sql};

fn relation(row: &mut Row) -> Result<Relation> {
    Ok(Relation { friendship: row.take()?, blocks: row.take()?, is_blocked: row.take()? })
}

#[async_trait]
impl Relations for SqlRecords {
    async fn relations(&mut self, user: UserKey, others: &[UserKey]) -> Result<Vec<(UserKey, Relation)>> {
        let select = "SELECT other_key, friendship, blocks, is_blocked FROM relations WHERE user_key = ? AND other_key IN ";
        let statement = sql!(select, user).list(others.iter().map(Column::value));
        self.session.all(statement, |row| Ok((row.take()?, relation(row)?))).await
    }

    async fn save_relation(&mut self, user: UserKey, other: UserKey, relation: Relation) -> Result<()> {
        for (user, other, it) in [(user, other, relation), (other, user, relation.mirrored())] {
            let statement = if it == Relation::default() {
                sql!("DELETE FROM relations WHERE user_key = ? AND other_key = ?", user, other)
            } else {
                sql!(
                    "REPLACE INTO relations VALUES (?, ?, ?, ?, ?)",
                    user,
                    other,
                    it.friendship,
                    it.blocks,
                    it.is_blocked
                )
            };
            self.session.run(statement).await?;
        }
        Ok(())
    }

    async fn related(
        &mut self,
        user: UserKey,
        filter: RelationFilter,
        window: &Window<UserKey>,
    ) -> Result<Vec<(UserKey, UserId, Relation)>> {
        let select = "SELECT r.other_key, u.id, r.friendship, r.blocks, r.is_blocked \
            FROM relations r JOIN users u ON u.user_key = r.other_key WHERE r.user_key = ? AND u.id IS NOT NULL";
        let filter = match filter {
            RelationFilter::Friends => sql!(" AND r.friendship <> ?", Friendship::None),
            RelationFilter::Blocks => sql!(" AND r.blocks = 1"),
        };
        let statement = sql!(select, user).and(filter).page("r.other_key", window);
        self.session.all(statement, |row| Ok((row.take()?, row.take()?, relation(row)?))).await
    }

    async fn friends_of(&mut self, users: &[UserKey]) -> Result<Vec<(UserKey, UserKey)>> {
        let select = "SELECT r.user_key, r.other_key FROM relations r JOIN users u ON u.user_key = r.other_key \
            WHERE r.friendship = ? AND r.blocks = 0 AND r.is_blocked = 0 AND u.id IS NOT NULL AND r.user_key IN ";
        let statement = sql!(select, Friendship::Friends).list(users.iter().map(Column::value));
        self.session.many(statement, 2, |row| Ok((row.take()?, row.take()?))).await
    }
}
