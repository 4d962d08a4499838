use async_trait::async_trait;
use teahouse_chat::Result;
use teahouse_chat::model::*;
use teahouse_chat::ports::{Sighting, Users, Visitor};

use super::{SqlRecords, profile};
use crate::sql::{Column, Row, sql};

const ACCOUNTS: &str = "SELECT user_key, namespace_key, id, name, avatar_url, metadata, private_metadata, ban, \
    token_generation, created_at FROM users";

fn account(row: &mut Row) -> Result<Account> {
    Ok(Account {
        key: row.take()?,
        namespace: row.take()?,
        id: row.take()?,
        profile: profile(row)?,
        private_metadata: row.take()?,
        ban: row.take()?,
        token_generation: row.take()?,
        created_at: row.take()?,
    })
}

#[async_trait]
impl Users for SqlRecords {
    async fn accounts_by_key(&mut self, keys: &[UserKey]) -> Result<Vec<Account>> {
        let chosen = sql!(" WHERE id IS NOT NULL AND user_key").among(keys);
        self.session.many(sql!(ACCOUNTS).and(chosen), ACCOUNTS.split(',').count(), account).await
    }

    async fn accounts_by_id(&mut self, namespace: NamespaceKey, ids: &[UserId]) -> Result<Vec<Account>> {
        let chosen =
            sql!(" WHERE namespace_key = ? AND id IN ", namespace).list(ids.iter().map(Column::value));
        self.session.all(sql!(ACCOUNTS).and(chosen), account).await
    }

    async fn accounts(
        &mut self,
        namespace: NamespaceKey,
        search: &Search,
        window: &Window<UserId>,
    ) -> Result<Vec<Account>> {
        let all = sql!("SELECT user_key AS found FROM users").by_index("users_by_id");
        let found = all.and(sql!(" WHERE namespace_key = ?", namespace)).matching(search).page("id", window);
        let rows = sql!(ACCOUNTS).then(" JOIN (", []).and(found);
        self.session.all(rows.then(") one_page ON user_key = found ORDER BY id", []), account).await
    }

    async fn save_accounts(&mut self, accounts: &[Account]) -> Result<()> {
        for some in
            accounts.chunk_by(|one, next| one.namespace == next.namespace).flat_map(|it| it.chunks(1000))
        {
            let known = sql!("SELECT COUNT(*) FROM users WHERE user_key IN ")
                .list(some.iter().map(|it| it.key.value()));
            let known = self.session.one(known, Row::take::<i64>).await?.unwrap_or_default();
            self.change_headcount(some[0].namespace, some.len() as i64 - known, 0).await?;
        }
        let row = |it: &Account| {
            [
                it.key.value(),
                it.namespace.value(),
                it.id.value(),
                it.profile.name.value(),
                it.profile.avatar_url.value(),
                it.profile.metadata.value(),
                it.private_metadata.value(),
                it.ban.value(),
                it.token_generation.value(),
                it.created_at.value(),
            ]
        };
        let changing = ["name", "avatar_url", "metadata", "private_metadata", "ban", "token_generation"];
        self.session.upsert("INSERT INTO users VALUES ", accounts.iter().map(row).collect(), &changing).await
    }

    async fn delete_account(&mut self, key: UserKey) -> Result<()> {
        if let Some(account) = self.account(key).await? {
            self.change_headcount(account.namespace, -1, 0).await?;
        }
        self.session.run(sql!("UPDATE users SET id = NULL WHERE user_key = ?", key)).await
    }

    async fn last_seen(&mut self, user: UserKey) -> Result<Option<Timestamp>> {
        self.session.one(sql!("SELECT seen_at FROM last_seen WHERE user_key = ?", user), Row::take).await
    }

    async fn heard_since(&mut self, users: &[UserKey], time: Timestamp) -> Result<Vec<UserKey>> {
        let statement = sql!("SELECT user_key FROM last_seen WHERE heard_at >= ? AND user_key IN ", time);
        self.session.all(statement.list(users.iter().map(Column::value)), Row::take).await
    }

    async fn visitors(&mut self, node: NodeKey, after: UserKey, limit: usize) -> Result<Vec<Visitor>> {
        let select = "SELECT v.user_key, s.seen_at, s.heard_at, u.namespace_key, u.id FROM visits v \
            LEFT JOIN last_seen s ON s.user_key = v.user_key LEFT JOIN users u ON u.user_key = v.user_key \
            WHERE v.node_key = ? AND v.user_key > ? ORDER BY v.user_key LIMIT ?";
        let time = |row: &mut Row| row.take().map(Option::<Timestamp>::unwrap_or_default);
        let visitor = |row: &mut Row| {
            let seen = Sighting { user: row.take()?, seen_at: time(row)?, heard_at: time(row)? };
            Ok(Visitor { seen, name: Option::zip(row.take()?, row.take()?) })
        };
        self.session.all(sql!(select, node, after, limit), visitor).await
    }

    async fn vacate_id(&mut self, namespace: NamespaceKey, id: IdHash, time: Timestamp) -> Result<()> {
        let row = [namespace.value(), id.value(), time.value()];
        self.session.upsert("INSERT INTO vacated_ids VALUES ", vec![row], &["vacated_at"]).await
    }

    async fn vacated_ids(
        &mut self,
        namespace: NamespaceKey,
        ids: &[IdHash],
    ) -> Result<Vec<(IdHash, Timestamp)>> {
        let select = sql!(
            "SELECT id_hash, vacated_at FROM vacated_ids WHERE namespace_key = ? AND id_hash IN ",
            namespace
        );
        self.session
            .all(select.list(ids.iter().map(Column::value)), |row| Ok((row.take()?, row.take()?)))
            .await
    }

    async fn revoked_among(&mut self, tokens: &[TokenId]) -> Result<Vec<TokenId>> {
        self.session
            .all(sql!("SELECT token_id FROM revoked_tokens WHERE token_id").among(tokens), Row::take)
            .await
    }

    async fn revoke_token(&mut self, user: UserKey, token: TokenId, expires_at: Timestamp) -> Result<()> {
        self.session.run(sql!("REPLACE INTO revoked_tokens VALUES (?, ?, ?)", token, user, expires_at)).await
    }

    async fn prune_revoked_tokens(&mut self, user: UserKey, time: Timestamp) -> Result<()> {
        self.session
            .run(sql!("DELETE FROM revoked_tokens WHERE user_key = ? AND expires_at < ?", user, time))
            .await
    }
}
