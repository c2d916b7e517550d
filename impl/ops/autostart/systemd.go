package autostart

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const unitName = "switchboard.service"

func systemd() (Manager, error) {
	folder, err := os.UserConfigDir()
	systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
	return Manager{
		File:   filepath.Join(folder, "systemd", "user", unitName),
		Logs:   "journalctl --user --unit switchboard",
		Define: unit,
		reach:  systemctl("daemon-reload"),
		stop:   systemctl("disable", "--now", unitName),
		start:  [][]string{systemctl("daemon-reload"), systemctl("enable", "--now", unitName)},
	}, err
}

const unitText = `[Unit]
Description=Switchboard

[Service]
ExecStart=%s
WorkingDirectory=-%s
%sRestart=on-failure
RestartSec=5
# Only the server gets SIGTERM. It pauses its jobs, where a signal to their CLIs would fail them.
KillMode=mixed
TimeoutStopSec=45
# One CLI that runs out of memory should not take the server with it.
OOMPolicy=continue

[Install]
WantedBy=default.target
`

// inQuotes escapes what systemd would read as an escape, a specifier or the end of a word.
var inQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`, "\r", `\r`)

func unit(server Server) string {
	var words []string
	for i, word := range server.Command {
		if i > 0 { // variables are expanded in the arguments, and not in the program's path
			word = strings.ReplaceAll(word, "$", "$$")
		}
		words = append(words, `"`+inQuotes.Replace(word)+`"`)
	}
	var env strings.Builder
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		fmt.Fprintf(&env, "Environment=\"%s\"\n", inQuotes.Replace(name+"="+server.Env[name]))
	}
	folder := strings.ReplaceAll(server.Folder, "%", "%%")
	if strings.ContainsAny(folder, "\r\n\\") { // this setting has no escapes
		folder = "~"
	}
	return fmt.Sprintf(unitText, strings.Join(words, " "), folder, env.String())
}
