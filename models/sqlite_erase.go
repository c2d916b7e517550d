package models

import (
	"context"
	"errors"
)

// SQLite overwrites deleted rows, but two copies outlive that. The write-ahead log holds old versions of pages until
// they happen to be overwritten, and the search index only notes that a message's words no longer count. So a deletion
// leaves a request in the table "erasures", and Erase removes both copies afterwards.

// TopicErasure is published when there is something for Erase to do.
const TopicErasure Topic = "erasure"

// errBusy means that a reader, such as a backup, still needs the write-ahead log.
var errBusy = errors.New("the write-ahead log is in use")

// RequestErasure notes that this transaction deletes something for good, and whether that includes inbox messages.
// It does nothing on PostgreSQL, whose files are its own to clean.
func (tx *Tx) RequestErasure(messages bool) error {
	if tx.db.Shared() {
		return nil
	}
	tx.Publish(TopicErasure, AnyKey)
	return tx.Exec("INSERT INTO erasures (messages) VALUES (?)", messages).Error
}

// Erase removes the last copies of all that has been deleted. If that includes messages it rewrites the search index,
// and every other write waits meanwhile.
func (db *DB) Erase(ctx context.Context) error {
	file, isFile := db.backend.(*sqlite)
	if !isFile {
		return nil
	}
	var pending struct {
		Last     int64
		Messages bool
	}
	const query = "SELECT coalesce(max(id), 0) AS last, coalesce(max(messages), 0) AS messages FROM erasures"
	if err := db.Read(ctx).Raw(query).Scan(&pending).Error; err != nil {
		return err
	}
	if pending.Last == 0 {
		return nil
	}
	return db.UsingReserve(ctx, func() error {
		if pending.Messages {
			err := db.Write(ctx, func(tx *Tx) error {
				if err := tx.Exec(rewriteSearchIndex).Error; err != nil {
					return err
				}
				return tx.Exec("UPDATE erasures SET messages = false WHERE id <= ?", pending.Last).Error
			})
			if err != nil {
				return err
			}
		}
		if err := file.emptyLog(ctx); err != nil {
			return err
		}
		return db.Write(ctx, func(tx *Tx) error { return tx.Exec("DELETE FROM erasures WHERE id <= ?", pending.Last).Error })
	})
}

// rewriteSearchIndex merges FTS4's segments into one, which leaves out the words of deleted rows.
const rewriteSearchIndex = "INSERT INTO inbox_search (inbox_search) VALUES ('optimize')"

// emptyLog moves all of the write-ahead log into the database, and cuts its file to nothing.
func (s *sqlite) emptyLog(ctx context.Context) error {
	var busy bool
	var frames, moved int64
	if err := s.writer.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err != nil {
		return markDiskFault(err)
	}
	if busy {
		return errBusy
	}
	return nil
}
