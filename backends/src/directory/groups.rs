use async_trait::async_trait;
use teahouse_chat::Result;
use teahouse_chat::model::*;
use teahouse_chat::ports::{Groups, MemberFilter};

use super::{SqlRecords, profile};
use crate::sql::{Column, Row, Statement, sql};

const GROUPS: &str = "SELECT g.group_key, g.namespace_key, g.id, g.name, g.avatar_url, g.metadata, g.join_policy, \
    g.history_policy, g.frozen, g.slow_seconds, g.member_count, g.created_at FROM chat_groups g";
const MEMBERSHIPS: &str =
    "SELECT m.group_key, m.user_key, m.standing, m.joined_seq, m.joined_messages, m.since";
const MEMBER: Standing = Standing::Member(Role::Member);

fn group(row: &mut Row) -> Result<Group> {
    Ok(Group {
        key: row.take()?,
        namespace: row.take()?,
        id: row.take()?,
        profile: profile(row)?,
        join: row.take()?,
        history: row.take()?,
        frozen: row.take()?,
        slow_mode_seconds: row.take()?,
        member_count: row.take()?,
        created_at: row.take()?,
    })
}

fn membership(row: &mut Row) -> Result<Membership> {
    Ok(Membership {
        group: row.take()?,
        user: row.take()?,
        standing: row.take()?,
        joined: Position { seq: row.take()?, messages: row.take()? },
        since: row.take()?,
    })
}

fn named_members(group: GroupKey, index: &'static str) -> Statement {
    let from = sql!(", u.id FROM members m").by_index(index);
    let named = " JOIN users u ON u.user_key = m.user_key WHERE m.group_key = ? AND u.id IS NOT NULL";
    sql!(MEMBERSHIPS).and(from).and(sql!(named, group))
}

fn standings(filter: MemberFilter) -> &'static [Standing] {
    const MODERATOR: Standing = Standing::Member(Role::Moderator);
    const OWNER: Standing = Standing::Member(Role::Owner);
    match filter {
        MemberFilter::Members => &[MEMBER, MODERATOR, OWNER],
        MemberFilter::Moderators => &[MODERATOR, OWNER],
        MemberFilter::Applicants => &[Standing::Applicant],
    }
}

fn named_membership(row: &mut Row) -> Result<(UserId, Membership)> {
    let membership = membership(row)?;
    Ok((row.take()?, membership))
}

#[async_trait]
impl Groups for SqlRecords {
    async fn group(&mut self, key: GroupKey) -> Result<Option<Group>> {
        self.session
            .one(sql!(GROUPS).and(sql!(" WHERE g.group_key = ? AND g.id IS NOT NULL", key)), group)
            .await
    }

    async fn group_by_id(&mut self, namespace: NamespaceKey, id: &GroupId) -> Result<Option<Group>> {
        self.session
            .one(sql!(GROUPS).and(sql!(" WHERE g.namespace_key = ? AND g.id = ?", namespace, *id)), group)
            .await
    }

    async fn groups(
        &mut self,
        namespace: NamespaceKey,
        search: &Search,
        window: &Window<GroupId>,
    ) -> Result<Vec<Group>> {
        let statement =
            sql!(GROUPS).by_index("groups_by_id").and(sql!(" WHERE g.namespace_key = ?", namespace));
        self.session.all(statement.matching(search).page("g.id", window), group).await
    }

    async fn groups_of(
        &mut self,
        user: UserKey,
        search: &Search,
        window: &Window<GroupId>,
    ) -> Result<Vec<Group>> {
        let own = sql!(
            " JOIN members m ON m.group_key = g.group_key WHERE m.user_key = ? AND m.standing >= ?",
            user,
            MEMBER
        );
        self.session.all(sql!(GROUPS).and(own).matching(search).page("g.id", window), group).await
    }

    async fn save_group(&mut self, it: &Group) -> Result<()> {
        let known = self
            .session
            .one(sql!("SELECT 1 FROM chat_groups WHERE group_key = ?", it.key), |_| Ok(()))
            .await?;
        self.change_headcount(it.namespace, 0, known.is_none().into()).await?;
        let row = [
            it.key.value(),
            it.namespace.value(),
            it.id.value(),
            it.profile.name.value(),
            it.profile.avatar_url.value(),
            it.profile.metadata.value(),
            it.join.value(),
            it.history.value(),
            it.frozen.value(),
            it.slow_mode_seconds.value(),
            it.member_count.value(),
            it.created_at.value(),
        ];
        let changing = [
            "name",
            "avatar_url",
            "metadata",
            "join_policy",
            "history_policy",
            "frozen",
            "slow_seconds",
            "member_count",
        ];
        self.session.upsert("INSERT INTO chat_groups VALUES ", vec![row], &changing).await
    }

    async fn delete_group(&mut self, key: GroupKey) -> Result<()> {
        if let Some(group) = self.group(key).await? {
            self.change_headcount(group.namespace, 0, -1).await?;
        }
        self.session.run(sql!("UPDATE chat_groups SET id = NULL WHERE group_key = ?", key)).await
    }

    async fn memberships(&mut self, group: GroupKey, users: &[UserKey]) -> Result<Vec<Membership>> {
        let from = sql!(" FROM members m WHERE m.group_key = ? AND m.user_key IN ", group);
        self.session.all(sql!(MEMBERSHIPS).and(from).list(users.iter().map(Column::value)), membership).await
    }

    async fn memberships_among(&mut self, users: &[UserKey], limit: usize) -> Result<Vec<Membership>> {
        let from = " FROM members m JOIN chat_groups g ON g.group_key = m.group_key \
            WHERE m.standing >= ? AND g.id IS NOT NULL AND m.user_key";
        self.session
            .many(
                sql!(MEMBERSHIPS).and(sql!(from, MEMBER)).among(users).and(sql!(" LIMIT ?", limit)),
                MEMBERSHIPS.split(',').count(),
                membership,
            )
            .await
    }

    async fn members(
        &mut self,
        group: GroupKey,
        filter: MemberFilter,
        window: &Window<UserKey>,
    ) -> Result<Vec<(UserId, Membership)>> {
        // A page of each standing, merged: no index has a range of standings in the order of users.
        let page = |standing: &Standing| {
            let chosen =
                named_members(group, "members_by_standing").and(sql!(" AND m.standing = ?", *standing));
            sql!("SELECT * FROM (").and(chosen.page("m.user_key", window)).then(") one_page", [])
        };
        let pages =
            standings(filter).iter().map(page).reduce(|all, next| all.then(" UNION ALL ", []).and(next));
        let merged = pages.unwrap_or_default().and(sql!(" ORDER BY user_key LIMIT ?", window.fetch_limit()));
        self.session.all(merged, named_membership).await
    }

    async fn senior_member(&mut self, group: GroupKey) -> Result<Option<(UserId, Membership)>> {
        let first = sql!(" AND m.standing >= ? ORDER BY m.standing DESC, m.since LIMIT 1", MEMBER);
        self.session.one(named_members(group, "members_by_seniority").and(first), named_membership).await
    }

    async fn save_memberships(&mut self, memberships: &[Membership]) -> Result<()> {
        let row = |&Membership { group, user, standing, joined, since }: &Membership| {
            [
                group.value(),
                user.value(),
                standing.value(),
                joined.seq.value(),
                joined.messages.value(),
                since.value(),
            ]
        };
        self.session
            .run_with_rows("REPLACE INTO members VALUES ", memberships.iter().map(row).collect())
            .await
    }
}
