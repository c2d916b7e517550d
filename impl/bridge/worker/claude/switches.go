package claude

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// This file holds every flag, variable and name of Claude Code's that Switchboard relies on.
// Many are undocumented. All were tested with versions 2.1.328 and 2.1.358.

var product = program.Product{
	Title:        "Claude Code",
	Command:      "claude",
	Oldest:       "2.1.328",
	Install:      "npm install -g @anthropic-ai/claude-code",
	SignIn:       "claude auth login",
	KeyVariable:  "ANTHROPIC_API_KEY",
	SignInLock:   signInLock,
	Leftover:     sessionRecord,
	Inherited:    regexp.MustCompile(`^CLAUDE_CODE_(CLIENT_CERT|CLIENT_KEY|CLIENT_KEY_PASSPHRASE|CERT_STORE)$`),
	HomeVariable: "CLAUDE_CONFIG_DIR",
}

// signInLock is the folder that a process makes before it spends its refresh token, and removes when it has saved the
// new one.
func signInLock(env map[string]string) string {
	return filepath.Join(cmp.Or(env["CLAUDE_SECURESTORAGE_CONFIG_DIR"], configDir(env)), ".oauth_refresh.lock")
}

// sessionRecord is where each process enters itself in the user's list of running sessions.
func sessionRecord(env map[string]string, pid int) string {
	return filepath.Join(configDir(env), "sessions", strconv.Itoa(pid)+".json")
}

// configDir is the folder of the user's settings and sign-in, for a process with this environment.
func configDir(env map[string]string) string {
	return filepath.Clean(cmp.Or(env["CLAUDE_CONFIG_DIR"], filepath.Join(env["HOME"], ".claude")))
}

const (
	// functionServer is the MCP server, served over the CLI's own stdio, that offers the caller's functions.
	functionServer = "fn"
	// searchTool is the CLI's web search. It has the provider search, and fetches nothing from this machine.
	searchTool = "WebSearch"
	// questionTool is the one with which an agent asks its user something.
	questionTool = "AskUserQuestion"
	// maxLiveResult is the most text that the CLI takes from an MCP tool before it swaps it for a preview.
	maxLiveResult = 500_000
	// leastThinkingBudget is the smallest that the API takes. It must also be below the limit on the answer's tokens.
	leastThinkingBudget = 1024
	// essentialTrafficOnly stops all requests but the model's, among them the one for the account's limits.
	essentialTrafficOnly = "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"
)

var (
	efforts = []string{"low", "medium", "high", "xhigh", "max"}
	// reservedNames are dropped, renamed or given a meaning by the CLI even when its own tools are off.
	reservedNames = []string{"Agent", "DeferredToolPlaceholder", "StructuredOutput", "ToolSearch"}
	ownTools      = []string{
		"Agent", "Bash", "Edit", "Glob", "Grep", "NotebookEdit", "Read", "Skill", "Task", "WebFetch", "WebSearch", "Write",
	}
	// fileOperations are those of the tools that work on one file.
	fileOperations = map[string]string{"Read": "read", "Write": "write", "Edit": "edit", "NotebookEdit": "edit"}
)

func streamArgs(settings worker.Settings, more ...string) []string {
	args := []string{
		"--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json", "--include-partial-messages",
	}
	if settings.Model != "" {
		args = append(args, "--model="+settings.Model)
	}
	return append(args, more...)
}

const noTools = "--tools="

func inferenceLaunch(settings worker.Settings) program.Launch {
	return program.Launch{
		// --bare would be shorter, but it also turns off the sign-in.
		Args: streamArgs(settings,
			noTools, "--setting-sources=", "--strict-mcp-config", "--disable-slash-commands",
			"--safe-mode", // without it, the auto-memory file still reaches the model
			"--no-session-persistence",
			"--allowedTools=mcp__"+functionServer,
			"--thinking-display=summarized", // else reasoning comes without its text
		),
		TempVariable: "CLAUDE_CODE_TMPDIR", // a process that is ended early leaves files there
		Switches: map[string]string{
			"DISABLE_AUTOUPDATER":     "1",
			"DISABLE_TELEMETRY":       "1",
			"DISABLE_ERROR_REPORTING": "1",
			essentialTrafficOnly:      "1",
			// The model that was asked for, and no other.
			"CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK":   "1",
			"CLAUDE_CODE_NO_MODEL_FALLBACK":          "1",
			"CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP": "1", // it would swap a retired model for the newest
			// Isolation.
			"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", // a second guard against @path
			"CLAUDE_CODE_HARBOR_KITE":         "0", // no socket by which other sessions can send it messages
			// One call to the model, and no hidden ones.
			"CLAUDE_CODE_MAX_RETRIES":                   "0", // the default retries for three minutes
			"CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1", // it would redo a broken stream with another answer
			"CLAUDE_CODE_DISABLE_REFUSAL_RETRY":         "1",
			"DISABLE_COMPACT":                           "1", // an overflow is for the caller to handle
			// The caller's functions, whole and under their own names.
			"CLAUDE_AGENT_SDK_MCP_NO_PREFIX":         "1",
			"CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH": "1000000",
			"MAX_MCP_OUTPUT_TOKENS":                  "1000000",
			"ENABLE_TOOL_SEARCH":                     "false", // it would hide a long list behind a search tool
			// Without this the API holds long arguments back until they are whole, which looks like a stall.
			"CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING": "1",
		},
	}
}

// searchingLaunch gives an inference process the search tool, and still no other.
func searchingLaunch(launch program.Launch) program.Launch {
	launch.Args = append(slices.Clone(launch.Args), "--allowedTools="+searchTool)
	launch.Args[slices.Index(launch.Args, noTools)] = "--tools=" + searchTool
	return launch
}

