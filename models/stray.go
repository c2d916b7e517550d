package models

import "context"

// Blobs and history links are shared, so deleting a job only marks the ones that it named as strays.
// CollectStrays then deletes those that nothing else names, and goes on to what they named in turn.

// BlobPart says that a blob names another blob, or a history link, inside its data.
type BlobPart struct {
	Whole string `gorm:"primaryKey"`
	Part  string `gorm:"primaryKey"`
}

// MarkStrays takes a query for one column named hash, in which empty values do not count.
func (tx *Tx) MarkStrays(query string, arguments ...any) error {
	return tx.Exec("INSERT INTO strays SELECT hash FROM ("+query+") AS named WHERE hash <> '' ON CONFLICT DO NOTHING",
		arguments...).Error
}

// unnamed is true of a stray that nothing needs. The literal tests let the database use its partial indexes.
const unnamed = `NOT EXISTS (SELECT 1 FROM jobs WHERE request <> '' AND request = strays.hash)
	AND NOT EXISTS (SELECT 1 FROM audit_entries WHERE input <> '' AND input = strays.hash)
	AND NOT EXISTS (SELECT 1 FROM audit_entries WHERE output <> '' AND output = strays.hash)
	AND NOT EXISTS (SELECT 1 FROM blob_parts WHERE part = strays.hash)
	AND NOT EXISTS (SELECT 1 FROM history_links WHERE parent <> '' AND parent = strays.hash)
	AND NOT EXISTS (SELECT 1 FROM history_links WHERE message = strays.hash)`

// One write looks at this many strays, this many times: a history comes apart one link at a time.
const (
	strayBatch  = 100
	strayRounds = 4
)

// CollectStrays works in short writes until no stray is left.
func (db *DB) CollectStrays(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		err = db.Write(ctx, func(tx *Tx) (err error) {
			for round := 0; round < strayRounds && more && err == nil; round++ {
				more, err = collect(tx)
			}
			return err
		})
	}
	return err
}

func collect(tx *Tx) (found bool, err error) {
	var strays, dead []string
	if err := tx.Table("strays").Limit(strayBatch).Pluck("hash", &strays).Error; err != nil || len(strays) == 0 {
		return false, err
	}
	if err := tx.Table("strays").Where("hash IN ? AND "+unnamed, strays).Pluck("hash", &dead).Error; err != nil {
		return false, err
	}
	if err := tx.Exec("DELETE FROM strays WHERE hash IN ?", strays).Error; err != nil {
		return false, err
	}
	err = tx.MarkStrays(`SELECT part AS hash FROM blob_parts WHERE whole IN ?
		UNION SELECT parent FROM history_links WHERE hash IN ? UNION SELECT message FROM history_links WHERE hash IN ?`,
		dead, dead, dead)
	for _, rows := range []string{"blob_parts WHERE whole", "history_links WHERE hash", "blobs WHERE hash"} {
		if err == nil {
			err = tx.Exec("DELETE FROM "+rows+" IN ?", dead).Error
		}
	}
	return true, err
}
