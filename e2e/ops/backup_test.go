package ops_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

var keyInFolder = config{"secret_key": ""}

func TestABackupTakenUnderLoadRestoresWhole(t *testing.T) {
	t.Parallel()
	l, file := newLoad(t), filepath.Join(t.TempDir(), "backup.tar.gz")
	source := start(t, l.model, onSQLite, l.config())
	stop := l.run(source)
	l.awaitMore(3)
	promised := l.soFar()
	source.succeed("backup", file, "--config", "config.yaml")
	l.awaitMore(1)
	stop()
	l.requireDone(source)
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	restored := newNode(t, l.model, onSQLite, keyInFolder, l.config())
	restored.succeed("restore", file)
	restored.Restart()
	assert.Equal(t, source.OwnerToken, restored.OwnerToken)
	promised.requireKept(restored)
	for message := range promised.messages { // a callback is signed with a token that was stored under the key
		response := restored.respond(message, "After the restore.")
		harness.Eventually(t, "the callback arrives", func() bool { return l.arrived(response) })
		break
	}
}

func TestARestoreReplacesOnlyWhenAskedAndKeepsWhatWasThere(t *testing.T) {
	t.Parallel()
	n, file := start(t, nil, onSQLite, keyInFolder), filepath.Join(t.TempDir(), "backup")
	before := n.send(letter("Before"))
	n.succeed("backup", file)
	after := n.send(letter("After"))
	n.fail("exists already", "backup", file)
	n.fail("already using", "restore", file, "--replace")
	n.Kill() // which leaves a write-ahead log
	n.fail("--replace", "restore", file)

	earlier := strings.Fields(strings.SplitAfter(n.succeed("restore", file, "--replace"), "The earlier files are in ")[1])[0]
	n.Restart()
	n.must("GET", messages+before, "")
	n.get(messages+after).Refused(t, 404, "not_found")
	n.DataDir = earlier
	n.Restart()
	n.must("GET", messages+after, "")
}

func TestWhatCannotBeBackedUpOrRestoredIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	n, folder := start(t, nil, onSQLite), t.TempDir()
	file, damaged := filepath.Join(folder, "backup"), filepath.Join(folder, "damaged")
	message := n.send(letter("Kept"))
	n.fail("--config", "backup", file)
	newNode(t, nil).fail("--data-dir", "backup", file)
	n.succeed("backup", file, "--config", "config.yaml")
	n.Stop()

	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	flipped := slices.Clone(whole)
	flipped[len(flipped)-6] ^= 1
	for _, content := range [][]byte{
		nil, []byte("SQLite format 3\x00"), whole[:len(whole)/2], whole[:len(whole)-1], flipped,
	} {
		require.NoError(t, os.WriteFile(damaged, content, 0o600))
		n.fail("cannot be restored", "restore", damaged, "--replace")
	}
	env := n.Env
	n.Env = slices.Concat(env, []string{"SWITCHBOARD_SECRET_KEY=" + strings.Repeat("x", 32)})
	n.fail("secret_key", "restore", file, "--replace")
	n.Env = slices.Concat(env, []string{"SWITCHBOARD_DATABASE=postgres:///unused"})
	n.fail("pg_dump", "backup", damaged)
	n.Env = env
	n.Restart()
	n.must("GET", messages+message, "")
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, left, 2)
}

func TestAnotherSecretKeyIsRefusedUntilTheDatabaseForgetsItsOwn(t *testing.T) {
	t.Parallel()
	n, file := start(t, nil, onSQLite), filepath.Join(t.TempDir(), "backup")
	message := n.send(letter("Kept"))
	n.Stop()
	serve, keyFile := []string{"serve", "--listen", "127.0.0.1:0"}, filepath.Join(n.DataDir, "secret.key")
	n.fail("set secret_key", serve...) // without the config that has it
	require.NoFileExists(t, keyFile)

	require.NoError(t, os.WriteFile(keyFile, []byte(strings.Repeat("x", 32)), 0o600))
	for _, command := range [][]string{serve, {"backup", file}, {"migrate", "--to", "postgres:///unused"}} {
		n.fail("not the database's", command...)
	}
	n.succeed("backup", file, "--config", "config.yaml")

	db := modelstest.OpenAt(t, filepath.Join(n.DataDir, "switchboard.db"))
	require.NoError(t, db.Write(t.Context(), func(tx *models.Tx) error { return tx.Exec("DELETE FROM key_checks").Error }))
	require.NoError(t, db.Close())
	n.Config["secret_key"] = ""
	n.Restart()
	n.must("GET", messages+message, "")
}

func TestADatabaseFromANewerVersionIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	n, file := start(t, nil, onSQLite, keyInFolder), filepath.Join(t.TempDir(), "backup")
	n.Stop()
	path := filepath.Join(n.DataDir, "switchboard.db")
	db := modelstest.OpenAt(t, path)
	require.NoError(t, db.Write(t.Context(), func(tx *models.Tx) error {
		return tx.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)").Error
	}))
	require.NoError(t, db.Close())
	before, err := os.ReadFile(path)
	require.NoError(t, err)

	const advice = "run a newer Switchboard"
	n.fail(advice, "serve", "--listen", "127.0.0.1:0")
	n.fail(advice, "migrate", "--to", modelstest.PostgresURL(t))
	n.succeed("backup", file)
	newNode(t, nil).fail(advice, "restore", file)
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, slices.Equal(before, after), "the file has changed")
}
