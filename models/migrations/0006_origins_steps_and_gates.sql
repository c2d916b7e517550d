ALTER TABLE jobs ADD COLUMN origin TEXT NOT NULL DEFAULT 'api';
ALTER TABLE jobs ADD COLUMN native_model TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN scratch BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE jobs ADD COLUMN worktree TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN work TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN uncommitted TEXT;

UPDATE jobs SET origin = 'inbox' WHERE principal = 'inbox';
UPDATE jobs SET origin = 'workflow' WHERE run_id <> '';
UPDATE jobs SET origin = 'probe', step_id = '' WHERE id IN (SELECT job_id FROM image_probes);
UPDATE jobs SET native_model = substr(model, length('bridge/' || profile || '/') + 1)
    WHERE substr(model, 1, length('bridge/' || profile || '/')) = 'bridge/' || profile || '/';
UPDATE jobs SET scratch = TRUE WHERE execution = 'agent' AND folder LIKE '%/' || id;
UPDATE jobs SET worktree = folder || '/.switchboard/' || id WHERE branch <> '' AND attempt_id <> '' AND status <> 'succeeded';

DROP INDEX jobs_queue;
CREATE INDEX jobs_queue ON jobs (status, principal, profile, native_model, execution, background, writes_in, node, id)
    WHERE status = 'queued';

ALTER TABLE attempts ADD COLUMN profile TEXT NOT NULL DEFAULT '';
ALTER TABLE attempts ADD COLUMN model TEXT NOT NULL DEFAULT '';
UPDATE attempts SET profile = jobs.profile, model = jobs.native_model FROM jobs WHERE jobs.id = attempts.job_id;

ALTER TABLE gates ADD COLUMN account TEXT NOT NULL DEFAULT '';
ALTER TABLE gates ADD COLUMN one_model BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE gates ADD COLUMN model TEXT NOT NULL DEFAULT '';
ALTER TABLE gates ADD COLUMN overage BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE gates SET account = key, key = key || ' ' || reason WHERE reason <> 'operator';

ALTER TABLE workflow_runs ADD COLUMN origin TEXT NOT NULL DEFAULT 'api';
ALTER TABLE workflow_runs ADD COLUMN folders TEXT;
UPDATE workflow_runs SET origin = 'inbox' WHERE principal = 'inbox';

CREATE TABLE step_runs (
    run_id  TEXT NOT NULL REFERENCES workflow_runs ON DELETE CASCADE,
    step_id TEXT NOT NULL,
    job_id  TEXT NOT NULL,
    status  TEXT NOT NULL,
    PRIMARY KEY (run_id, step_id)
) WITHOUT ROWID;
INSERT INTO step_runs (run_id, step_id, job_id, status) SELECT run_id, step_id, id, status FROM jobs WHERE run_id <> '';
