CREATE TABLE used_secrets (
    fingerprint BLOB PRIMARY KEY
);

INSERT INTO used_secrets (fingerprint) SELECT fingerprint FROM key_checks;
