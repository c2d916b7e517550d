package bridge_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

// The conformance suite is the files conformance_*_test.go, and every kind of worker passes it. The files without a
// build tag also run on the scripted worker. This file has what they share.

// serveOn starts a server for a kind of worker: in this process for the scripted one, and else as a process of its own.
func serveOn(t *testing.T, worker string, profiles harness.Config) bridge {
	t.Helper()
	if worker == scripted || worker == fakemodel.Endpoint {
		return serveHere(t, profiles)
	}
	return serve(t, profiles)
}

// serveKind is serveOn with one profile, the default, whose model follows a script.
func serveKind(t *testing.T, worker string, script fakemodel.Script, more ...harness.Config) (bridge, *fakemodel.Model) {
	t.Helper()
	model := fakemodel.New(t, script)
	return serveOn(t, worker, harness.Config{"default": harness.Profile(model.CLI(worker), more...)}), model
}

func plant(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func git(t *testing.T, dir string, args ...string) string {
	command := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir, command.Env = dir, []string{"HOME=" + dir}
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

var aliased = harness.Config{"aliases": []string{"gpt-4o"}}
