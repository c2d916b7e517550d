package ops_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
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
	restored.Clock.Advance(time.Minute)
	assert.Equal(t, source.OwnerToken, restored.OwnerToken)
	promised.requireKept(restored)
	// These are the messages that ask for callbacks, which are signed with a token that was stored under the key.
	for _, message := range promised.responses {
		response := restored.respond(message, "After the restore.")
		harness.Eventually(t, "the callback arrives", func() bool { return l.arrived(response) })
		break
	}
}

func TestARestoreReplacesOnlyWhenAskedAndKeepsWhatWasThere(t *testing.T) {
	t.Parallel()
	n, file := startProcess(t, nil, onSQLite, keyInFolder), filepath.Join(t.TempDir(), "backup")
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
	n.fail("set secret_key", "doctor")
	require.NoFileExists(t, keyFile)

	require.NoError(t, os.WriteFile(keyFile, []byte(strings.Repeat("x", 32)), 0o600))
	for _, command := range [][]string{serve, {"doctor"}, {"backup", file}, {"migrate", "--to", "postgres:///unused"}} {
		n.fail("not the database's", command...)
	}
	n.succeed("backup", file, "--config", "config.yaml")

	n.forgetKey()
	n.Config["secret_key"] = ""
	n.Restart()
	n.must("GET", messages+message, "")
}

func (n node) forgetKey() {
	execute(n.t, filepath.Join(n.DataDir, "switchboard.db"), "DELETE FROM key_checks")
}

// execute runs SQL on a database whose server is stopped.
func execute(tb testing.TB, source, sql string) {
	tb.Helper()
	db := modelstest.OpenAt(tb, source)
	require.NoError(tb, db.Write(tb.Context(), func(tx *models.Tx) error { return tx.Exec(sql).Error }))
	require.NoError(tb, db.Close())
}

func TestWhatAKilledBackupOrRestoreLeftIsRemovedUnlessItIsStillAtWork(t *testing.T) {
	t.Parallel()
	n, backups := start(t, nil, onSQLite, keyInFolder), t.TempDir()
	leave := func(parent, name string) string {
		folder := filepath.Join(parent, ".switchboard-staging-"+name)
		require.NoError(t, os.Mkdir(folder, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, "secret.key"), nil, 0o600))
		return folder
	}
	ofBackup, ofRestore, atWork := leave(backups, "1"), leave(n.DataDir, "2"), leave(backups, "3")
	lock := flock.New(filepath.Join(atWork, "server.lock"))
	require.NoError(t, lock.Lock())
	defer lock.Close()

	n.succeed("backup", filepath.Join(backups, "backup"))
	n.Restart()
	assert.NoDirExists(t, ofBackup)
	assert.NoDirExists(t, ofRestore)
	assert.DirExists(t, atWork)
}

func TestADatabaseFromANewerVersionIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	n, file := start(t, nil, onSQLite, keyInFolder), filepath.Join(t.TempDir(), "backup")
	n.Stop()
	path := filepath.Join(n.DataDir, "switchboard.db")
	execute(t, path, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
	before, err := os.ReadFile(path)
	require.NoError(t, err)

	const advice = "run a newer Switchboard"
	n.fail(advice, "serve", "--listen", "127.0.0.1:0")
	n.fail(advice, "migrate", "--to", "postgres:///unused")
	n.succeed("backup", file)
	newNode(t, nil).fail(advice, "restore", file)
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, slices.Equal(before, after), "the file has changed")
}

func TestARestoreRepeatsNoAgentsWorkOrMailAndUndoesNoRevocation(t *testing.T) {
	t.Parallel()
	w, model, file := newWorld(t), fakemodel.New(t, echo), filepath.Join(t.TempDir(), "backup")
	n := start(t, model, onSQLite, keyInFolder, w.config())
	token := n.Token("leaver", api.ScopeRead)
	n.must("POST", "/v1/bridge/admin/pause", "")
	job := n.run(ask("Send the invoices", asAgent))
	w.mail.Down.Store(true)
	message := harness.Decode[api.InboxReceipt](t, n.do("POST", "/.agent/inbox", letter("Once")), 502).ID
	n.succeed("backup", file)

	w.mail.Down.Store(false)
	n.Clock.Advance(time.Minute)
	n.must("POST", "/v1/bridge/admin/resume", "")
	n.must("POST", "/v1/bridge/admin/tokens/revoke", `{"id":"leaver"}`)
	n.ended(job)
	isRouted := func() bool { return strings.Contains(n.get("/.agent/inbox/"+message).Body, `"routed"`) }
	harness.Eventually(t, "the mail has gone", isRouted)
	n.Stop()

	w.mail.Down.Store(true)
	assert.Contains(t, n.succeed("restore", file, "--replace"), "will be paused")
	n.Restart()
	n.Do(token, "GET", "/v1/me", "").Refused(t, 401, "invalid_token")
	assert.True(t, isRouted())
	n.must("POST", "/v1/bridge/admin/resume", "")
	n.Restart()
	assert.Equal(t, api.JobStatusPaused, n.job(job).Status)
	assert.Contains(t, n.get(jobs+job).Body, "restored from a backup")
	assert.Len(t, model.Requests(), 1)

	n.must("POST", jobs+job+"/resume", "")
	assert.Equal(t, api.JobStatusSucceeded, n.ended(job).Status)
}

func TestADamagedDatabaseCanBeReplacedAndTheRestoreSaysWhatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	n, file := start(t, nil, onSQLite, keyInFolder), filepath.Join(t.TempDir(), "backup")
	message := n.send(letter("Kept"))
	n.succeed("backup", file)
	n.Stop()
	require.NoError(t, os.WriteFile(filepath.Join(n.DataDir, "switchboard.db"), []byte("damaged"), 0o600))
	assert.Contains(t, n.succeed("restore", file, "--replace"), "may work again")
	n.Restart()
	n.must("GET", messages+message, "")
}
