package claude

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// An isolated process reads none of the user's settings, but those are also how people reach a gateway or a cloud
// provider. This file carries that part over, so that calls go where the user's own CLI sends them.

var (
	// behaviourVariable matches the variables that change what the CLI does, and are not carried over. Any other may
	// be needed by a key helper or a cloud's SDK.
	behaviourVariable = regexp.MustCompile(`^(CLAUDE|OTEL_|MAX_|ENABLE_|DISABLE_|MCP_|BASH_|BUN_|NODE_OPTIONS$|HOME$)`)
	// connectionVariable matches the exceptions among them.
	connectionVariable = regexp.MustCompile(`^CLAUDE_CODE_(SKIP_\w+_AUTH|CLIENT_\w+|CERT_STORE|\w*PROXY\w*|OAUTH_\w+|` +
		`API_KEY_HELPER_TTL_MS|DISABLE_EXPERIMENTAL_BETAS|DISABLE_NONESSENTIAL_TRAFFIC)$`)
)

const baseURLVariable = "ANTHROPIC_BASE_URL"

// route identifies the user's settings that a process was started with. A warm process of another route is not used.
type route [sha256.Size]byte

// routedLaunch is a launch with the user's way of reaching the model.
type routedLaunch struct {
	program.Launch
	route route
	// model is the one that serves a request which names none.
	model string
	// mayBePaid is true for a subscription, on a profile that does not allow paid usage.
	mayBePaid bool
	// mark is nil if histories are not to be marked for the provider's cache.
	mark *cacheControl
}

// userSettings is the user's settings file, as far as a profile follows it.
type userSettings struct {
	file settingsFile // without its Env
	env  map[string]string
	// overruled has the variables of the file that the profile replaces, with the values that they get instead.
	// It is empty unless the two disagree.
	overruled map[string]string
}

func (w *Worker) readUserSettings() userSettings {
	file := readSettings(filepath.Join(configDir(w.program.Environment()), "settings.json"))
	user := userSettings{file: file, env: file.variables(), overruled: map[string]string{}}
	user.file.Env = nil
	profile := w.settings.Env
	if user.conflictsWith(profile) || w.settings.IsOwnServer(user.env[baseURLVariable]) {
		user.dropProvider()
		for name, value := range profile {
			if choosesProvider(name) {
				user.overruled[name] = value
			}
		}
	}
	for name, value := range user.env {
		if wanted, set := profile[name]; set && wanted != value {
			user.overruled[name] = wanted
		}
	}
	return user
}

func choosesProvider(variable string) bool {
	return providerVariable.MatchString(variable) || cloudSwitch.MatchString(variable) ||
		variable == "ANTHROPIC_CUSTOM_HEADERS"
}

// conflictsWith reports whether the profile has another provider than the user. Mixing the two would bill the wrong
// account, or send one provider's key to the other.
func (u userSettings) conflictsWith(profile map[string]string) bool {
	userPays := hasKey(u.env) || usesCloud(u.env) || u.file.KeyHelper != ""
	profilePays := hasKey(profile) || usesCloud(profile)
	userURL, profileURL := u.env[baseURLVariable], profile[baseURLVariable]
	return userPays && profilePays || profileURL != "" && (usesCloud(u.env) || userURL != "" && userURL != profileURL)
}

// dropProvider leaves out the user's provider, with its names for models.
func (u *userSettings) dropProvider() {
	u.file = settingsFile{ProxyAuthHelper: u.file.ProxyAuthHelper}
	u.overruled[baseURLVariable] = "" // so that overruled is not empty when the file has only a key helper
	for name := range u.env {
		if choosesProvider(name) || strings.HasPrefix(name, "ANTHROPIC_") && strings.HasSuffix(name, "_MODEL") {
			u.overruled[name] = ""
			delete(u.env, name)
		}
	}
}

// isolated adds the user's way of reaching the model to a launch that reads none of the user's settings.
func (w *Worker) isolated(launch program.Launch) (routedLaunch, error) {
	user := w.readUserSettings()
	env := maps.Clone(user.env)
	maps.DeleteFunc(env, func(name, _ string) bool {
		return behaviourVariable.MatchString(name) && !connectionVariable.MatchString(name) && !cloudSwitch.MatchString(name)
	})
	w.program.Conceal(user.env)
	file, _ := json.Marshal(user.file)
	routed := routedLaunch{Launch: launch, route: sha256.Sum256(fmt.Appendf(nil, "%q %s", env, file))}

	routed.Switches = maps.Clone(env)
	maps.Copy(routed.Switches, launch.Switches)
	maps.Copy(env, w.settings.Env)
	routed.model = cmp.Or(w.settings.Model, env["ANTHROPIC_MODEL"], user.file.Model, "default")
	signedIn := !hasKey(env) && !usesCloud(env) && user.file.KeyHelper == ""
	routed.mayBePaid = signedIn && env[baseURLVariable] == "" && !w.settings.AllowOverage
	routed.mark = cacheMark(env, signedIn)

	if empty, _ := json.Marshal(settingsFile{}); string(file) == string(empty) {
		return routed, nil
	}
	var err error
	routed.Launch, err = w.withSettings(routed.Launch, file)
	return routed, err
}

// launchAgent returns the launch of an agent job. Unless it is read-only, the CLI reads the user's settings itself, and
// they would win over the profile's variables.
func (w *Worker) launchAgent(request worker.AgentRequest) (program.Launch, error) {
	settings := w.settings.For(request)
	launch := agentLaunch(settings, request)
	if settings.Permissions == worker.PermissionsReadOnly {
		routed, err := w.isolated(launch)
		return routed.Launch, err
	}
	user := w.readUserSettings()
	w.program.Conceal(user.env)
	if len(user.overruled) == 0 {
		return launch, nil
	}
	override := settingsFile{KeyHelper: user.file.KeyHelper, Env: map[string]json.RawMessage{}}
	for name, value := range user.overruled {
		override.Env[name], _ = json.Marshal(value)
	}
	file, _ := json.Marshal(override)
	return w.withSettings(launch, file)
}

// withSettings passes settings in a private file, since anyone on the machine can read a command line.
func (w *Worker) withSettings(launch program.Launch, settings []byte) (program.Launch, error) {
	dir, err := w.program.Scratch("settings")
	if err != nil {
		return launch, err
	}
	path := filepath.Join(dir, fmt.Sprintf("%x.json", sha256.Sum256(settings)))
	if _, err := os.Stat(path); err != nil {
		if err := renameio.WriteFile(path, settings, 0o600); err != nil {
			return launch, w.program.Fail(turn.FailCLICrashed, "its settings cannot be written: "+err.Error())
		}
	}
	launch.Args = append(launch.Args, "--settings="+path)
	return launch, nil
}
