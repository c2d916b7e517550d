package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"

	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// This file holds every setting and name of Codex's that Switchboard relies on.
// Many are undocumented. All were tested with versions 0.169.0 and 0.177.3.

var product = program.Product{
	Title:   "Codex",
	Command: "codex",
	// Codex ignores a setting that it does not know, so an untested older one could leave a tool on.
	Oldest:       "0.169.0",
	Install:      "npm install -g @openai/codex",
	SignIn:       "codex login",
	KeyVariable:  "a CODEX_HOME that is signed in with an API key",
	Inherited:    regexp.MustCompile(`^CODEX_CA_CERTIFICATE$`),
	HomeVariable: "CODEX_HOME",
}

// maxPrompt is the most characters that turn/start takes as input.
const maxPrompt = 1 << 20

// homeDir is the folder of the user's settings and sign-in, for a process with this environment.
func homeDir(env map[string]string) string {
	return filepath.Clean(cmp.Or(env["CODEX_HOME"], filepath.Join(env["HOME"], ".codex")))
}

// The files in that folder.
const (
	configFile     = "config.toml"
	signInFile     = "auth.json"
	sessionsFolder = "sessions"
	// rulesFolder has the commands that the user has approved for good. They run outside any sandbox.
	rulesFolder = "rules"
)

var keyringSetting = regexp.MustCompile(`(?m)^\s*cli_auth_credentials_store\s*=\s*["'](keyring|auto)`)

// instructionFiles are added to every prompt, and no setting turns that off.
var instructionFiles = []string{"AGENTS.md", "AGENTS.override.md"}

// isolation turns off, one by one, Codex's tools and what it adds to a prompt. There is no single switch.
var isolation = []string{
	"features.apps=false", "features.browser_use=false", "features.code_mode=false", "features.code_mode_only=false",
	"features.computer_use=false", "features.goals=false", "features.hooks=false", "features.image_generation=false",
	"features.memories=false", "features.multi_agent=false", "features.multi_agent_v2=false", "features.plugins=false",
	"features.shell_snapshot=false", "features.shell_tool=false", "features.skill_search=false", "features.sleep_tool=false",
	"features.tool_suggest=false", "features.unified_exec=false", "features.view_image=false",
	"agents.enabled=false", "skills.bundled.enabled=false", "skills.include_instructions=false",
	"tools.experimental_request_user_input.enabled=false", "tools.update_plan.enabled=false",
	"include_apps_instructions=false", "include_collaboration_mode_instructions=false",
	"include_environment_context=false", "include_permissions_instructions=false",
	`web_search="disabled"`, "project_doc_max_bytes=0", "notify=[]",

	"features.incremental_tools=false",            // with no tools, it sends the system prompt twice
	"features.unbounded_connection_retries=false", // it would wait for the network for ever
	"tool_output_token_limit=10000000",            // the default cuts a caller's result at 48 KB
	"thread_unload_delay_secs=0",                  // else finished threads stay in memory
}

// directTools is set in each model of the catalogue. Without it a model keeps apply_patch, or gets
// a tool that runs JavaScript and reaches the caller's functions only from there.
var directTools = map[string]json.RawMessage{
	"tool_mode":                    json.RawMessage(`"direct"`),
	"apply_patch_tool_type":        json.RawMessage(`null`),
	"multi_agent_version":          json.RawMessage(`null`),
	"experimental_supported_tools": json.RawMessage(`[]`),
	"supports_search_tool":         json.RawMessage(`false`),
}

var (
	// reservedNames are dropped from a caller's functions even when Codex's own tools are off.
	reservedNames = []string{"exec_command", "shell_command"}
	// lostKeywords are taken out of a function's schema.
	lostKeywords = regexp.MustCompile(
		`"(pattern|format|default|multipleOf|uniqueItems|(min|max)(Length|imum|Properties)|maxItems|exclusiveM..imum)"\s*:`)
)

// searchNamespace holds the function by which most models search the web. Codex has the provider run it.
const searchNamespace = "web"

// longestIntactSchema is, in bytes, safely below the size at which a schema loses its descriptions.
const longestIntactSchema = 4000

func inferenceLaunch(p *program.Program, catalogPath string) (program.Launch, error) {
	quoted, _ := json.Marshal(catalogPath) // a JSON string is a TOML one
	return hiding(p, launch(append([]string{"model_catalog_json=" + string(quoted)}, isolation...)), instructionFiles)
}

// unsandboxed turns off what Codex runs outside its sandbox, except MCP servers: see conn.withoutMCP.
var unsandboxed = []string{"features.apps=false", "features.hooks=false", "features.plugins=false", "notify=[]"}

func agentLaunch(p *program.Program, request worker.AgentRequest, permissions worker.Permissions) (program.Launch, error) {
	var settings []string
	if request.Ask != nil {
		settings = append(settings, "features.default_mode_request_user_input=true") // else it asks only while planning
	}
	if permissions != worker.PermissionsReadOnly {
		l := launch(settings)
		l.Dir = request.Dir
		return l, nil
	}
	l := launch(append(settings, unsandboxed...))
	l.Dir = request.Dir
	return hiding(p, l, []string{rulesFolder})
}

func resumeArgs(settings worker.Settings, session string) []string {
	return append([]string{"resume", session}, settings.Args...)
}

func launch(settings []string) program.Launch {
	args := []string{"app-server"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return program.Launch{Args: args}
}

// withoutMCP returns thread settings that turn off the MCP servers of the user, and of the project in dir if there is one.
// That can be done only by name.
func (c *conn) withoutMCP(ctx context.Context, dir string) (threadConfig, error) {
	read, err := c.call(ctx, "config/read", configParams{Dir: dir})
	for name := range read.Config.MCPServers {
		read.Config.MCPServers[name] = mcpServer{Enabled: false}
	}
	return threadConfig{MCPServers: read.Config.MCPServers}, err
}

// inferenceThread has no environment, which takes away the rest of Codex's access to files and the shell.
func inferenceThread(model, instructions string) threadParams {
	return threadParams{
		Model: model, Ephemeral: true, BaseInstructions: &instructions, DeveloperInstructions: new(""),
		Environments: []struct{}{}, ApprovalPolicy: "never", Sandbox: "read-only",
		RawEvents: true, // nothing else marks the end of a batch of calls, or gives their arguments as written
	}
}

// agentThread sends every request for approval to us, to be decided by the allow list or a person.
func agentThread(permissions worker.Permissions) threadParams {
	params := threadParams{ApprovalPolicy: "on-request", Reviewer: "user", Sandbox: "workspace-write"}
	switch permissions {
	case worker.PermissionsReadOnly:
		params.Sandbox = "read-only"
	case worker.PermissionsBypass:
		params.ApprovalPolicy, params.Sandbox = "never", "danger-full-access"
	case worker.PermissionsEdit:
	}
	return params
}
