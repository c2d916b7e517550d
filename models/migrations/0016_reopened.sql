ALTER TABLE inbox_messages ADD COLUMN reopened_at DATETIME;
