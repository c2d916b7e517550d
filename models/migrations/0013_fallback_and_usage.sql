ALTER TABLE jobs ADD COLUMN route TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN first_to_pass TEXT;
ALTER TABLE jobs ADD COLUMN session_home TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN budget_token INTEGER NOT NULL DEFAULT 0;
ALTER TABLE workflow_runs ADD COLUMN budget_token INTEGER NOT NULL DEFAULT 0;
ALTER TABLE workflow_runs ADD COLUMN profiles TEXT;
ALTER TABLE gates ADD COLUMN used REAL NOT NULL DEFAULT 0;

DROP INDEX jobs_queue;
CREATE INDEX jobs_queue ON jobs (status, principal, profile, native_model, route, execution, background, writes_in, node, id)
    WHERE status = 'queued';

ALTER TABLE tokens ADD COLUMN expires_at DATETIME;
ALTER TABLE tokens ADD COLUMN budget_calls INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tokens ADD COLUMN budget_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tokens ADD COLUMN budget_per TEXT NOT NULL DEFAULT '';
ALTER TABLE tokens ADD COLUMN spent_calls INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tokens ADD COLUMN spent_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tokens ADD COLUMN spent_since TEXT NOT NULL DEFAULT '';

ALTER TABLE attempts ADD COLUMN error_code TEXT NOT NULL DEFAULT '';
ALTER TABLE attempts ADD COLUMN input_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN cached_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN output_tokens INTEGER NOT NULL DEFAULT 0;

-- A stored job has only the sum of its attempts' tokens, so its newest attempt is given them all.
UPDATE attempts SET input_tokens = jobs.input_tokens, cached_tokens = jobs.cached_tokens, output_tokens = jobs.output_tokens
    FROM jobs WHERE jobs.id = attempts.job_id AND attempts.id = (
        SELECT max(id) FROM attempts AS ended WHERE ended.job_id = jobs.id AND ended.status <> 'running');

CREATE TABLE usage_days (
    day           TEXT NOT NULL,
    principal     TEXT NOT NULL,
    profile       TEXT NOT NULL,
    model         TEXT NOT NULL,
    calls         INTEGER NOT NULL,
    failed        INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    PRIMARY KEY (day, principal, profile, model)
) WITHOUT ROWID;

INSERT INTO usage_days
    SELECT date(attempts.updated_at, 'auto'), jobs.principal, attempts.profile, attempts.model,
        count(*), count(*) FILTER (WHERE attempts.status <> 'succeeded'),
        sum(attempts.input_tokens), sum(attempts.cached_tokens), sum(attempts.output_tokens)
    FROM attempts JOIN jobs ON jobs.id = attempts.job_id
    WHERE attempts.status <> 'running' AND jobs.execution IN ('inference', 'agent')
    GROUP BY 1, 2, 3, 4;
