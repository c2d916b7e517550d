CREATE TABLE jobs (
    id            TEXT PRIMARY KEY,
    principal     TEXT NOT NULL,
    profile       TEXT NOT NULL,
    execution     TEXT NOT NULL,
    background    BOOLEAN NOT NULL,
    status        TEXT NOT NULL,
    node          TEXT NOT NULL,
    attempt_id    TEXT NOT NULL,
    session_id    TEXT NOT NULL,
    continues     BOOLEAN NOT NULL,
    hold          TEXT NOT NULL,
    retry_at      DATETIME,
    auto_resumes  INTEGER NOT NULL,
    run_id        TEXT NOT NULL,
    step_id       TEXT NOT NULL,
    model         TEXT NOT NULL,
    request       TEXT NOT NULL,
    folder        TEXT NOT NULL,
    read_only     BOOLEAN NOT NULL,
    branch        TEXT NOT NULL,
    writes_in     TEXT NOT NULL,
    input_tokens  INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    compactions   INTEGER NOT NULL,
    error_code    TEXT NOT NULL,
    error         TEXT NOT NULL,
    created_at    DATETIME NOT NULL,
    updated_at    DATETIME NOT NULL,
    -- The long columns come last, so that reading the others never follows an overflow page.
    subagents     TEXT,
    denials       TEXT,
    prompt        TEXT NOT NULL,
    answer        BLOB
);
CREATE INDEX jobs_by_principal ON jobs (principal, id);
CREATE INDEX jobs_by_status ON jobs (status, id);
CREATE INDEX jobs_by_profile ON jobs (profile, id);
CREATE INDEX jobs_by_run ON jobs (run_id) WHERE run_id <> '';
CREATE INDEX jobs_queue ON jobs (status, principal, profile, execution, background, writes_in, node, id) WHERE status = 'queued';
CREATE INDEX jobs_by_request ON jobs (request) WHERE request <> '';

CREATE TABLE attempts (
    id         TEXT PRIMARY KEY,
    job_id     TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    fence      TEXT NOT NULL,
    host_id    TEXT NOT NULL,
    status     TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    updated_at DATETIME NOT NULL
) WITHOUT ROWID;
CREATE INDEX attempts_by_job ON attempts (job_id, id);
CREATE UNIQUE INDEX attempts_one_live ON attempts (job_id) WHERE status = 'running';

CREATE TABLE job_messages (
    position   INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL,
    job_id     TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    role       TEXT NOT NULL,
    pending    BOOLEAN NOT NULL,
    created_at DATETIME NOT NULL,
    text       TEXT NOT NULL
);
CREATE INDEX job_messages_by_job ON job_messages (job_id, position);

CREATE TABLE blobs (
    hash TEXT PRIMARY KEY,
    data BLOB NOT NULL
);

CREATE TABLE history_links (
    hash    TEXT PRIMARY KEY,
    parent  TEXT NOT NULL,
    message TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX history_links_by_parent ON history_links (parent) WHERE parent <> '';
CREATE INDEX history_links_by_message ON history_links (message);

CREATE TABLE blob_parts (
    whole TEXT NOT NULL,
    part  TEXT NOT NULL,
    PRIMARY KEY (whole, part)
) WITHOUT ROWID;
CREATE INDEX blob_parts_by_part ON blob_parts (part);

CREATE TABLE strays (
    hash TEXT PRIMARY KEY
) WITHOUT ROWID;

CREATE TABLE events (
    id         INTEGER PRIMARY KEY,
    principal  TEXT NOT NULL,
    job_id     TEXT NOT NULL,
    type       TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    data       BLOB NOT NULL
);

CREATE TABLE audit_entries (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    job_id     TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    attempt_id TEXT NOT NULL,
    session_id TEXT NOT NULL,
    type       TEXT NOT NULL,
    source     TEXT NOT NULL,
    input      TEXT NOT NULL,
    output     TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    data       BLOB NOT NULL
);
CREATE INDEX audit_entries_by_job ON audit_entries (job_id, id);
CREATE INDEX audit_entries_by_input ON audit_entries (input) WHERE input <> '';
CREATE INDEX audit_entries_by_output ON audit_entries (output) WHERE output <> '';
CREATE INDEX audit_entries_with_payloads ON audit_entries (created_at) WHERE input <> '' OR output <> '';

CREATE TABLE tool_uses (
    id             INTEGER PRIMARY KEY,
    job_id         TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    attempt_id     TEXT NOT NULL,
    session_id     TEXT NOT NULL,
    tool_id        TEXT NOT NULL,
    parent_id      TEXT NOT NULL,
    name           TEXT NOT NULL,
    status         TEXT NOT NULL,
    settled_by     INTEGER NOT NULL,
    file_path      TEXT NOT NULL,
    file_operation TEXT NOT NULL,
    input          TEXT NOT NULL,
    output         TEXT NOT NULL,
    requested_at   DATETIME NOT NULL,
    completed_at   DATETIME
);
CREATE INDEX tool_uses_by_job ON tool_uses (job_id, id);
CREATE INDEX tool_uses_open ON tool_uses (attempt_id, tool_id) WHERE status = 'requested';

CREATE TABLE gates (
    key     TEXT PRIMARY KEY,
    reason  TEXT NOT NULL,
    message TEXT NOT NULL,
    until   DATETIME
) WITHOUT ROWID;

CREATE TABLE hosts (
    id         TEXT PRIMARY KEY,
    principal  TEXT NOT NULL,
    expires_at DATETIME NOT NULL
) WITHOUT ROWID;

CREATE TABLE templates (
    id          TEXT PRIMARY KEY,
    description TEXT NOT NULL,
    inputs      TEXT NOT NULL,
    steps       TEXT NOT NULL
);

CREATE TABLE workflow_runs (
    id               TEXT PRIMARY KEY,
    principal        TEXT NOT NULL,
    status           TEXT NOT NULL,
    pause_requested  BOOLEAN NOT NULL,
    cancel_requested BOOLEAN NOT NULL,
    read_only        BOOLEAN NOT NULL,
    folder           TEXT NOT NULL,
    error            TEXT NOT NULL,
    created_at       DATETIME NOT NULL,
    updated_at       DATETIME NOT NULL,
    template         TEXT NOT NULL,
    inputs           TEXT NOT NULL
);
CREATE INDEX workflow_runs_by_principal ON workflow_runs (principal, id);

CREATE TABLE image_probes (
    job_id      TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    profile     TEXT NOT NULL,
    revision    TEXT NOT NULL,
    code        TEXT NOT NULL,
    verified_at DATETIME
) WITHOUT ROWID;
