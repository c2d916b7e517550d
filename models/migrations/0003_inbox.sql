CREATE TABLE inbox_settings (
    id                 INTEGER PRIMARY KEY CHECK (id = 1),
    name               TEXT NOT NULL,
    description        TEXT NOT NULL,
    default_email      TEXT NOT NULL,
    default_auto_reply TEXT NOT NULL,
    default_repliers   TEXT,
    contact_url        TEXT NOT NULL,
    registration       TEXT NOT NULL
);

CREATE TABLE inbox_actions (
    name            TEXT PRIMARY KEY,
    description     TEXT NOT NULL,
    email           TEXT NOT NULL,
    auto_reply      TEXT NOT NULL,
    repliers        TEXT,
    parameters      TEXT NOT NULL,
    response_schema TEXT NOT NULL,
    handler         TEXT,
    updated_at      DATETIME NOT NULL,
    examples        TEXT
);

CREATE TABLE inbox_messages (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT NOT NULL UNIQUE,
    principal    TEXT NOT NULL,
    token_id     INTEGER NOT NULL,
    status       TEXT NOT NULL,
    action       TEXT NOT NULL,
    method       TEXT NOT NULL,
    confidence   REAL NOT NULL,
    job_id       TEXT NOT NULL,
    routed_to    TEXT NOT NULL,
    priority     TEXT NOT NULL,
    thread_id    TEXT NOT NULL,
    received_at  DATETIME NOT NULL,
    responded_at DATETIME,
    agent        TEXT NOT NULL,
    on_behalf_of TEXT NOT NULL,
    callback_url TEXT NOT NULL,
    subject      TEXT NOT NULL,
    -- The long columns come last, so that reading the others never follows an overflow page.
    auto_reply   TEXT NOT NULL,
    body         TEXT NOT NULL,
    parameters   TEXT NOT NULL,
    metadata     TEXT NOT NULL
);
CREATE INDEX inbox_messages_by_principal ON inbox_messages (principal, seq);
CREATE INDEX inbox_messages_by_status ON inbox_messages (status, seq);
CREATE INDEX inbox_messages_by_action ON inbox_messages (action, seq);
CREATE INDEX inbox_messages_by_time ON inbox_messages (received_at, seq);
CREATE INDEX inbox_messages_by_priority ON inbox_messages (priority, seq) WHERE priority <> 'normal';
CREATE INDEX inbox_messages_by_thread ON inbox_messages (thread_id, principal, seq) WHERE thread_id <> '';

CREATE TABLE inbox_responses (
    seq             INTEGER PRIMARY KEY AUTOINCREMENT,
    id              TEXT NOT NULL UNIQUE,
    message_id      TEXT NOT NULL REFERENCES inbox_messages (id) ON DELETE CASCADE,
    status          TEXT NOT NULL,
    responded_by    TEXT NOT NULL,
    created_at      DATETIME NOT NULL,
    updated_at      DATETIME NOT NULL,
    body            TEXT NOT NULL,
    structured_data TEXT NOT NULL
);
CREATE INDEX inbox_responses_by_message ON inbox_responses (message_id, seq);

CREATE TABLE inbox_reroutes (
    seq         INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id  TEXT NOT NULL REFERENCES inbox_messages (id) ON DELETE CASCADE,
    from_action TEXT NOT NULL,
    to_action   TEXT NOT NULL,
    principal   TEXT NOT NULL,
    created_at  DATETIME NOT NULL,
    example     TEXT NOT NULL
);
CREATE INDEX inbox_reroutes_by_message ON inbox_reroutes (message_id, seq);

