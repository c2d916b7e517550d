//go:build integration

package clients_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
)

// terminal is a person's shell in a project. It has an empty HOME, the switchboard command, and no sign-in anywhere.
type terminal struct {
	t   *testing.T
	dir string
	env []string
}

// openTerminal puts further programs, named from tools/, on the PATH. The model refuses all that leaves the machine.
func openTerminal(t *testing.T, server *harness.Server, model *fakemodel.Model, dir string, programs ...string) terminal {
	env := maps.Clone(model.CLI("claude").Env)
	maps.DeleteFunc(env, func(name, _ string) bool {
		return strings.HasPrefix(name, "CLAUDE_") || strings.HasPrefix(name, "ANTHROPIC_")
	})
	require.NoError(t, os.Symlink(server.Binary, filepath.Join(env["PATH"], "switchboard")))
	for _, program := range programs {
		require.NoError(t, os.Symlink(tool(program), filepath.Join(env["PATH"], filepath.Base(program))))
	}
	return terminal{t, dir, slices.Concat(fakemodel.CLI{Env: env}.Environ(), pointedAt(server, server.OwnerToken))}
}

// run returns what the lines print.
func (s terminal) run(lines ...string) string {
	s.t.Helper()
	return string(run(s.t, s.dir, s.env, "bash", "-ec", strings.Join(lines, "\n")))
}

// recipe returns the first code block in a language below a heading of the manual.
func recipe(t *testing.T, heading, language string) string {
	_, section, _ := strings.Cut(harness.FileText(t, shared.Root(), "docs/clients.md"), "# "+heading+"\n")
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)\n```").FindStringSubmatch(section)
	require.NotNil(t, block, heading)
	return block[1]
}
