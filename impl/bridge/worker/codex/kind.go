package codex

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// Kind declares the worker that drives Codex.
var Kind = worker.Kind{
	Name:      "codex",
	OnPath:    true,
	New:       newWorker,
	Account:   account,
	Anonymous: anonymous,
	Inherits:  product.Inherits,
	Resume:    resumeArgs,
	MaxPrompt: maxPrompt,
}

var (
	// providerSetting matches an argument that chooses the provider, and captures it without its flag.
	providerSetting = regexp.MustCompile(
		`^(?:--config=|-c=?)?\s*((?:model_provider|profile|\w+_base_url)\s*=.*|model_providers\b.*)`)
	// keySetting captures the name of the variable from which a provider takes its key.
	keySetting = regexp.MustCompile(`env_key\s*=\s*["']?(\w+)`)
)

func account(settings worker.Settings) []string {
	var parts []string
	// The sign-in is in Codex's home. The usual folder is not named, so that nodes agree on its account.
	home := homeDir(program.Environment(product, os.Environ(), settings.Env))
	if home != homeDir(program.Environment(product, os.Environ(), nil)) {
		parts = append(parts, home)
	}
	for _, arg := range settings.Args {
		if match := providerSetting.FindStringSubmatch(arg); match != nil {
			parts = append(parts, match[1])
		}
	}

	file, _ := os.ReadFile(filepath.Join(home, configFile)) // there need not be one
	configured := string(file) + "\n" + strings.Join(settings.Args, "\n")
	keys := []string{"CODEX_API_KEY", "CODEX_ACCESS_TOKEN"}
	for _, match := range keySetting.FindAllStringSubmatch(configured, -1) {
		keys = append(keys, match[1])
	}
	if strings.Contains(configured, "bedrock") {
		keys = append(keys, "AWS_PROFILE", "AWS_ACCESS_KEY_ID", "AWS_BEARER_TOKEN_BEDROCK")
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Env)) {
		if slices.Contains(keys, name) {
			parts = append(parts, name, settings.Env[name])
		}
	}
	return parts
}

// anonymous requires a home of the profile's own, with an API key in place of a subscription, and with no
// instructions for an agent to read.
func anonymous(settings worker.Settings) bool {
	home := settings.Env["CODEX_HOME"]
	if !filepath.IsAbs(home) {
		return false
	}
	for _, name := range instructionFiles {
		if _, err := os.Lstat(filepath.Join(home, name)); !os.IsNotExist(err) {
			return false
		}
	}
	var signIn struct {
		Key    string    `json:"OPENAI_API_KEY"`
		Tokens *struct{} `json:"tokens"`
	}
	text, err := os.ReadFile(filepath.Join(home, signInFile))
	if err != nil || json.Unmarshal(text, &signIn) != nil {
		return false
	}
	return signIn.Key != "" && signIn.Tokens == nil
}
