package bridge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
)

// standIn is a profile whose "Claude Code" answers each prompt by running a command on a file of output.
// It is for what the real one cannot be made to do.
func standIn(t *testing.T, command, output string) harness.Config {
	script := `#!/bin/bash
export LC_ALL=C
[ "$1" = --version ] && echo 99.0.0 && exit
while read -r line; do
  case $line in
    *'"control_request"'*) echo '{"type":"control_response","response":{"subtype":"success"}}' ;;
    *) { ` + command + `; } < "$0.output" ;;
  esac
done
`
	path := filepath.Join(t.TempDir(), "claude")
	plant(t, path+".output", output)
	require.NoError(t, os.WriteFile(path, []byte(script), 0o700))
	return harness.Config{"command": path, "spares": 0}
}

func TestOddOutputOfACLI(t *testing.T) {
	t.Parallel()
	said := func(text string) string {
		return `{"type":"assistant","message":{"content":[{"type":"text","text":"` + text + `"}]}}` + "\n" +
			`{"type":"result","subtype":"success","result":"` + text + `"}` + "\n"
	}
	b := serve(t, harness.Config{
		"bytewise": standIn(t, `while IFS= read -r -N1 byte; do printf %s "$byte"; done`, said("Ærø 雪 🦊")),
		"long":     standIn(t, "cat", `{"type":"system","note":"`+strings.Repeat("x", 20<<20)+`"}`+"\n"+said("done")),
		"noisy":    standIn(t, "cat", "A warning, not JSON\n\x00\xff\n[1]\n{\"type\":7}\n\n"+said("teapot")),
		"garbage":  standIn(t, "cat; exit 0", "Nothing but noise\n"),
		"endless":  standIn(t, "cat /dev/zero", ""),
		"failing":  standIn(t, "cat", `{"type":"result","subtype":"success","is_error":true,"result":"quota used up"}`+"\n"),
	})
	for profile, want := range map[string]string{"bytewise": "Ærø 雪 🦊", "long": "done", "noisy": "teapot"} {
		assert.Equal(t, want, b.stream(ask("Hi", streamed, object{"model": profile})).text(), profile)
	}
	b.post(completions, ask("Hi", object{"model": "garbage"})).Refused(t, 502, "cli_crashed")
	assert.Contains(t, b.post(completions, ask("Hi", object{"model": "endless"})).
		Refused(t, 502, "cli_crashed").Message, "128 MiB")
	b.post(completions, ask("Hi", object{"model": "failing"})).Refused(t, 502, "cli_error")
}
