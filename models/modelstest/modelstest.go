// Package modelstest gives a test a real database.
package modelstest

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/models"
)

// Open returns an empty, migrated database that is closed when the test ends.
func Open(tb testing.TB) *models.DB {
	tb.Helper()
	db, err := models.Open(tb.Context(), filepath.Join(tb.TempDir(), "switchboard.db"))
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, db.Close()) })
	return db
}
