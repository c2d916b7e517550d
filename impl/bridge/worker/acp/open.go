package acp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/coder/acp-go-sdk"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// start runs the agent, and opens the request's session in it. The caller closes the connection.
func (w *Worker) start(ctx context.Context, request worker.AgentRequest) (*conn, acp.SessionId, error) {
	if !w.started.Load() {
		select {
		case w.first <- struct{}{}:
			defer func() { <-w.first }()
		case <-ctx.Done():
			return nil, "", ctx.Err()
		}
	}
	settings := w.settings.For(request)
	c, err := w.connect(ctx, launch(request.Dir, settings.Permissions))
	if err != nil {
		return nil, "", err
	}
	id, err := c.openSession(ctx, request, settings.Model)
	if err != nil {
		c.close()
		return nil, "", err
	}
	w.started.Store(true)
	return c, id, nil
}

// canResume reports whether the agent can go on in a session after its process has ended.
func (c *conn) canResume() bool {
	return c.agent.AgentCapabilities.LoadSession || c.agent.AgentCapabilities.SessionCapabilities.Resume != nil
}

// openSession starts or resumes the request's session, on a model that may be empty.
func (c *conn) openSession(ctx context.Context, request worker.AgentRequest, model string) (acp.SessionId, error) {
	id := acp.SessionId(request.Session)
	var options []acp.SessionConfigOption
	if id == "" {
		opened, err := call[acp.NewSessionResponse](ctx, c, acp.AgentMethodSessionNew,
			acp.NewSessionRequest{Cwd: request.Dir, McpServers: []acp.McpServer{}})
		if err != nil {
			return "", err
		}
		id, options = opened.SessionId, opened.ConfigOptions
	} else {
		method := acp.AgentMethodSessionLoad
		if c.agent.AgentCapabilities.SessionCapabilities.Resume != nil { // it takes the same, and replays nothing
			method = acp.AgentMethodSessionResume
		}
		loaded, err := call[acp.LoadSessionResponse](ctx, c, method,
			acp.LoadSessionRequest{SessionId: id, Cwd: request.Dir, McpServers: []acp.McpServer{}})
		if program.Is(err, turn.FailCLIError) { // agents agree on no code for a lost session
			return "", c.program.Fail(turn.FailSessionNotFound, "")
		}
		if err != nil {
			return "", err
		}
		options = loaded.ConfigOptions
	}
	if model == "" {
		return id, nil
	}
	err := c.setModel(ctx, id, options, model)
	if program.Is(err, turn.FailCLIError) {
		err = c.program.Fail(turn.FailModelNotFound, model)
	}
	return id, err
}

func (c *conn) setModel(ctx context.Context, id acp.SessionId, options []acp.SessionConfigOption, model string) error {
	if option := modelOption(options); option != "" {
		_, err := call[struct{}](ctx, c, acp.AgentMethodSessionSetConfigOption,
			acp.SetSessionConfigOptionValueId{SessionId: id, ConfigId: option, Value: acp.SessionConfigValueId(model)})
		return err
	}
	// Gemini CLI 0.72 has only this method, which the protocol's options have replaced.
	_, err := call[struct{}](ctx, c, "session/set_model", map[string]string{"sessionId": string(id), "modelId": model})
	return err
}

// modelOption is empty if no option chooses the model. The protocol lets an agent leave categories out, so the id counts too.
func modelOption(options []acp.SessionConfigOption) (id acp.SessionConfigId) {
	for _, option := range options {
		switch s := option.Select; {
		case s == nil:
		case s.Category != nil && *s.Category == acp.SessionConfigOptionCategoryModel:
			return s.Id
		case s.Id == "model":
			id = s.Id
		}
	}
	return id
}

// asPlainText keeps an agent from taking a task such as "/health is broken" for one of its own commands. OpenCode 1.19
// would drop it, and report success. Gemini CLI 0.72 also has commands that begin with a dollar sign.
func asPlainText(prompt string) string {
	if strings.IndexAny(strings.TrimSpace(prompt), "/$") == 0 {
		return "Request: " + prompt
	}
	return prompt
}

// maxQuoted is the size of the largest text file that is put into the prompt.
const maxQuoted = 100 << 10

// firstPrompt has the request's text, its pictures, and its short text files, since an agent may refuse to read outside
// its folder. Links to the files would not do: Gemini CLI 0.72 drops the pictures of a prompt that has one.
func (c *conn) firstPrompt(request worker.AgentRequest) ([]acp.ContentBlock, error) {
	if len(request.Images) > 0 && !c.agent.AgentCapabilities.PromptCapabilities.Image {
		return nil, c.program.Fail(turn.FailRejected, "the agent takes no pictures")
	}
	blocks := []acp.ContentBlock{acp.TextBlock(asPlainText(request.Prompt))}
	for _, image := range request.Images {
		blocks = append(blocks, acp.ImageBlock(image.Data, image.MediaType))
	}
	if request.GivenDir == "" || request.Session != "" {
		return blocks, nil
	}
	files, err := os.ReadDir(request.GivenDir)
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(request.GivenDir, file.Name()))
		if err == nil && len(text) <= maxQuoted && utf8.Valid(text) {
			blocks = append(blocks, acp.TextBlock(fmt.Sprintf("\n\nThe text of the file %q:\n\n%s", file.Name(), text)))
		}
	}
	return blocks, err
}
