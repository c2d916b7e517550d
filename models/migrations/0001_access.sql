CREATE TABLE tokens (
    id         INTEGER PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    principal  TEXT NOT NULL,
    profiles   TEXT NOT NULL,
    scopes     TEXT NOT NULL,
    node       TEXT NOT NULL,
    sealed     BLOB,
    revoked    BOOLEAN NOT NULL,
    created_at DATETIME NOT NULL
);
CREATE INDEX tokens_by_principal ON tokens (principal);

CREATE TABLE idempotency_keys (
    principal   TEXT NOT NULL,
    operation   TEXT NOT NULL,
    key         TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    resource_id TEXT NOT NULL,
    created_at  DATETIME NOT NULL,
    PRIMARY KEY (principal, operation, key)
) WITHOUT ROWID;
CREATE INDEX idempotency_keys_by_resource ON idempotency_keys (resource_id);

CREATE TABLE sign_ins (
    hash       TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL,
    expires_at DATETIME NOT NULL
);

-- One row, by which a server finds out that its secret key is not the one that the database was written under.
CREATE TABLE key_checks (
    fingerprint BLOB NOT NULL
);
