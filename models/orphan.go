package models

import "context"

// Jobs share blobs and history links, so deleting a job only marks those that it referred to as possible orphans.
// CollectOrphans then deletes the ones that nothing else refers to, and marks what they referred to in turn.
// The marks are kept in the table "strays".

// BlobPart says that a blob refers to another blob, or to a history link, inside its data.
type BlobPart struct {
	Whole string `gorm:"primaryKey"`
	Part  string `gorm:"primaryKey"`
}

// MarkOrphans marks the hashes that a query gives in its one column, which is named hash. It ignores empty ones.
func (tx *Tx) MarkOrphans(query string, arguments ...any) error {
	insert := "INSERT INTO strays SELECT hash FROM (" + query + ") AS named WHERE hash <> '' ON CONFLICT DO NOTHING"
	return tx.Exec(insert, arguments...).Error
}

// isUnreferenced is true of a marked hash that nothing needs. The tests for empty text let the database use its partial
// indexes.
const isUnreferenced = `NOT EXISTS (SELECT 1 FROM jobs WHERE request <> '' AND request = strays.hash)
	AND NOT EXISTS (SELECT 1 FROM audit_entries WHERE input <> '' AND input = strays.hash)
	AND NOT EXISTS (SELECT 1 FROM audit_entries WHERE output <> '' AND output = strays.hash)
	AND NOT EXISTS (SELECT 1 FROM blob_parts WHERE part = strays.hash)
	AND NOT EXISTS (SELECT 1 FROM history_links WHERE parent <> '' AND parent = strays.hash)
	AND NOT EXISTS (SELECT 1 FROM history_links WHERE message = strays.hash)`

const (
	// orphanBatch is how many marks one round looks at.
	orphanBatch = 100
	// orphanRounds is how many rounds one write makes. A round frees only one link of each history.
	orphanRounds = 4
)

// CollectOrphans works in short writes until no mark is left.
func (db *DB) CollectOrphans(ctx context.Context) error {
	for more := true; more; {
		err := db.Write(ctx, func(tx *Tx) (err error) {
			for round := 0; round < orphanRounds && more; round++ {
				if more, err = collectOrphans(tx); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// collectOrphans makes one round, and reports whether it found any marks.
func collectOrphans(tx *Tx) (found bool, err error) {
	var marked, orphans []string
	if err := tx.Table("strays").Limit(orphanBatch).Pluck("hash", &marked).Error; err != nil {
		return false, err
	}
	if len(marked) == 0 {
		return false, nil
	}
	if err := tx.Table("strays").Where("hash IN ? AND "+isUnreferenced, marked).Pluck("hash", &orphans).Error; err != nil {
		return false, err
	}
	if err := tx.Exec("DELETE FROM strays WHERE hash IN ?", marked).Error; err != nil {
		return false, err
	}
	err = tx.MarkOrphans(`SELECT part AS hash FROM blob_parts WHERE whole IN ?
		UNION SELECT parent FROM history_links WHERE hash IN ?
		UNION SELECT message FROM history_links WHERE hash IN ?`, orphans, orphans, orphans)
	if err != nil {
		return false, err
	}
	for _, statement := range []string{
		"DELETE FROM blob_parts WHERE whole IN ?",
		"DELETE FROM history_links WHERE hash IN ?",
		"DELETE FROM blobs WHERE hash IN ?",
	} {
		if err := tx.Exec(statement, orphans).Error; err != nil {
			return false, err
		}
	}
	return true, nil
}
