// Package modelstest gives a test a real database: SQLite or, with SWITCHBOARD_TEST_DATABASE=postgres, PostgreSQL.
package modelstest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/models"
)

// OnPostgres reports which database the environment has chosen.
func OnPostgres(tb testing.TB) bool {
	tb.Helper()
	chosen := os.Getenv("SWITCHBOARD_TEST_DATABASE")
	require.Contains(tb, []string{"", "sqlite", "postgres"}, chosen, "SWITCHBOARD_TEST_DATABASE")
	return chosen == "postgres"
}

// Source names an empty database of the chosen kind.
func Source(tb testing.TB) string {
	tb.Helper()
	if OnPostgres(tb) {
		return PostgresURL(tb)
	}
	return filepath.Join(tb.TempDir(), "switchboard.db")
}

// Open returns an empty, migrated database of the chosen kind.
func Open(tb testing.TB) *models.DB {
	tb.Helper()
	if OnPostgres(tb) {
		return OpenAt(tb, MigratedPostgresURL(tb))
	}
	return OpenAt(tb, Source(tb))
}

// OpenAt opens a database until the test ends.
func OpenAt(tb testing.TB, source string) *models.DB {
	tb.Helper()
	db, err := models.Open(tb.Context(), source)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, db.Close()) })
	return db
}
