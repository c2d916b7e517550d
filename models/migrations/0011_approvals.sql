ALTER TABLE jobs ADD COLUMN asks BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE jobs ADD COLUMN asking BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE jobs ADD COLUMN allow TEXT;
ALTER TABLE jobs ADD COLUMN given TEXT;
ALTER TABLE job_messages ADD COLUMN steers BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE approvals (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    job_id     TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    attempt_id TEXT NOT NULL,
    principal  TEXT NOT NULL,
    profile    TEXT NOT NULL,
    kind       TEXT NOT NULL,
    status     TEXT NOT NULL,
    tool       TEXT NOT NULL,
    summary    TEXT NOT NULL,
    options    TEXT,
    covers     TEXT,
    for_job    BOOLEAN NOT NULL,
    answer     TEXT NOT NULL,
    decided_by TEXT NOT NULL,
    expires_at DATETIME NOT NULL,
    created_at DATETIME NOT NULL,
    detail     TEXT NOT NULL
);
CREATE INDEX approvals_by_job ON approvals (job_id, seq);
CREATE INDEX approvals_by_status ON approvals (status, seq);

CREATE TABLE job_files (
    job_id     TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    name       TEXT NOT NULL,
    media_type TEXT NOT NULL,
    data       BLOB,
    PRIMARY KEY (job_id, name)
);
