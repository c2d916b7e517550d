ALTER TABLE templates ADD COLUMN worktree BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE workflow_runs ADD COLUMN node TEXT NOT NULL DEFAULT '';
ALTER TABLE workflow_runs ADD COLUMN base_branch TEXT NOT NULL DEFAULT '';
ALTER TABLE workflow_runs ADD COLUMN schedule_id TEXT NOT NULL DEFAULT '';
CREATE INDEX workflow_runs_by_schedule ON workflow_runs (schedule_id, id) WHERE schedule_id <> '';

ALTER TABLE jobs ADD COLUMN step TEXT;
ALTER TABLE jobs ADD COLUMN failed_checks INTEGER NOT NULL DEFAULT 0;

CREATE TABLE job_variables (
    job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    name   TEXT NOT NULL,
    value  BLOB,
    PRIMARY KEY (job_id, name)
);

CREATE TABLE schedules (
    id          TEXT PRIMARY KEY,
    cron        TEXT NOT NULL,
    timezone    TEXT NOT NULL,
    template_id TEXT NOT NULL,
    inputs      TEXT NOT NULL,
    folder      TEXT NOT NULL,
    next_at     DATETIME,
    missed      TEXT NOT NULL
);

CREATE TABLE end_notices (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    mailed     BOOLEAN NOT NULL,
    title      TEXT NOT NULL,
    text       TEXT NOT NULL,
    created_at DATETIME NOT NULL
);
