//! Mutes, bans, freezing and slow mode in a group.

use jiff::{SignedDuration, Timestamp};

use super::*;

const BOB: &str = "/v1/groups/team/members/bob";
const MUTE: &str = "/v1/groups/team/mutes/bob";
const BAN: &str = "/v1/groups/team/bans/bob";

/// A [`team`] that anyone may join, with Cat as its moderator.
async fn moderated_team() -> (Tenant, [User; 3]) {
    let (tenant, users) = team().await;
    apply(tenant.admin.put("/v1/groups/team/members/cat", json!({"role": "moderator"}))).await;
    apply(tenant.admin.patch(GROUP, json!({"join": "open"}))).await;
    (tenant, users)
}

async fn assert_silenced(user: &User, own_message: u64, code: &str) {
    user.try_say(TEAM, "Hello?").await.refused(403, code);
    user.edit(TEAM, own_message, "Hello?").await.refused(403, code);
    let mut socket = user.connect().await;
    assert_eq!(socket.say(TEAM, "Hello?").await["code"], code);
    socket.send(json!({"type": "typing", "conversation": TEAM})).await;
    assert_eq!(socket.next("error").await["code"], code);
}

#[tokio::test]
async fn a_mute_stops_sending_editing_and_typing_across_leaving_until_it_is_lifted() {
    let (_tenant, [ann, bob, cat]) = moderated_team().await;
    let seq = bob.say(TEAM, "Spam").await;
    apply(cat.put(MUTE, json!({"reason": "spam"}))).await;
    assert_silenced(&bob, seq, "muted").await;
    assert_eq!(seqs(&bob.history(TEAM).await), [seq]);
    bob.say("user:ann", "Only that group is closed").await;
    let mutes = cat.list("/v1/groups/team/mutes").await;
    assert_eq!(mutes.len(), 1);
    assert_has(&mutes[0], json!({"user": "bob", "reason": "spam", "until": null}));

    apply(bob.delete(BOB)).await;
    apply(bob.set(BOB)).await;
    bob.try_say(TEAM, "Back").await.refused(403, "muted");
    bob.delete(MUTE).await.refused(403, "forbidden");
    apply(ann.delete(MUTE)).await;
    assert_eq!(bob.say(TEAM, "Thanks").await, seq + 1);
}

#[tokio::test]
async fn a_timed_mute_and_a_timed_ban_end_by_themselves() {
    let lapses = async |path: &str, code: &str, attempt: Method, target: &str, body: Value| {
        let (_tenant, [ann, bob, _]) = moderated_team().await;
        let attempt = async || bob.call(attempt.clone(), target, body.clone()).await;
        ann.put(path, json!({"until": "2001-01-01T00:00:00Z"})).await.invalid("until");
        apply(ann.put(path, json!({"until": "2999-01-01T00:00:00Z"}))).await;
        attempt().await.refused(403, code);

        let until = json!(format!("{:.3}", Timestamp::now() + SignedDuration::from_secs(5)));
        apply(ann.put(path, json!({"until": until}))).await;
        eventually("the sanction ends", async || attempt().await.status < 300).await;
        assert!(Timestamp::now() >= time(&until));
        assert!(ann.list(path.trim_end_matches("/bob")).await.is_empty());
    };
    let messages = route(TEAM, "/messages");
    tokio::join!(
        lapses(MUTE, "muted", Method::POST, &messages, json!({"content": text("Hello?")})),
        lapses(BAN, "banned_from_group", Method::PUT, BOB, Value::Null),
    );
}

#[tokio::test]
async fn a_banned_member_is_removed_and_cannot_join_ask_or_be_added_until_it_is_lifted() {
    let (tenant, [ann, bob, cat]) = moderated_team().await;
    apply(cat.put(BAN, json!({"reason": "spam"}))).await;
    bob.try_say(TEAM, "Hello?").await.refused(403, "not_a_member");
    assert_eq!(each(&cat.list("/v1/groups/team/bans").await, "/user"), ["bob"]);
    for join in ["approval", "open"] {
        apply(ann.patch(GROUP, json!({"join": join}))).await;
        for caller in [&*bob, &*ann, &tenant.admin] {
            caller.set(BOB).await.refused(403, "banned_from_group");
        }
    }
    ann.post("/v1/groups/team/members", json!({"members": ["bob"]})).await.refused(403, "banned_from_group");

    apply(cat.delete(BAN)).await;
    bob.try_say(TEAM, "Hello?").await.refused(403, "not_a_member");
    apply(bob.set(BOB)).await;
    assert_eq!(bob.say(TEAM, "Back").await, 1);
}

