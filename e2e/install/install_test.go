//go:build integration

// Package install_test uses Switchboard from outside the checkout: as a dependency, through go install, and from an archive.
package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/models/modelstest"
)

const (
	module = "github.com/switchboard/switchboard"
	// release is the tag that the last commit gets in a temporary clone.
	release = "v0.0.1"
	answer  = "Nile, Rhine, Indus."
)

func TestMain(m *testing.M) { harness.Main(m) }

// run returns the output of a program that must succeed.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	var complaints strings.Builder
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), env...), &complaints
	output, err := command.Output()
	require.NoError(t, err, "%s\n%s%s", command, output, &complaints)
	return strings.TrimSpace(string(output))
}

func newServer(t *testing.T) *harness.Server {
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Say(answer)))
	return harness.New(t, harness.Config{"profiles": harness.Config{
		"default": harness.Profile(model.CLI("codex")), "claude": harness.Profile(model.CLI("claude")),
	}})
}

func TestAnotherModuleImportsTheClient(t *testing.T) {
	t.Parallel()
	dir, env := t.TempDir(), []string{
		"GONOSUMDB=" + module, "GOFLAGS=-mod=mod -buildvcs=false " + os.Getenv("GOFLAGS"), "GOWORK=off",
	}
	run(t, dir, env, "go", "mod", "init", "example.com/app")
	run(t, dir, env, "go", "mod", "edit", "-require", module+"@"+release, "-replace", module+"="+shared.Root())
	useClient(t, dir, env)
}

// useClient builds and runs the manual's program, in a module that requires ours.
func useClient(t *testing.T, dir string, env []string) {
	require.NoError(t,
		os.WriteFile(filepath.Join(dir, "main.go"), []byte(harness.Blocks(t, "docs/go-client.md", "go")[0]), 0o600))
	run(t, dir, env, "go", "build", "-o", "app")
	assert.NotRegexp(t, "gin-gonic|gorm|sqlite|kin-openapi", run(t, dir, env, "go", "version", "-m", "app"))

	s := newServer(t)
	s.Restart()
	assert.Equal(t, answer, run(t, dir, []string{"SWITCHBOARD_URL=" + s.URL, "SWITCHBOARD_TOKEN=" + s.OwnerToken}, "./app"))

	refused := exec.Command(filepath.Join(dir, "app"))
	refused.Env = []string{"SWITCHBOARD_URL=" + s.URL, "SWITCHBOARD_TOKEN=wrong"}
	output, err := refused.CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "Make a token")
}

// onlyOnce keeps a whole build, which takes minutes, to the long run on the default database.
func onlyOnce(t *testing.T) {
	shared.OnlyLong(t)
	if modelstest.OnPostgres(t) {
		t.Skip("it is run on SQLite")
	}
}

func taggedClone(t *testing.T) string {
	clone := t.TempDir()
	run(t, clone, nil, "git", "clone", "--quiet", "file://"+filepath.Clean(shared.Root()), ".")
	run(t, clone, nil, "git", "tag", "--force", release)
	run(t, shared.Root(), nil, "go", "mod", "download")
	return clone
}

func TestGoInstallFromAGitURL(t *testing.T) {
	onlyOnce(t)
	dir := t.TempDir()
	env := []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + taggedClone(t) + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + module, "GIT_ALLOW_PROTOCOL=file",
		"GOPRIVATE=" + module, "GOSUMDB=off",
		"GOPROXY=file://" + run(t, dir, nil, "go", "env", "GOMODCACHE") + "/cache/download",
		// The made-up release stays out of the real module cache. With -trimpath, the other modules are not compiled
		// again for that.
		"GOMODCACHE=" + t.TempDir(), "GOFLAGS=-modcacherw -trimpath", "GOBIN=" + dir, "GOWORK=off",
	}
	run(t, dir, env, "go", "install", module+"/cmd/switchboard@"+release)
	doMainJob(t, filepath.Join(dir, "switchboard"))

	run(t, dir, env, "go", "mod", "init", "example.com/app")
	run(t, dir, env, "go", "get", module+"/impl/sdk@"+release)
	useClient(t, dir, env)
}

func TestAnArchive(t *testing.T) {
	onlyOnce(t)
	clone, dir := taggedClone(t), t.TempDir()
	run(t, clone, nil, filepath.Join(shared.Root(), "tools", "bin", "goreleaser"), "release", "--snapshot")
	archives, err := filepath.Glob(filepath.Join(clone, "dist", "*.tar.gz"))
	require.NoError(t, err)
	require.Len(t, archives, 1, "cgo builds only for this platform")
	assert.Contains(t, archives[0], runtime.GOOS+"_"+runtime.GOARCH)

	run(t, dir, nil, "tar", "-xzf", archives[0])
	require.NoError(t, os.RemoveAll(clone))
	assert.FileExists(t, filepath.Join(dir, "LICENSE"))
	assert.FileExists(t, filepath.Join(dir, "docs", "cli.md"))
	assert.Contains(t, run(t, dir, nil, "go", "version", "-m", "switchboard"), "CGO_ENABLED=1")
	doMainJob(t, filepath.Join(dir, "switchboard"))
}

// doMainJob has an installed binary answer through both CLIs, take and answer a message, and remember it all after a crash.
func doMainJob(t *testing.T, binary string) {
	s := newServer(t)
	s.Binary = binary
	s.Restart()
	s.Env = append(s.Env, "SWITCHBOARD_DATA_DIR="+s.DataDir, "SWITCHBOARD_SEND_TOKEN="+s.Token("shop", "inbox:send"))
	switchboard := func(args ...string) string {
		output, err := s.Command(args...).Output()
		require.NoError(t, err, args)
		return strings.TrimSpace(string(output))
	}

	assert.Contains(t, switchboard("version"), "switchboard "+release+",")
	assert.Equal(t, answer, switchboard("ask", "Name three rivers"))
	assert.Equal(t, answer, switchboard("run", "--profile", "claude", "--folder", t.TempDir(), "Name three rivers"))
	assert.Contains(t, s.Do("", "GET", "/console/", "").Body, "<title>Switchboard</title>")
	message := switchboard("send", s.URL, "Charged twice", "--wait", "0")
	switchboard("inbox", "respond", message, "It is refunded.")

	s.Kill()
	s.Restart()
	assert.Equal(t, 2, strings.Count(switchboard("jobs", "list"), "succeeded"))
	assert.Equal(t, "It is refunded.", switchboard("send", s.URL, "--resume", message))
}
