-- A row says that something has been deleted, and may still be in the write-ahead log or the search index.
CREATE TABLE erasures (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    messages BOOLEAN NOT NULL
);
INSERT INTO erasures (messages) VALUES (true);

-- A refused mail's error ended in its Message-ID, which holds the reply token.
UPDATE inbox_tries SET error = substr(error, 1, instr(error, ', affected message ID') - 1)
WHERE instr(error, ', affected message ID') > 0;
