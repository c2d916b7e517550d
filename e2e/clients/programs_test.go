//go:build integration

package clients_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
)

func tool(path string) string { return filepath.Join(shared.Root(), "tools", path) }

// run starts a program with an empty HOME and the given environment alone, and returns what it prints.
func run(t *testing.T, dir string, env []string, program string, args ...string) []byte {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*harness.Patience)
	defer cancel()
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Env, command.Dir, command.Stderr = append([]string{"HOME=" + t.TempDir()}, env...), dir, &complaints
	printed, err := command.Output()
	require.NoError(t, err, "%s\n%.4000s", printed, &complaints)
	return printed
}

// script runs one of the scripts in tools/clients, and decodes what it prints.
func script[Report any](t *testing.T, env []string, name string, args ...string) (report Report) {
	t.Helper()
	interpreter := map[string]string{".ts": "node", ".py": "python"}[filepath.Ext(name)]
	printed := run(t, tool("clients"), env, tool("conda/bin/"+interpreter), append([]string{name}, args...)...)
	require.NoError(t, json.Unmarshal(printed, &report), "%s", printed)
	return report
}