#[tokio::test]
async fn muting_and_banning_take_a_higher_rank() {
    let (tenant, [ann, bob, cat]) = moderated_team().await;
    for kind in ["mutes", "bans"] {
        let of = |user| format!("{GROUP}/{kind}/{user}");
        bob.get(&format!("{GROUP}/{kind}")).await.refused(403, "forbidden");
        bob.put(&of("cat"), json!({})).await.refused(403, "forbidden");
        cat.put(&of("ann"), json!({})).await.refused(403, "forbidden");
        apply(ann.put(&of("cat"), json!({}))).await;
    }
    apply(tenant.admin.put("/v1/groups/team/mutes/ann", json!({}))).await;
    ann.try_say(TEAM, "But it is mine").await.refused(403, "muted");
}

#[tokio::test]
async fn in_a_frozen_group_only_moderators_the_owner_and_admins_write() {
    let (tenant, [ann, bob, cat]) = moderated_team().await;
    let seq = bob.say(TEAM, "Before").await;
    apply(cat.patch(GROUP, json!({"frozen": true}))).await;
    assert_silenced(&bob, seq, "frozen").await;
    bob.patch(GROUP, json!({"frozen": false})).await.refused(403, "forbidden");
    for writer in [&*ann, &*cat, &tenant.admin] {
        writer.say(TEAM, "Calm down").await;
    }
    apply(cat.patch(GROUP, json!({"frozen": false}))).await;
    assert_eq!(bob.say(TEAM, "After").await, 5);
}

#[tokio::test]
async fn slow_mode_makes_members_wait_but_not_moderators_or_retries() {
    let (tenant, [ann, bob, cat]) = moderated_team().await;
    apply(cat.patch(GROUP, json!({"slow_mode_seconds": 3600}))).await;
    let first = json!({"nonce": "first", "content": text("First")});
    let sent = bob.send(TEAM, first.clone()).await.is(201);
    for writer in [&*ann, &*ann, &*cat, &*cat, &tenant.admin, &tenant.admin] {
        writer.say(TEAM, "No waiting").await;
    }
    let refusal = bob.try_say(TEAM, "Second").await;
    assert!((3000..=3600).contains(&refusal.header("retry-after").parse::<u32>().unwrap()));
    refusal.refused(429, "slow_mode");
    assert_eq!(bob.send(TEAM, first).await.is(200)["seq"], sent["seq"]);

    apply(cat.patch(GROUP, json!({"slow_mode_seconds": 1}))).await;
    eventually("the wait ends", async || bob.try_say(TEAM, "Second").await.status == 201).await;
}

/// A socket remembers that it may write where it last did.
#[tokio::test]
async fn a_socket_that_has_just_sent_loses_its_right_with_its_next_send() {
    let cases = [
        (TEAM, Method::PUT, MUTE, json!({}), "muted"),
        (TEAM, Method::PATCH, GROUP, json!({"frozen": true}), "frozen"),
        (TEAM, Method::DELETE, BOB, Value::Null, "not_a_member"),
        (TEAM, Method::DELETE, GROUP, Value::Null, "not_found"),
        ("user:ann", Method::PUT, "/v1/blocks/bob?as_user=ann", Value::Null, "blocked"),
        ("user:ann", Method::PATCH, "/v1/settings", json!({"direct_messages": "friends"}), "not_friends"),
        ("user:ann", Method::DELETE, "/v1/users/ann", Value::Null, "not_found"),
    ];
    let loses = async |(conversation, method, path, body, code): (&str, Method, &str, Value, &str)| {
        let (tenant, [_, bob, _]) = team().await;
        let mut socket = bob.connect().await;
        for words in ["One", "Two"] {
            assert_eq!(socket.say(conversation, words).await["type"], "ack");
        }
        assert!(tenant.admin.call(method, path, body).await.status < 300, "{path}");
        settle().await;
        assert_eq!(socket.say(conversation, "Tea?").await["code"], code, "{path}");
        assert_eq!(socket.say("user:cat", "Tea?").await["type"] == "ack", code != "not_friends");
    };
    futures_util::future::join_all(cases.map(loses)).await;
}
