-- Keys are random and never reused. A row whose `id` is NULL is the tombstone of something deleted.
-- Times are microseconds since 1970.

CREATE TABLE installation (
    singleton       INTEGER PRIMARY KEY,
    epoch           INTEGER NOT NULL,
    signing_key_id  INTEGER NOT NULL,
    signing_secret  BLOB NOT NULL
);

-- Choices that every node must share. The first node to make one decides.
CREATE TABLE agreements (
    name            TEXT PRIMARY KEY,
    agreed          TEXT NOT NULL
);

CREATE TABLE namespaces (
    namespace_key   INTEGER PRIMARY KEY,
    id              BLOB UNIQUE,
    settings        TEXT NOT NULL,
    limits          TEXT NOT NULL,
    suspended       INTEGER NOT NULL,
    created_at      INTEGER NOT NULL
);

CREATE TABLE api_keys (
    client_id       INTEGER PRIMARY KEY,
    namespace_key   INTEGER NOT NULL,
    secret_hash     BLOB NOT NULL,
    name            TEXT,
    scopes          INTEGER NOT NULL,
    created_at      INTEGER NOT NULL
);
CREATE INDEX api_keys_by_namespace ON api_keys (namespace_key);

CREATE TABLE users (
    user_key         INTEGER PRIMARY KEY,
    namespace_key    INTEGER NOT NULL,
    id               BLOB,
    name             TEXT,
    avatar_url       TEXT,
    metadata         TEXT NOT NULL,
    private_metadata TEXT NOT NULL,
    ban              TEXT,
    token_generation INTEGER NOT NULL,
    created_at       INTEGER NOT NULL,
    UNIQUE (namespace_key, id)
);
-- A search by name reads this in order, and not each user's row.
CREATE INDEX names_of_users ON users (namespace_key, id, name);

CREATE TABLE last_seen (
    user_key        INTEGER PRIMARY KEY,
    seen_at         INTEGER NOT NULL,
    heard_at        INTEGER NOT NULL
);

-- The users who have come to a node, and whose leaving has not been announced.
CREATE TABLE visits (
    node_key        INTEGER NOT NULL,
    user_key        INTEGER NOT NULL,
    PRIMARY KEY (node_key, user_key)
) WITHOUT ROWID;

-- The ids of deleted users, for as long as a token that names one may last.
CREATE TABLE vacated_ids (
    namespace_key   INTEGER NOT NULL,
    id_hash         INTEGER NOT NULL,
    vacated_at      INTEGER NOT NULL,
    PRIMARY KEY (namespace_key, id_hash)
) WITHOUT ROWID;
CREATE INDEX vacated_ids_by_time ON vacated_ids (vacated_at);

CREATE TABLE revoked_tokens (
    token_id        INTEGER PRIMARY KEY,
    user_key        INTEGER NOT NULL,
    expires_at      INTEGER NOT NULL
);
CREATE INDEX revoked_tokens_by_user ON revoked_tokens (user_key, expires_at);

-- The token is the user's that registered it. `address` is JSON.
CREATE TABLE devices (
    device_id       BLOB PRIMARY KEY,
    namespace_key   INTEGER NOT NULL,
    user_key        INTEGER NOT NULL,
    address         TEXT NOT NULL,
    token_id        INTEGER,
    token_expires_at INTEGER,
    registered_at   INTEGER NOT NULL
);
CREATE INDEX devices_by_user ON devices (user_key);

-- One row for each side. `friendship`: 0 none, 1 asked, 2 was asked, 3 friends.
CREATE TABLE relations (
    user_key        INTEGER NOT NULL,
    other_key       INTEGER NOT NULL,
    friendship      INTEGER NOT NULL,
    blocks          INTEGER NOT NULL,
    is_blocked      INTEGER NOT NULL,
    PRIMARY KEY (user_key, other_key)
) WITHOUT ROWID;

-- `join_policy`: 0 invite, 1 approval, 2 open. `history_policy`: 0 joined, 1 all.
CREATE TABLE chat_groups (
    group_key       INTEGER PRIMARY KEY,
    namespace_key   INTEGER NOT NULL,
    id              BLOB,
    name            TEXT,
    avatar_url      TEXT,
    metadata        TEXT NOT NULL,
    join_policy     INTEGER NOT NULL,
    history_policy  INTEGER NOT NULL,
    frozen          INTEGER NOT NULL,
    slow_seconds    INTEGER NOT NULL,
    member_count    INTEGER NOT NULL,
    created_at      INTEGER NOT NULL,
    UNIQUE (namespace_key, id)
);

