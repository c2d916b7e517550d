package autostart_test

import (
	"encoding/xml"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/ops/autostart"
)

var awkward = autostart.Server{
	Command: []string{"/opt/my $apps/switchboard", "serve", "--data-dir", `/home/a "b"/100%/$HOME`},
	Folder:  "/home/50% <off>",
	Env:     map[string]string{"SWITCHBOARD_NOTIFY_SECRET": "a&b\\\nExecStartPre=/bin/false"},
}

func define(t *testing.T, system string) string {
	manager, err := autostart.ForSystem(system)
	require.NoError(t, err)
	return manager.Define(awkward)
}

func TestAUnitTakesEveryValueAsText(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	assert.Contains(t, define(t, "linux"), `
ExecStart="/opt/my $apps/switchboard" "serve" "--data-dir" "/home/a \"b\"/100%%/$$HOME"
WorkingDirectory=-/home/50%% <off>
Environment="SWITCHBOARD_NOTIFY_SECRET=a&b\\\nExecStartPre=/bin/false"
`)
}

func TestALaunchAgentTakesEveryValueAsText(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	var agent struct {
		Command  []string `xml:"dict>array>string"`
		Settings []string `xml:"dict>string"`
		Values   []string `xml:"dict>dict>string"`
	}
	require.NoError(t, xml.Unmarshal([]byte(define(t, "darwin")), &agent))
	assert.Equal(t, awkward.Command, agent.Command)
	assert.Contains(t, agent.Settings, awkward.Folder)
	assert.Equal(t, []string{awkward.Env["SWITCHBOARD_NOTIFY_SECRET"]}, agent.Values)
}

func TestOnlyWhatTheServerAndItsCLIsReadIsKept(t *testing.T) {
	t.Parallel()
	assert.Equal(t,
		map[string]string{"PATH": "/bin", "CODEX_HOME": "/codex", "CLAUDE_CONFIG_DIR": "/claude", "SWITCHBOARD_LISTEN": ":1"},
		autostart.Environment([]string{
			"PATH=/bin", "CODEX_HOME=/codex", "CLAUDE_CONFIG_DIR=/claude", "SWITCHBOARD_LISTEN=:1",
			"SWITCHBOARD_TOKEN=x", "ANTHROPIC_API_KEY=x", "GITHUB_TOKEN=x", "XDG_SESSION_ID=4", "TMPDIR=/tmp/login",
		}))
}
