package models

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// BatchSize keeps a statement with a list of rows or keys well under every database's limit on parameters.
const BatchSize = 500

// Blob is content that is stored once, however many rows name it.
type Blob struct {
	Hash string `gorm:"primaryKey"`
	Data []byte
}

// NewBlob names data. Each principal has names of its own, so that nothing of one's is ever shared with another.
func NewBlob(principal string, data []byte) Blob {
	return Blob{Hash: Hash([]byte(principal), data), Data: data}
}

// Hash is the SHA-256 of a list of byte strings.
func Hash(parts ...[]byte) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%d:", len(part))
		sum.Write(part)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// HistoryLink is a conversation up to one message: its parent link, and the blob of that message.
// A step that resends a history adds only the links of its new messages.
type HistoryLink struct {
	Hash    string `gorm:"primaryKey"`
	Parent  string
	Message string
}

// InsertMissing stores those of the rows whose keys are new.
func InsertMissing[Row any](tx *Tx, rows []Row) error {
	for batch := range slices.Chunk(rows, BatchSize) {
		if err := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(batch).Error; err != nil {
			return err
		}
	}
	return nil
}

// LoadBlobs returns content by hash. Empty hashes are passed over.
func LoadBlobs(db *gorm.DB, hashes ...string) (map[string][]byte, error) {
	hashes = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(hashes))), func(hash string) bool {
		return hash == ""
	})
	content := make(map[string][]byte, len(hashes))
	for batch := range slices.Chunk(hashes, BatchSize) {
		var blobs []Blob
		if err := db.Find(&blobs, "hash IN ?", batch).Error; err != nil {
			return nil, err
		}
		for _, blob := range blobs {
			content[blob.Hash] = blob.Data
		}
	}
	if len(content) != len(hashes) {
		return nil, fmt.Errorf("%d stored blobs are missing", len(hashes)-len(content))
	}
	return content, nil
}
