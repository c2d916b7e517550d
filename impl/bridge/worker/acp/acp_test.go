package acp

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

func TestOnlyChangesInsideTheFolderAndListedCommandsAreAllowedUnasked(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(dir, "out")))
	require.NoError(t, os.Symlink("/nowhere/yet", filepath.Join(dir, "dangling")))
	s := &session{request: worker.AgentRequest{Dir: dir}, allow: worker.NewAllowList([]string{"Bash(go test:*)"})}
	on := func(kind acp.ToolKind, paths ...string) (use toolUse) {
		use.kind = kind
		for _, path := range paths {
			use.locations = append(use.locations, acp.ToolCallLocation{Path: path})
		}
		return use
	}
	running := func(input string) toolUse {
		return toolUse{kind: acp.ToolKindExecute, title: "go test", input: json.RawMessage(input)}
	}
	for _, use := range []toolUse{
		on("edit", "new/a.go"), on("delete", dir+"/a.go"), on("move", "a", "b"), running(`{"command": "go test ./..."}`),
	} {
		assert.True(t, s.allowsUnasked(use), "%s", use.described())
	}
	for _, use := range []toolUse{
		on("edit"), on("edit", "/etc/hosts"), on("edit", "~/.bashrc"), on("edit", "out/a"), on("edit", "out/../a"),
		on("edit", "dangling"), on("edit", ".git/hooks/pre-commit"), on("edit", ".mcp.json"), on("delete", dir),
		on("move", "a"), on("move", "a", "/tmp/b"), on("read", ".env"), on("other", "a"),
		running(""), running(`{"command": "go test; rm a"}`), running(`{"command": "go test", "workdir": "/"}`),
	} {
		assert.False(t, s.allowsUnasked(use), "%s", use.described())
	}
}

func TestOnlyAProvidersQuotaHoldsAProfile(t *testing.T) {
	t.Parallel()
	for text, isQuota := range map[string]bool{
		"You have exhausted your daily quota on this model.": true, "You exceeded your current quota": true,
		"EDQUOT: disk quota exceeded": false, "retries exhausted": false,
	} {
		assert.Equal(t, isQuota, saysQuota.MatchString(text), text)
	}
}

func TestTheModelsOptionIsFoundWithOrWithoutItsCategory(t *testing.T) {
	t.Parallel()
	const rest = `"name": "A", "type": "select", "currentValue": "a", "options": []}`
	for listed, want := range map[string]acp.SessionConfigId{
		`{"id": "mode", ` + rest + `, {"id": "model", ` + rest:                     "model",
		`{"id": "model", ` + rest + `, {"id": "llm", "category": "model", ` + rest: "llm",
		`{"id": "mode", ` + rest: "",
		`{"id": "heat", "name": "A", "type": "slider"}, {"id": "model", ` + rest: "model",
	} {
		var opened acp.NewSessionResponse
		require.NoError(t, json.Unmarshal([]byte(`{"sessionId": "s", "configOptions": [`+listed+`]}`), &opened))
		assert.Equal(t, want, modelOption(opened.ConfigOptions), listed)
	}
}

func FuzzAPathThatIsAllowedUnaskedLiesInTheFolder(f *testing.F) {
	dir := f.TempDir()
	require.NoError(f, os.Symlink(f.TempDir(), filepath.Join(dir, "out")))
	s := &session{request: worker.AgentRequest{Dir: dir}}
	for _, path := range []string{"a/b.go", "./out//a", "a/../../b", "~/a", "sub/.git/config", "/etc/hosts"} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if !s.allowsUnasked(toolUse{kind: acp.ToolKindEdit, locations: []acp.ToolCallLocation{{Path: path}}}) {
			return
		}
		path = strings.TrimPrefix(filepath.Clean(path), dir+"/")
		parts := strings.Split(path, "/")
		assert.True(t, filepath.IsLocal(path))
		assert.NotEqual(t, "out", parts[0])
		assert.NotContains(t, parts, ".git")
	})
}

func TestARefusalIsNamedByItsCodeOrItsWords(t *testing.T) {
	t.Parallel()
	const internalError = -32603
	agent := program.New(program.Product{}, worker.Settings{}, nil)
	for _, c := range []struct {
		code    int
		message string
		want    turn.FailureCode
	}{
		{authRequired, "Authentication required", turn.FailSignedOut},
		{internalError, "Internal error: Unauthorized", turn.FailSignedOut},
		{internalError, "invalid x-api-key", turn.FailSignedOut},
		{400, "API key not valid. Please pass a valid API key.", turn.FailSignedOut},
		{400, "The tool's schema is missing api_key.", turn.FailRejected},
		{429, "You have exhausted your daily quota on this model.", turn.FailQuota},
		{403, "The caller does not have permission", turn.FailSignedOut},
		{429, "Slow down.", turn.FailRateLimited},
		{internalError, "Something broke.", turn.FailCLIError},
	} {
		assert.Equal(t, c.want, refusedBy(agent, &acp.RequestError{Code: c.code, Message: c.message}).Code, c.message)
	}
}
