package server

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/platform/config"
)

// impersonal reports whether a profile's CLI is known to add nothing of its user's to a prompt. In doubt it is false.
func impersonal(profile config.Profile) bool {
	if profile.Worker == config.WorkerCodex {
		return impersonalCodexHome(profile.Env["CODEX_HOME"])
	}
	// Claude Code names the account only when it runs on a subscription, and each of these takes the place of one.
	hasKey := func(name string) bool { return strings.TrimSpace(profile.Env[name]) != "" }
	isOn := func(name string) bool {
		return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(profile.Env[name]))
	}
	return hasKey("ANTHROPIC_API_KEY") || hasKey("ANTHROPIC_AUTH_TOKEN") ||
		isOn("CLAUDE_CODE_USE_BEDROCK") || isOn("CLAUDE_CODE_USE_VERTEX") || isOn("CLAUDE_CODE_USE_FOUNDRY")
}

// impersonalCodexHome looks at the files, since Codex takes its key from there, and sends its AGENTS.md even with one.
func impersonalCodexHome(home string) bool {
	if !filepath.IsAbs(home) {
		return false
	}
	for _, name := range []string{"AGENTS.md", "AGENTS.override.md"} {
		if _, err := os.Lstat(filepath.Join(home, name)); !os.IsNotExist(err) {
			return false
		}
	}
	signIn, err := os.ReadFile(filepath.Join(home, "auth.json"))
	return err == nil && gjson.GetBytes(signIn, "OPENAI_API_KEY").Str != "" && !gjson.GetBytes(signIn, "tokens").IsObject()
}
