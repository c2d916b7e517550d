-- The newest refresh token of each OAuth grant for a mailbox.
CREATE TABLE mail_grants (
    name                 TEXT PRIMARY KEY,
    sealed_refresh_token BLOB NOT NULL
);

ALTER TABLE inbox_cursors ADD COLUMN skipped TEXT;
ALTER TABLE inbox_replies ADD COLUMN mail_id TEXT NOT NULL DEFAULT '';
ALTER TABLE inbox_drafts ADD COLUMN withdrawn TEXT NOT NULL DEFAULT '';

UPDATE inbox_drafts SET status = 'rejected', decided_by = 'inbox', withdrawn = 'The message has been answered or rerouted.'
WHERE status IN ('writing', 'waiting', 'failed') AND EXISTS (
    SELECT 1 FROM inbox_messages AS m
    WHERE m.id = inbox_drafts.message_id AND (m.status = 'responded' OR m.action <> inbox_drafts.action)
);

-- A classification used to be finished by its message's delivery, which had no target if nothing was to be mailed.
-- One that a crash left unfinished ends here, with the action that the message has.
DELETE FROM inbox_deliveries WHERE target = '';
UPDATE inbox_messages SET status = 'received'
WHERE status = 'classifying' AND EXISTS (SELECT 1 FROM inbox_deliveries WHERE message_id = inbox_messages.id);
UPDATE inbox_messages SET status = 'routed' WHERE status = 'classifying';

-- A row says that a backup has been restored, and that its waiting agent jobs have not been paused yet.
CREATE TABLE restores (
    restored_at DATETIME NOT NULL
);