func agentLaunch(settings worker.Settings, request worker.AgentRequest) program.Launch {
	args := streamArgs(settings, "--permission-prompt-tool=stdio") // requests for permission come to us
	tools := own(settings).Tools
	switch settings.Permissions {
	case worker.PermissionsReadOnly:
		// A rule, hook or MCP server in the user's settings could let it write.
		args = append(args, "--permission-mode=dontAsk", "--setting-sources=", "--strict-mcp-config")
		tools = slices.DeleteFunc(slices.Clone(tools), func(tool string) bool {
			return tool != "Read" && fileOperations[tool] != ""
		})
	case worker.PermissionsBypass:
		args = append(args, "--permission-mode=bypassPermissions")
	case worker.PermissionsEdit:
		args = append(args, "--permission-mode=acceptEdits")
	}
	// The mode dontAsk would refuse a question too.
	if request.Ask != nil && settings.Permissions != worker.PermissionsReadOnly {
		tools = append(slices.Clone(tools), questionTool)
	}
	args = append(args, "--tools="+strings.Join(tools, ","))
	if request.GivenDir != "" {
		args = append(args, "--add-dir="+request.GivenDir)
	}
	for _, rule := range settings.Allow {
		args = append(args, "--allowedTools="+rule)
	}
	if request.Limits.Turns > 0 {
		args = append(args, "--max-turns="+strconv.Itoa(request.Limits.Turns))
	}
	if request.Session != "" {
		args = append(args, "--resume="+request.Session)
	}
	return program.Launch{Args: args, Dir: request.Dir, Switches: map[string]string{
		"DISABLE_AUTOUPDATER":                   "1",
		"CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS": "1", // a result is not the end while a subagent works in the background
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS":  "1", // a command in the background would be killed when the turn ends
		"CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK":  "1", // another model would go on with the job unannounced
	}}
}

func resumeArgs(settings worker.Settings, session string) []string {
	args := []string{"--resume=" + session}
	if settings.Model != "" {
		args = append(args, "--model="+settings.Model)
	}
	return append(args, settings.Args...)
}

// tuning is what can change between the turns of one process. The zero value is how it starts.
type tuning struct {
	effort    string
	maxTokens int
	extraBody string
}

func tuningOf(request turn.Request, settings worker.Settings) tuning {
	t := tuning{effort: turn.NearestEffort(request.Effort, efforts), maxTokens: request.MaxTokens}
	if own(settings).PassSampling && (request.Temperature != nil || request.TopP != nil) {
		body, _ := json.Marshal(struct {
			Temperature *float64 `json:"temperature,omitempty"`
			TopP        *float64 `json:"top_p,omitempty"`
		}{request.Temperature, request.TopP})
		t.extraBody = string(body)
	}
	return t
}

// request applies the tuning. What the caller left unset goes back to the profile's own value.
// A model that does not think adaptively has a thinking budget, for which a low limit on tokens leaves no room.
func (t tuning) request(profileEnv map[string]string, adaptiveThinking bool) controlRequest {
	const (
		maxTokens  = "CLAUDE_CODE_MAX_OUTPUT_TOKENS"
		extraBody  = "CLAUDE_CODE_EXTRA_BODY"
		noThinking = "CLAUDE_CODE_DISABLE_THINKING"
	)
	flags := tuningFlags{Env: map[string]string{}}
	for _, name := range []string{maxTokens, extraBody, noThinking} {
		flags.Env[name] = profileEnv[name]
	}
	if t.effort != "" {
		flags.EffortLevel = &t.effort
	}
	if t.maxTokens > 0 {
		flags.Env[maxTokens] = strconv.Itoa(t.maxTokens)
	}
	if t.maxTokens > 0 && t.maxTokens <= leastThinkingBudget && !adaptiveThinking {
		flags.Env[noThinking] = "1"
	}
	if t.extraBody != "" {
		flags.Env[extraBody] = t.extraBody
	}
	return controlRequest{Subtype: "apply_flag_settings", Settings: flags}
}

// chooseModel avoids the request set_model, which tries a full id out with a hidden call to the model.
func chooseModel(name string) controlRequest {
	return controlRequest{Subtype: "apply_flag_settings", Settings: modelFlag{Model: name}}
}

// askUsage asks for the account's limits. SkipBehaviors saves the CLI from reading a week of transcripts.
var askUsage = controlRequest{Subtype: "get_usage", SkipBehaviors: true}

// askContext asks for the size of the current model's context. Any more detail would have the provider count tokens.
var askContext = controlRequest{Subtype: "get_context_usage", Detail: "summary"}

// rewindTo takes a user's turn and all after it out of the conversation. Without the newest turn's id the CLI goes back
// only one turn.
func rewindTo(turnID, newestID string) controlRequest {
	return controlRequest{Subtype: "rewind_conversation", Target: turnID, Newest: newestID}
}

// ping is a control request with no effect. Its reply shows that the CLI has caught up.
var ping = controlRequest{Subtype: "get_binary_version"}

// seedFolder holds a long history for the moment that the CLI needs to load it.
const seedFolder = "seeds"

// seededLaunch starts from a transcript. Without --resume-session-at, the CLI makes up a result
// for a call at the end of it, and drops the caller's.
func seededLaunch(launch program.Launch, transcript, lastEntry string) program.Launch {
	launch.Args = slices.Concat(launch.Args, []string{"--resume=" + transcript, "--resume-session-at=" + lastEntry})
	return launch
}
