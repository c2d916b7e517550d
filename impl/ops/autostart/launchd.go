package autostart

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

const label = "switchboard"

func launchd() (Manager, error) {
	home, err := os.UserHomeDir()
	file := filepath.Join(home, "Library", "LaunchAgents", label+".plist")
	log := filepath.Join(home, "Library", "Logs", label+".log")
	domain := fmt.Sprintf("gui/%d", os.Getuid()) // only there can the CLIs read the keychain
	return Manager{
		File:   file,
		Logs:   log,
		Define: func(server Server) string { return propertyList(server, log) },
		reach:  []string{"launchctl", "print", domain},
		// It is an error to boot out an agent that is not loaded.
		stop:  []string{"sh", "-c", `! launchctl print "$0" >/dev/null 2>&1 || launchctl bootout "$0"`, domain + "/" + label},
		start: [][]string{{"launchctl", "bootstrap", domain, file}},
	}, err
}

var agentTemplate = template.Must(template.New("agent").Parse(`<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
	<key>Label</key><string>` + label + `</string>
	<key>ProgramArguments</key>
	<array>{{range .Command}}
		<string>{{html .}}</string>{{end}}
	</array>
	<key>WorkingDirectory</key><string>{{html .Folder}}</string>
	<key>EnvironmentVariables</key>
	<dict>{{range $name, $value := .Env}}
		<key>{{html $name}}</key><string>{{html $value}}</string>{{end}}
	</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>ExitTimeOut</key><integer>45</integer>
	<key>StandardOutPath</key><string>{{html .Log}}</string>
	<key>StandardErrorPath</key><string>{{html .Log}}</string>
</dict>
</plist>
`))

func propertyList(server Server, log string) string {
	var text strings.Builder
	_ = agentTemplate.Execute(&text, struct { // the fields exist, and a Builder never fails
		Server
		Log string
	}{server, log})
	return text.String()
}
