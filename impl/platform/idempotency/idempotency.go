// Package idempotency makes a request safe to repeat.
package idempotency

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Key is a caller's Idempotency-Key together with what it asked for. The zero Key stands for a request without one.
type Key struct{ row models.IdempotencyKey }

// NewKey scopes the header's value to a principal and an operation. The request is whatever decides the outcome;
// the order of its JSON keys and its white space do not count.
func NewKey(principal, operation, header string, request ...any) (Key, error) {
	if header == "" {
		return Key{}, nil
	}
	encoded, err := json.Marshal(request)
	if err != nil {
		return Key{}, err
	}
	canonical := jsontext.Value(encoded)
	if err := canonical.Format(jsontext.ReorderRawObjects(true), jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true)); err != nil {
		return Key{}, err
	}
	sum := sha256.Sum256(canonical)
	return Key{
		models.IdempotencyKey{
			Principal: principal, Operation: operation, Key: header, Fingerprint: hex.EncodeToString(sum[:]),
		},
	}, nil
}

// IsZero reports whether the request came without a key.
func (k Key) IsZero() bool { return k.row.Key == "" }

// Once calls create, which returns the id of what it made, unless the key has been used.
// Then it returns the earlier id, or a 409 if the key came with another request.
func (k Key) Once(tx *models.Tx, create func() (string, error)) (id string, repeated bool, err error) {
	if k.IsZero() {
		id, err = create()
		return id, false, err
	}
	var earlier models.IdempotencyKey
	err = tx.Take(&earlier, "principal = ? AND operation = ? AND key = ?", k.row.Principal, k.row.Operation, k.row.Key).Error
	switch {
	case err == nil && earlier.Fingerprint == k.row.Fingerprint:
		return earlier.ResourceID, true, nil
	case err == nil:
		return "", false, problem.New(http.StatusConflict, "idempotency_conflict",
			"This Idempotency-Key was used with another request. Send a new key with each new request.")
	case !models.NotFound(err):
		return "", false, err
	}
	if k.row.ResourceID, err = create(); err != nil {
		return "", false, err
	}
	return k.row.ResourceID, false, tx.Create(&k.row).Error
}

// Forget frees the keys that made things which are being deleted.
func Forget(tx *models.Tx, ids []string) error {
	for batch := range slices.Chunk(ids, models.BatchSize) {
		if err := tx.Delete(&models.IdempotencyKey{}, "resource_id IN ?", batch).Error; err != nil {
			return err
		}
	}
	return nil
}