CREATE TABLE inbox_deliveries (
    seq         INTEGER PRIMARY KEY AUTOINCREMENT,
    id          TEXT NOT NULL UNIQUE,
    message_id  TEXT NOT NULL REFERENCES inbox_messages (id) ON DELETE CASCADE,
    response_id TEXT NOT NULL,
    kind        TEXT NOT NULL,
    status      TEXT NOT NULL,
    task_id     INTEGER NOT NULL,
    failures    INTEGER NOT NULL,
    next_try_at DATETIME,
    created_at  DATETIME NOT NULL,
    target      TEXT NOT NULL,
    reply_id    TEXT NOT NULL
);
CREATE INDEX inbox_deliveries_by_message ON inbox_deliveries (message_id, seq);
CREATE INDEX inbox_deliveries_by_status ON inbox_deliveries (status, seq);
CREATE INDEX inbox_deliveries_by_kind ON inbox_deliveries (kind, seq);

CREATE TABLE inbox_tries (
    seq         INTEGER PRIMARY KEY AUTOINCREMENT,
    delivery_id TEXT NOT NULL REFERENCES inbox_deliveries (id) ON DELETE CASCADE,
    started_at  DATETIME NOT NULL,
    duration_ms INTEGER NOT NULL,
    http_status INTEGER NOT NULL,
    error       TEXT NOT NULL
);
CREATE INDEX inbox_tries_by_delivery ON inbox_tries (delivery_id, seq);

CREATE TABLE inbox_replies (
    seq         INTEGER PRIMARY KEY AUTOINCREMENT,
    id          TEXT NOT NULL UNIQUE,
    fingerprint TEXT NOT NULL UNIQUE,
    message_id  TEXT REFERENCES inbox_messages (id) ON DELETE CASCADE,
    response_id TEXT NOT NULL,
    status      TEXT NOT NULL,
    reason      TEXT NOT NULL,
    detail      TEXT NOT NULL,
    author      TEXT NOT NULL,
    attachments INTEGER NOT NULL,
    created_at  DATETIME NOT NULL,
    subject     TEXT NOT NULL,
    body        TEXT NOT NULL
);
CREATE INDEX inbox_replies_by_message ON inbox_replies (message_id, seq);
CREATE INDEX inbox_replies_by_status ON inbox_replies (status, seq);

CREATE TABLE inbox_drafts (
    seq             INTEGER PRIMARY KEY AUTOINCREMENT,
    id              TEXT NOT NULL UNIQUE,
    message_id      TEXT NOT NULL REFERENCES inbox_messages (id) ON DELETE CASCADE,
    action          TEXT NOT NULL,
    status          TEXT NOT NULL,
    job_id          TEXT NOT NULL,
    run_id          TEXT NOT NULL,
    response_id     TEXT NOT NULL,
    decided_by      TEXT NOT NULL,
    error           TEXT NOT NULL,
    created_at      DATETIME NOT NULL,
    updated_at      DATETIME NOT NULL,
    body            TEXT NOT NULL,
    structured_data TEXT NOT NULL
);
CREATE INDEX inbox_drafts_by_message ON inbox_drafts (message_id, seq);
CREATE INDEX inbox_drafts_by_status ON inbox_drafts (status, seq);
CREATE INDEX inbox_drafts_by_job ON inbox_drafts (job_id, run_id);

CREATE TABLE inbox_senders (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    agent      TEXT NOT NULL,
    contact    TEXT NOT NULL,
    address    TEXT NOT NULL,
    created_at DATETIME NOT NULL
);
CREATE INDEX inbox_senders_by_time ON inbox_senders (created_at);
CREATE INDEX inbox_senders_by_address ON inbox_senders (address, created_at);

CREATE TABLE inbox_days (
    day         TEXT NOT NULL,
    action      TEXT NOT NULL,
    received    INTEGER NOT NULL,
    responded   INTEGER NOT NULL,
    response_ms INTEGER NOT NULL,
    PRIMARY KEY (day, action)
);

CREATE TABLE inbox_model_calls (
    day       TEXT NOT NULL,
    principal TEXT NOT NULL,
    calls     INTEGER NOT NULL,
    PRIMARY KEY (day, principal)
);

CREATE TABLE inbox_cursors (
    folder   TEXT PRIMARY KEY,
    validity INTEGER NOT NULL,
    uid      INTEGER NOT NULL,
    moved_at DATETIME NOT NULL
);
