package claude

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

var (
	// keyVariable matches the credentials that take the place of a subscription.
	keyVariable = regexp.MustCompile(`^ANTHROPIC_(API_KEY|AUTH_TOKEN)$`)
	// cloudSwitch matches the variables that send calls to a cloud provider in place of Anthropic.
	cloudSwitch = regexp.MustCompile(`^CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+)$`)
	// providerVariable matches the others that say where calls go, or whose they are.
	providerVariable = regexp.MustCompile(
		`^(CLAUDE_CODE_OAUTH_TOKEN|ANTHROPIC_\w*(BASE_URL|API_KEY|AUTH_TOKEN|RESOURCE|PROJECT(_ID)?|WORKSPACE_ID))$`)
	// cloudVariable matches a cloud account's credentials. Without a cloudSwitch they are only for an agent's commands.
	cloudVariable = regexp.MustCompile(`^(AWS_(PROFILE|ACCESS_KEY_ID|BEARER_TOKEN_BEDROCK|ROLE_ARN)|` +
		`GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_PROJECT)|AZURE_(CLIENT|TENANT)_ID)$`)
)

// hasKey reports whether the variables hold an API key or a gateway's token.
func hasKey(env map[string]string) bool {
	for name, value := range env {
		if keyVariable.MatchString(name) && strings.TrimSpace(value) != "" {
			return true
		}
	}
	return false
}

// usesCloud reports whether the variables choose a cloud provider.
func usesCloud(env map[string]string) bool {
	for name, value := range env {
		if cloudSwitch.MatchString(name) && isOn(value) {
			return true
		}
	}
	return false
}

func isOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value))
}

// anonymous is true without a subscription, which is the only case in which Claude Code names the account.
func anonymous(settings worker.Settings) bool { return hasKey(settings.Env) || usesCloud(settings.Env) }

func account(settings worker.Settings) []string {
	flag := settingsFromArgs(settings.Args)
	env := flag.variables()
	for name, value := range settings.Env {
		if _, overridden := env[name]; !overridden {
			env[name] = value
		}
	}

	var parts []string
	cloud := usesCloud(env)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		switch {
		case cloudSwitch.MatchString(name) && isOn(env[name]):
			parts = append(parts, name)
		case providerVariable.MatchString(name) && env[name] != "", cloudVariable.MatchString(name) && cloud:
			parts = append(parts, name, env[name])
		}
	}
	if flag.KeyHelper != "" {
		return append(parts, flag.KeyHelper)
	}
	if hasKey(env) || env["CLAUDE_CODE_OAUTH_TOKEN"] != "" {
		return parts
	}
	// The sign-in is in the config folder. The usual folder is not named, so that nodes agree on its account.
	dir := configDir(program.Environment(product, os.Environ(), settings.Env))
	if dir != configDir(program.Environment(product, os.Environ(), nil)) {
		parts = append(parts, dir)
	}
	return parts
}