-- `standing`: 0 former, 1 applicant, 2 member, 3 moderator, 4 owner.
CREATE TABLE members (
    group_key       INTEGER NOT NULL,
    user_key        INTEGER NOT NULL,
    standing        INTEGER NOT NULL,
    joined_seq      INTEGER NOT NULL,
    joined_messages INTEGER NOT NULL,
    since           INTEGER NOT NULL,
    PRIMARY KEY (group_key, user_key)
) WITHOUT ROWID;
CREATE INDEX members_by_user ON members (user_key);
-- With every column, or the planner would sooner scan the whole group by its primary key.
CREATE INDEX members_by_standing ON members (group_key, standing, user_key, joined_seq, joined_messages, since);
CREATE INDEX members_by_seniority ON members (group_key, standing DESC, since);

CREATE TABLE former_signing_keys (
    signing_key_id  INTEGER PRIMARY KEY,
    signing_secret  BLOB NOT NULL,
    ends_at         INTEGER NOT NULL
) WITHOUT ROWID;

-- Finds the namespace of a token that another has signed. The issuer itself is in `automations`.
CREATE TABLE issuers (
    issuer_name     BLOB PRIMARY KEY,
    namespace_key   INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX issuers_by_namespace ON issuers (namespace_key);

CREATE TABLE headcounts (
    namespace_key   INTEGER PRIMARY KEY,
    user_count      INTEGER NOT NULL,
    group_count     INTEGER NOT NULL
) WITHOUT ROWID;

-- `new_in_day` counts the users who were first active that day in this hour, and so on.
CREATE TABLE usage_hours (
    namespace_key   INTEGER NOT NULL,
    start           INTEGER NOT NULL,
    messages        INTEGER NOT NULL,
    pushes          INTEGER NOT NULL,
    peak_sockets    INTEGER NOT NULL,
    storage_bytes   INTEGER NOT NULL,
    new_in_hour     INTEGER NOT NULL,
    new_in_day      INTEGER NOT NULL,
    new_in_month    INTEGER NOT NULL,
    PRIMARY KEY (namespace_key, start)
) WITHOUT ROWID;

-- So that a write whose answer was lost is not added twice. Ids rise with time.
CREATE TABLE usage_writes (
    write_id        INTEGER PRIMARY KEY
);

CREATE TABLE activity (
    user_key        INTEGER PRIMARY KEY,
    active_hour     INTEGER NOT NULL
) WITHOUT ROWID;

-- The state of erasures.
CREATE TABLE jobs (
    job_id          BLOB PRIMARY KEY,
    namespace_key   INTEGER NOT NULL,
    done            INTEGER NOT NULL,
    created_at      INTEGER NOT NULL
) WITHOUT ROWID;

-- Ids rise with time. `state`: 0 delivered, 1 retrying, 2 failed, 3 dropped.
CREATE TABLE deliveries (
    job_id          BLOB PRIMARY KEY,
    namespace_key   INTEGER NOT NULL,
    channel         INTEGER NOT NULL,
    event           BLOB NOT NULL,
    state           INTEGER NOT NULL,
    attempts        INTEGER NOT NULL,
    status          INTEGER,
    error           TEXT,
    attempted_at    INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX deliveries_by_lane ON deliveries (namespace_key, channel, job_id);

CREATE TABLE dead_letters (
    job_id          BLOB PRIMARY KEY,
    namespace_key   INTEGER NOT NULL,
    channel         INTEGER NOT NULL,
    event           BLOB NOT NULL,
    state           INTEGER NOT NULL,
    attempts        INTEGER NOT NULL,
    status          INTEGER,
    error           TEXT,
    attempted_at    INTEGER NOT NULL,
    job             BLOB NOT NULL
) WITHOUT ROWID;
CREATE INDEX dead_letters_by_namespace ON dead_letters (namespace_key, job_id);

-- Webhooks and the like, as JSON, with their secrets.
CREATE TABLE automations (
    namespace_key   INTEGER PRIMARY KEY,
    automation      TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE preferences (
    user_key        INTEGER NOT NULL,
    conversation    BLOB NOT NULL,
    muted           INTEGER NOT NULL,
    muted_until     INTEGER,
    archived        INTEGER NOT NULL,
    cleared         INTEGER,
    PRIMARY KEY (user_key, conversation)
) WITHOUT ROWID;
CREATE INDEX preferences_by_conversation ON preferences (conversation);

CREATE TABLE feed (
    number          INTEGER PRIMARY KEY,
    namespace_key   INTEGER NOT NULL,
    changes         BLOB NOT NULL
);

-- Each transaction locks this row as its last step, so the feed is numbered in the order of commits.
CREATE TABLE feed_head (
    singleton       INTEGER PRIMARY KEY,
    number          INTEGER NOT NULL
);
INSERT INTO feed_head VALUES (1, 0);

-- `list`: 0 banned, 1 allowed.
CREATE TABLE words (
    namespace_key   INTEGER NOT NULL,
    list            INTEGER NOT NULL,
    word            BLOB NOT NULL,
    PRIMARY KEY (namespace_key, list, word)
) WITHOUT ROWID;

-- `kind`: 0 mute, 1 ban.
CREATE TABLE sanctions (
    group_key       INTEGER NOT NULL,
    kind            INTEGER NOT NULL,
    user_key        INTEGER NOT NULL,
    reason          TEXT,
    ends_at         INTEGER,
    PRIMARY KEY (group_key, kind, user_key)
) WITHOUT ROWID;
CREATE INDEX sanctions_by_user ON sanctions (user_key);

-- Ids rise with time. `kind`: 0 reported, 1 flagged. `status`: 0 open, 1 resolved.
CREATE TABLE reports (
    report_id       INTEGER PRIMARY KEY,
    namespace_key   INTEGER NOT NULL,
    fingerprint     BLOB NOT NULL UNIQUE,
    author_key      INTEGER,
    reporter_key    INTEGER,
    kind            INTEGER NOT NULL,
    status          INTEGER NOT NULL,
    evidence        TEXT NOT NULL,
    note            TEXT,
    created_at      INTEGER NOT NULL
);
CREATE INDEX reports_by_namespace ON reports (namespace_key, report_id);
CREATE INDEX reports_by_author ON reports (author_key);
CREATE INDEX reports_by_reporter ON reports (reporter_key);
CREATE INDEX reports_by_status ON reports (namespace_key, status, report_id);

-- Ids rise with time.
CREATE TABLE audit_log (
    audit_id        INTEGER PRIMARY KEY,
    namespace_key   INTEGER,
    called_at       INTEGER NOT NULL,
    actor           BLOB NOT NULL,
    as_user         BLOB,
    action          BLOB NOT NULL,
    path            BLOB NOT NULL,
    status          INTEGER NOT NULL,
    body            TEXT
);
CREATE INDEX audit_log_by_namespace ON audit_log (namespace_key, audit_id);
CREATE INDEX audit_log_by_actor ON audit_log (actor, audit_id);

-- `state`: 0 uploading, 1 fresh, 2 lapsed, 3 condemned.
CREATE TABLE files (
    file_id         INTEGER PRIMARY KEY,
    namespace_key   INTEGER NOT NULL,
    uploader_key    INTEGER NOT NULL,
    state           INTEGER NOT NULL,
    info            TEXT NOT NULL
);
CREATE INDEX files_by_uploader ON files (namespace_key, uploader_key);

-- A conversation is the keys of two users, the lower first, or a group's key and 0.
CREATE TABLE file_uses (
    file_id         INTEGER NOT NULL,
    one_key         INTEGER NOT NULL,
    other_key       INTEGER NOT NULL,
    used_at         INTEGER NOT NULL,
    PRIMARY KEY (file_id, one_key, other_key)
) WITHOUT ROWID;
CREATE INDEX file_uses_by_other ON file_uses (file_id, other_key, one_key, used_at);
CREATE INDEX file_uses_by_conversation ON file_uses (one_key, other_key, file_id, used_at);

CREATE TABLE stored_bytes (
    namespace_key   INTEGER PRIMARY KEY,
    total           INTEGER NOT NULL
);
