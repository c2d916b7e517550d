package models

import (
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnUpgradeRepairsWhatTheFirstReleaseLeftBehind(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "switchboard.db")
	file := sqlitePool(path, "mode=rwc", 1)
	defer file.Close()
	migrator, err := newMigrator(t.Context(), goose.DialectSQLite3, file)
	require.NoError(t, err)
	const firstRelease = 5
	_, err = migrator.UpTo(t.Context(), firstRelease)
	require.NoError(t, err)
	_, err = file.ExecContext(t.Context(), `
		INSERT INTO inbox_messages
		SELECT NULL, column1, '', 0, column2, column3, '', 0, '', '', '', '', '2026-01-01', NULL, '', '', '', '', '', '', '', ''
		FROM (VALUES ('answered', 'responded', 'a'), ('moved', 'routed', 'b'), ('open', 'routed', 'a'),
			('mailed', 'classifying', 'a'), ('unmailed', 'classifying', 'a'));
		INSERT INTO inbox_drafts
		SELECT NULL, id, id, 'a', 'waiting', '', '', '', '', '', received_at, received_at, '', ''
		FROM inbox_messages WHERE status <> 'classifying';
		INSERT INTO inbox_deliveries
		SELECT NULL, column1, column1, '', 'mail', 'pending', 1, 0, NULL, '2026-01-01', column2, ''
		FROM (VALUES ('mailed', 'a@example.com'), ('unmailed', ''));
		INSERT INTO inbox_tries VALUES (NULL, 'mailed', '2026-01-01', 0, 0, '550 No, affected message ID: <token@a>');`)
	require.NoError(t, err)

	db, err := Open(t.Context(), path)
	require.NoError(t, err)
	defer db.Close()
	for query, want := range map[string][]string{
		"SELECT status FROM inbox_drafts ORDER BY seq":   {"rejected", "rejected", "waiting"},
		"SELECT status FROM inbox_messages ORDER BY seq": {"responded", "routed", "routed", "received", "routed"},
		"SELECT id FROM inbox_deliveries":                {"mailed"},
		"SELECT error FROM inbox_tries":                  {"550 No"},
	} {
		var got []string
		require.NoError(t, db.Read(t.Context()).Raw(query).Scan(&got).Error)
		assert.Equal(t, want, got, query)
	}
}
