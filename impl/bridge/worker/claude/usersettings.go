package claude

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
)

// settingsFile is the part of a Claude Code settings file that says how to reach the model.
type settingsFile struct {
	// Env may hold numbers and booleans as well as strings.
	Env map[string]json.RawMessage `json:"env,omitempty"`

	KeyHelper       string            `json:"apiKeyHelper"`
	AWSAuthRefresh  string            `json:"awsAuthRefresh,omitempty"`
	AWSCredentials  string            `json:"awsCredentialExport,omitempty"`
	GCPAuthRefresh  string            `json:"gcpAuthRefresh,omitempty"`
	ProxyAuthHelper string            `json:"proxyAuthHelper,omitempty"`
	Model           string            `json:"model,omitempty"`
	ModelOverrides  map[string]string `json:"modelOverrides,omitempty"`
}

// readSettings takes a file that is missing or is not JSON for an empty one, as the CLI does.
func readSettings(path string) settingsFile {
	text, _ := os.ReadFile(path)
	return parseSettings(text)
}

func parseSettings(text []byte) settingsFile {
	var file settingsFile
	_ = json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &file)
	return file
}

// settingsFromArgs reads the value of --settings among a profile's arguments, which is either JSON or a path.
func settingsFromArgs(args []string) settingsFile {
	value := ""
	for i, arg := range args {
		if rest, found := strings.CutPrefix(arg, "--settings="); found {
			value = rest
		} else if arg == "--settings" && i+1 < len(args) {
			value = args[i+1]
		}
	}
	if strings.HasPrefix(strings.TrimSpace(value), "{") {
		return parseSettings([]byte(value))
	}
	return readSettings(value)
}

func (f settingsFile) variables() map[string]string {
	env := make(map[string]string, len(f.Env))
	for name, raw := range f.Env {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		env[name] = text
	}
	return env
}
