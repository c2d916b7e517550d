package models

import (
	"context"
	"database/sql"
	"time"
)

// A file's content is stored once, in chunks that each take a write of their own, so that no other writer waits for a
// whole file. Its chunks are complete if an attachment names it, and are kept while an attachment or a hold does.

// InboxAttachment is a file of a message, of a response, or of a mailed reply.
type InboxAttachment struct {
	Seq       int64 `gorm:"primaryKey"`
	ID        string
	MessageID string
	// ResponseID and ReplyID are empty for the message's own file. The file of a refused reply has only a ReplyID.
	ResponseID string
	ReplyID    string
	// Sender is the principal whose quota the file counts towards. It is empty for a file from staff.
	Sender string
	// Hash names the content. Each sender has names of its own, so that none can learn what another has stored.
	Hash        string
	SHA256      string `gorm:"column:sha256"`
	Size        int64
	Name        string
	ContentType string
}

// IsOwn reports whether the file came with the message itself.
func (a InboxAttachment) IsOwn() bool { return a.ResponseID == "" && a.ReplyID == "" }

// InboxChunk is a part of a file's content. Numbers start at zero.
type InboxChunk struct {
	Hash   string `gorm:"primaryKey"`
	Number int    `gorm:"primaryKey;autoIncrement:false"`
	Data   []byte
}

// InboxHold keeps content while it is being uploaded. Once it has expired, it marks content that may not be needed.
type InboxHold struct {
	Upload    string `gorm:"primaryKey"`
	Hash      string `gorm:"primaryKey"`
	ExpiresAt time.Time
}

// MarkFilesOf has CollectFiles look at the attachments of messages that are about to be deleted.
func (tx *Tx) MarkFilesOf(messageIDs []string) error {
	var hashes []string
	err := tx.Model(&InboxAttachment{}).Where("message_id IN ?", messageIDs).Distinct().Pluck("hash", &hashes).Error
	if err != nil {
		return err
	}
	marks := make([]InboxHold, len(hashes))
	for i, hash := range hashes {
		marks[i] = InboxHold{Hash: hash}
	}
	return InsertMissing(tx, marks)
}

// chunksPerDeletion keeps each write short.
const chunksPerDeletion = 4

// CollectFiles deletes the content that nothing needs, of deleted attachments and of uploads that were given up.
func (db *DB) CollectFiles(ctx context.Context) error {
	for {
		var expired []InboxHold
		if err := db.Read(ctx).Limit(1).Find(&expired, "expires_at <= ?", Now()).Error; err != nil {
			return err
		}
		if len(expired) == 0 {
			return nil
		}
		if err := db.Write(ctx, func(tx *Tx) error { return collectFile(tx, expired[0]) }); err != nil {
			return err
		}
	}
}

// collectFile deletes a few chunks or, when there are none to delete, the hold.
func collectFile(tx *Tx, expired InboxHold) error {
	deleted := tx.Exec(`DELETE FROM inbox_chunks WHERE hash = @hash
		AND number IN (SELECT number FROM inbox_chunks WHERE hash = @hash ORDER BY number LIMIT @limit)
		AND NOT EXISTS (SELECT 1 FROM inbox_attachments WHERE hash = @hash)
		AND NOT EXISTS (SELECT 1 FROM inbox_holds WHERE hash = @hash AND expires_at > @now)`,
		sql.Named("hash", expired.Hash), sql.Named("limit", chunksPerDeletion), sql.Named("now", Now()))
	if deleted.Error != nil || deleted.RowsAffected > 0 {
		return deleted.Error
	}
	return tx.Exec("DELETE FROM inbox_holds WHERE upload = ? AND hash = ?", expired.Upload, expired.Hash).Error
}
