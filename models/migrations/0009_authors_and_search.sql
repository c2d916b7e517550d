ALTER TABLE job_messages ADD COLUMN author TEXT NOT NULL DEFAULT '';

-- The server indexes every message again, now with its ids and its sender.
DELETE FROM inbox_search;
