ALTER TABLE inbox_messages ADD COLUMN open BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE inbox_messages ADD COLUMN assignee TEXT NOT NULL DEFAULT '';
ALTER TABLE inbox_messages ADD COLUMN follows TEXT NOT NULL DEFAULT '';
ALTER TABLE inbox_messages ADD COLUMN answered_in TEXT NOT NULL DEFAULT '';
ALTER TABLE inbox_messages ADD COLUMN due_at DATETIME;
ALTER TABLE inbox_messages ADD COLUMN closed_at DATETIME;
ALTER TABLE inbox_messages ADD COLUMN closed_by TEXT NOT NULL DEFAULT '';
ALTER TABLE inbox_messages ADD COLUMN canceled BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE inbox_messages ADD COLUMN attachment_count INTEGER NOT NULL DEFAULT 0;
UPDATE inbox_messages SET open = true WHERE status <> 'responded';
-- The index has all that the queue's counts need, so that they read no message.
CREATE INDEX inbox_messages_open ON inbox_messages (seq, assignee, due_at, open) WHERE open;
CREATE INDEX inbox_messages_by_assignee ON inbox_messages (lower(assignee), seq) WHERE assignee <> '';

ALTER TABLE inbox_responses ADD COLUMN author TEXT NOT NULL DEFAULT '';
UPDATE inbox_responses SET author = responded_by;
ALTER TABLE inbox_deliveries ADD COLUMN push_id TEXT NOT NULL DEFAULT '';

ALTER TABLE inbox_actions ADD COLUMN answer_within TEXT NOT NULL DEFAULT '';
ALTER TABLE inbox_actions ADD COLUMN escalate_to TEXT NOT NULL DEFAULT '';
ALTER TABLE inbox_actions ADD COLUMN webhook_url TEXT NOT NULL DEFAULT '';
ALTER TABLE inbox_settings ADD COLUMN default_handler TEXT;
ALTER TABLE inbox_settings ADD COLUMN default_answer_within TEXT NOT NULL DEFAULT '';
ALTER TABLE inbox_settings ADD COLUMN default_escalate_to TEXT NOT NULL DEFAULT '';
ALTER TABLE inbox_settings ADD COLUMN default_webhook_url TEXT NOT NULL DEFAULT '';

CREATE TABLE inbox_attachments (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT NOT NULL UNIQUE,
    message_id   TEXT NOT NULL REFERENCES inbox_messages (id) ON DELETE CASCADE,
    response_id  TEXT NOT NULL,
    reply_id     TEXT NOT NULL,
    sender       TEXT NOT NULL,
    hash         TEXT NOT NULL,
    sha256       TEXT NOT NULL,
    size         INTEGER NOT NULL,
    name         TEXT NOT NULL,
    content_type TEXT NOT NULL
);
CREATE INDEX inbox_attachments_by_message ON inbox_attachments (message_id, seq);
CREATE INDEX inbox_attachments_by_hash ON inbox_attachments (hash);
CREATE INDEX inbox_attachments_by_sender ON inbox_attachments (sender, hash, size);

CREATE TABLE inbox_chunks (
    hash   TEXT NOT NULL,
    number INTEGER NOT NULL,
    data   BLOB NOT NULL,
    PRIMARY KEY (hash, number)
);

CREATE TABLE inbox_holds (
    upload     TEXT NOT NULL,
    hash       TEXT NOT NULL,
    expires_at DATETIME NOT NULL,
    PRIMARY KEY (upload, hash)
);

CREATE TABLE inbox_notes (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    message_id TEXT NOT NULL REFERENCES inbox_messages (id) ON DELETE CASCADE,
    author     TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    text       TEXT NOT NULL
);
CREATE INDEX inbox_notes_by_message ON inbox_notes (message_id, seq);

CREATE TABLE inbox_blocks (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    sender     TEXT NOT NULL UNIQUE,
    address    TEXT NOT NULL,
    blocked_by TEXT NOT NULL,
    created_at DATETIME NOT NULL
);
CREATE INDEX inbox_blocks_by_address ON inbox_blocks (address);

CREATE TABLE inbox_hooks (
    name          TEXT PRIMARY KEY,
    action        TEXT NOT NULL,
    signature     TEXT NOT NULL,
    events        TEXT,
    sealed_secret BLOB NOT NULL
);

CREATE TABLE inbox_pushes (
    message_id     TEXT NOT NULL REFERENCES inbox_messages (id) ON DELETE CASCADE,
    id             TEXT NOT NULL,
    url            TEXT NOT NULL,
    version        TEXT NOT NULL,
    sealed_secrets BLOB NOT NULL,
    PRIMARY KEY (message_id, id)
);

CREATE TABLE inbox_events (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    type       TEXT NOT NULL,
    message_id TEXT NOT NULL,
    actor      TEXT NOT NULL,
    detail     TEXT NOT NULL,
    created_at DATETIME NOT NULL
);

CREATE TABLE inbox_responder_days (
    day             TEXT NOT NULL,
    name            TEXT NOT NULL,
    responses       INTEGER NOT NULL,
    first_responses INTEGER NOT NULL,
    late            INTEGER NOT NULL,
    response_ms     INTEGER NOT NULL,
    PRIMARY KEY (day, name)
);
