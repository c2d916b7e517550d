CREATE TABLE inbox_search (
    docid BIGINT PRIMARY KEY REFERENCES inbox_messages ON DELETE CASCADE,
    words TSVECTOR NOT NULL
);
CREATE INDEX inbox_search_by_word ON inbox_search USING gin (words);

CREATE TABLE leases (
    name       TEXT COLLATE "C" PRIMARY KEY,
    holder     TEXT NOT NULL,
    expires_at TIMESTAMPTZ NOT NULL
);
