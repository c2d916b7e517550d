-- A row's docid is its message's seq.
CREATE VIRTUAL TABLE inbox_search USING fts4 (words, tokenize=simple, order=DESC, matchinfo=fts3, prefix="3");

CREATE TRIGGER inbox_search_delete AFTER DELETE ON inbox_messages BEGIN
    DELETE FROM inbox_search WHERE docid = old.seq;
END;
