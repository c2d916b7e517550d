CREATE TABLE stored_responses (
    job_id           TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    previous_id      TEXT NOT NULL,
    has_instructions BOOLEAN NOT NULL,
    metadata         TEXT
) WITHOUT ROWID;
