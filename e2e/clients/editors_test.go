//go:build integration

package clients_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

// editing has a coding tool read a file and then change it, with tools of these names.
func editing(read, edit fakemodel.Reply) fakemodel.Script {
	return func(request *fakemodel.Request) fakemodel.Reply {
		switch results := request.Last().Results; {
		case len(request.Tools) == 0: // a title for the conversation
			return fakemodel.Say("Spelling")
		case len(results) == 0:
			return read
		case strings.Contains(results[0].Text, "Helo"):
			return edit
		default:
			return fakemodel.Say("It is fixed.")
		}
	}
}

func misspelt(t *testing.T) (dir, file string) {
	dir = harness.Workspace(t)
	file = filepath.Join(dir, "greeting.txt")
	require.NoError(t, os.WriteFile(file, []byte("Helo, world\n"), 0o600))
	return dir, file
}

func TestOpenCodeEditsAFileWithTheSettingsInTheDocs(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("tools/clients pins OpenCode's Linux builds only")
	}
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		dir, file := misspelt(t)
		server, model := serve(t, worker, editing(
			fakemodel.Use("read", harness.JSON(object{"filePath": file})),
			fakemodel.Use("edit", harness.JSON(object{"filePath": file, "oldString": "Helo", "newString": "Hello"})),
		))
		settings := strings.ReplaceAll(harness.Blocks(t, "docs/clients.md", "json")[0], "http://127.0.0.1:8766", server.URL)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "opencode.json"), []byte(settings), 0o600))
		binaries, _ := filepath.Glob(tool("clients/node_modules/opencode-*/bin/opencode"))
		require.NotEmpty(t, binaries)

		offline := []string{
			"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		}
		env := slices.Concat(model.CLI("codex").Environ(), offline, pointedAt(server, server.OwnerToken),
			[]string{"PWD=" + dir})
		assert.Contains(t, string(run(t, dir, env, binaries[0], "run", "Fix the spelling in greeting.txt.")), "It is fixed.")
		assert.Equal(t, "Hello, world\n", harness.FileText(t, file))
	})
}
