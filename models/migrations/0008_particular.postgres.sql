-- The server indexes every message again, now with its words in their order.
TRUNCATE inbox_search;
ALTER TABLE inbox_search ADD COLUMN words_in_order TEXT COLLATE "C" NOT NULL;

-- A refused mail's error ended in its Message-ID, which holds the reply token.
UPDATE inbox_tries SET error = substr(error, 1, strpos(error, ', affected message ID') - 1)
WHERE strpos(error, ', affected message ID') > 0;
