-- The encoder's vector for each text that the classifier or the precedents use. A row can be made again at any time.
CREATE TABLE inbox_vectors (
    used_for  TEXT NOT NULL,
    text_hash TEXT NOT NULL,
    encoder   TEXT NOT NULL,
    vector    BLOB NOT NULL,
    PRIMARY KEY (used_for, text_hash, encoder)
);

-- The answers that staff have approved for reuse.
CREATE TABLE inbox_precedents (
    seq         INTEGER PRIMARY KEY AUTOINCREMENT,
    response_id TEXT NOT NULL UNIQUE REFERENCES inbox_responses (id) ON DELETE CASCADE,
    message_id  TEXT NOT NULL,
    approved_by TEXT NOT NULL,
    approved_at DATETIME NOT NULL,
    text        TEXT NOT NULL
);
CREATE INDEX inbox_precedents_by_message ON inbox_precedents (message_id);

-- It is null unless a person has approved the draft, and for approvals from before this column.
ALTER TABLE inbox_drafts ADD COLUMN edited BOOLEAN;
CREATE INDEX inbox_drafts_by_time ON inbox_drafts (created_at);
