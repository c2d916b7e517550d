package scripted

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/uuid"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// agent is one turn of a scripted agent. Its session is a file of the turns so far, in the profile's HOME.
type agent struct {
	Worker
	asked   worker.AgentRequest
	tracker *worker.Tracker
	request fakemodel.Request
}

// RunAgent asks the model and runs the tools that it calls, until it calls none.
func (w Worker) RunAgent(ctx context.Context, request worker.AgentRequest) (turn.Answer, error) {
	w.settings = w.settings.For(request)
	a := agent{
		Worker: w, asked: request, tracker: worker.NewTracker(request), request: fakemodel.Request{Model: w.settings.Model},
	}
	err := a.run(ctx)
	return a.tracker.Answer(), err
}

func (a *agent) run(ctx context.Context) error {
	if a.url() == "" {
		return errNoModel
	}
	session := cmp.Or(a.asked.Session, uuid.NewString())
	file := filepath.Join(a.settings.Env["HOME"], session+".json")
	if a.asked.Session != "" {
		saved, err := os.ReadFile(file)
		if err != nil || json.Unmarshal(saved, &a.request.Turns) != nil {
			return &turn.Failure{Code: turn.FailSessionNotFound, Message: "The session is gone."}
		}
	}
	user := a.request.Turn("user")
	user.Texts = append(user.Texts, a.asked.Prompt)
	for _, image := range a.asked.Images {
		user.Images = append(user.Images, "data:"+image.MediaType+";base64,"+image.Data)
	}
	if err := a.save(file); err != nil {
		return err
	}
	a.tracker.Report(worker.SessionStarted{ID: session})

	for {
		calls, err := a.think(ctx)
		if err != nil {
			return err
		}
		for _, call := range calls {
			result := fakemodel.Result{CallID: call.ID, Text: a.use(ctx, call)}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			user := a.request.Turn("user")
			user.Results = append(user.Results, result)
		}
		if err := a.save(file); err != nil || len(calls) == 0 {
			return err
		}
	}
}

func (a *agent) save(file string) error {
	text, err := json.Marshal(a.request.Turns)
	if err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}

// think makes one model call, and returns the tools that it asks for.
func (a *agent) think(ctx context.Context) ([]fakemodel.Call, error) {
	if err := a.tracker.Turn(); err != nil {
		return nil, err
	}
	reply, err := a.ask(ctx, a.request, func(event turn.Event) error {
		if event.Kind != turn.EventText {
			return nil
		}
		return a.tracker.Write(event.Text)
	}, func(quota worker.Quota) { a.tracker.Report(quota) })
	if err != nil {
		return nil, err
	}
	a.tracker.Spend(usageOf(reply))
	text := strings.Join(reply.Text, "")
	assistant := a.request.Turn("assistant")
	assistant.Texts = append(assistant.Texts, text)
	assistant.Calls = append(assistant.Calls, reply.Calls...)
	return reply.Calls, a.tracker.Say(text)
}

// toolInput has the arguments of the tools Bash, Write and Ask.
type toolInput struct {
	Command  string `json:"command"`
	Question string `json:"question"`
	Escalate bool   `json:"escalate"`
	Path     string `json:"file_path"`
	Content  string `json:"content"`
}

// use runs a tool and returns its output. It denies any other tool, and every tool of a read-only job. A command that
// asks to leave the sandbox needs approval.
func (a *agent) use(ctx context.Context, call fakemodel.Call) string {
	arguments := json.RawMessage(call.Arguments)
	var input toolInput
	_ = json.Unmarshal(arguments, &input)
	requested := worker.ToolRequested{ID: call.ID, Name: call.Name, Input: arguments}
	if call.Name == "Write" {
		requested.File = &worker.FileUse{Path: input.Path, Operation: "write"}
	}
	a.tracker.Report(requested)

	var output []byte
	var err error
	switch permissions := a.settings.Permissions; {
	case input.Question != "" && a.asked.Ask != nil:
		output = []byte(a.asked.Ask(ctx, worker.Request{Tool: call.Name, Input: arguments, Question: input.Question}).Text)
	case call.Name != "Bash" && call.Name != "Write", permissions == worker.PermissionsReadOnly:
		output, err = a.deny(call, "denied")
	case input.Escalate && permissions != worker.PermissionsBypass:
		output, err = a.shellIfAllowed(ctx, call, input.Command)
	case call.Name == "Write":
		err = os.WriteFile(input.Path, []byte(input.Content), 0o600)
	default:
		output, err = a.shell(ctx, input.Command)
	}
	if ctx.Err() == nil {
		quoted, _ := json.Marshal(string(output))
		a.tracker.Report(worker.ToolFinished{ID: call.ID, Failed: err != nil, Output: quoted})
	}
	return string(output)
}

func (a *agent) deny(call fakemodel.Call, told string) ([]byte, error) {
	a.tracker.Deny(worker.Denial{ToolID: call.ID, Tool: call.Name, Input: json.RawMessage(call.Arguments)})
	return []byte(told), os.ErrPermission
}

// shellIfAllowed knows only the allow rules that give a whole command.
func (a *agent) shellIfAllowed(ctx context.Context, call fakemodel.Call, script string) ([]byte, error) {
	decision := worker.Decision{Allowed: slices.Contains(a.settings.Allow, "Bash("+script+")"), Text: "denied"}
	if !decision.Allowed && a.asked.Ask != nil {
		commands, _ := worker.SimpleCommands(script)
		decision = a.asked.Ask(ctx, worker.Request{
			ToolID: call.ID, Tool: call.Name, Input: json.RawMessage(call.Arguments), Covers: worker.CommandKinds(commands),
		})
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !decision.Allowed:
		return a.deny(call, decision.Text)
	}
	return a.shell(ctx, script)
}

func (a *agent) shell(ctx context.Context, script string) ([]byte, error) {
	command := exec.CommandContext(ctx, "/bin/sh", "-c", script)
	command.Dir, command.Env = a.asked.Dir, fakemodel.CLI{Env: a.settings.Env}.Environ()
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	return command.CombinedOutput()
}
