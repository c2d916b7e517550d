package ops_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

const (
	hooks    = "/v1/inbox/hooks/"
	sameHook = `{"action":"general","signature":"github"}`
	newHook  = `{"action":"general","signature":"github","new_secret":true}`
)

// putHook returns the hook's secret.
func (n node) putHook(name, request string) string {
	n.t.Helper()
	return harness.Decode[api.InboxHook](n.t, n.do("PUT", hooks+name, request), 200).Secret
}

func (n node) backUp() (file string) {
	n.t.Helper()
	file = filepath.Join(n.t.TempDir(), "backup")
	n.succeed("backup", file, "--config", "config.yaml")
	return file
}

// restoreAndStart returns what the command printed.
func (n node) restoreAndStart(file string) string {
	n.t.Helper()
	n.Stop()
	printed := n.succeed("restore", file, "--replace", "--config", "config.yaml")
	n.Restart()
	return printed
}

func (n node) replaceKey() {
	n.t.Helper()
	n.Stop()
	n.forgetKey()
	require.NoError(n.t, os.Remove(filepath.Join(n.DataDir, "secret.key")))
	n.Restart()
}

func TestARestoreBringsBackNoOldSecretOfAHook(t *testing.T) {
	t.Parallel()
	n := start(t, nil, onSQLite, keyInFolder)
	n.putHook("changed", newHook)
	deleted, kept := n.putHook("deleted", newHook), n.putHook("kept", newHook)
	file := n.backUp()
	changed := n.putHook("changed", newHook)
	n.must("DELETE", hooks+"deleted", "")

	assert.Contains(t, n.restoreAndStart(file), "The hook deleted has a new secret")
	n.restoreAndStart(file)
	assert.Equal(t, []string{changed, kept}, []string{n.putHook("changed", sameHook), n.putHook("kept", sameHook)})
	assert.NotEqual(t, deleted, n.putHook("deleted", sameHook))
}

func TestANewerBackupBringsItsOwnSecrets(t *testing.T) {
	t.Parallel()
	n, standby := start(t, nil, onSQLite, keyInFolder), start(t, nil, onSQLite, keyInFolder)
	changed := n.putHook("changed", newHook)
	assert.Contains(t, standby.restoreAndStart(n.backUp()), "takes the place of another")
	assert.Equal(t, changed, standby.putHook("changed", sameHook))

	for _, name := range []string{"same-key", "new-key"} {
		if name == "new-key" {
			n.replaceKey()
		}
		changed, added := n.putHook("changed", newHook), n.putHook(name, newHook)
		standby.restoreAndStart(n.backUp())
		assert.Equal(t, []string{changed, added}, []string{standby.putHook("changed", sameHook), standby.putHook(name, sameHook)})
		assert.Equal(t, harness.FileText(t, n.DataDir, "secret.key"), harness.FileText(t, standby.DataDir, "secret.key"))
	}
}

func TestARestoreBringsBackALostSecretKeyButNotAReplacedOne(t *testing.T) {
	t.Parallel()
	n := start(t, nil, onSQLite, keyInFolder)
	hookSecret, file := n.putHook("github", newHook), n.backUp()
	require.NoError(t, os.Remove(filepath.Join(n.DataDir, "secret.key")))
	n.restoreAndStart(file)
	assert.Equal(t, hookSecret, n.putHook("github", sameHook))

	n.Config["secret_key"] = strings.Repeat("n", 32)
	n.replaceKey()
	n.Do("", "POST", "/.agent/hooks/github", "{}").Refused(t, 503, "hook_needs_secret")
	assert.Contains(t, n.do("PUT", hooks+"github", sameHook).Body, "Give secret or new_secret")
	hookSecret = n.putHook("github", newHook)
	n.Stop()
	n.fail("name that file with --config", "restore", file, "--replace")
	assert.Contains(t, n.restoreAndStart(file), "The secret key has been replaced")
	assert.Equal(t, n.Config["secret_key"], strings.TrimSpace(harness.FileText(t, n.DataDir, "secret.key")))
	assert.Equal(t, hookSecret, n.putHook("github", sameHook))
}
