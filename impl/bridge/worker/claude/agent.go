package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// stopGrace is how long the CLI has to stop a turn. It takes about a tenth of a second.
const stopGrace = 5 * time.Second

// agent follows one turn of Claude Code with its own tools.
type agent struct {
	conn
	tracker   *worker.Tracker
	asker     *worker.Asker
	hints     hints
	noteQuota func(worker.Quota)

	sessionID string
	// resumable is true once the session has been reported.
	resumable bool
	// answered is true after a result. over is true once the CLI is idle too, so that no further result can come.
	answered, over bool
	subagents      map[string]bool
}

// RunAgent implements worker.Agent.
func (w *Worker) RunAgent(ctx context.Context, request worker.AgentRequest) (turn.Answer, error) {
	tracker := worker.NewTracker(request)
	isolated, err := w.isolated(inferenceLaunch(w.settings))
	if err != nil {
		return turn.Answer{}, err
	}
	report := func(quota worker.Quota) { tracker.Report(quota) }
	if err := w.checkOverage(ctx, isolated, request.Model, report); err != nil {
		return turn.Answer{}, err
	}
	launch, err := w.launchAgent(request)
	if err != nil {
		return turn.Answer{}, err
	}
	started, err := w.program.Start(ctx, launch)
	if err != nil {
		return turn.Answer{}, err
	}
	defer started.Finish()
	a := &agent{conn: newConn(w.program, started), tracker: tracker, subagents: map[string]bool{}}
	a.asker = worker.NewAsker(ctx, request)
	a.noteQuota = func(quota worker.Quota) {
		w.overage.Note(request.Model, quota)
		report(quota)
	}
	go a.listen(func(*line) bool { return false })

	a.ask(controlRequest{Subtype: "initialize"})
	a.say(promptMessage(request))
	for err == nil && !a.over {
		var l *line
		l, err = a.next(ctx, a.sessionID != "")
		if err == nil {
			err = a.take(l)
		}
	}
	a.asker.Close()
	if err != nil {
		a.stop()
	}
	return a.tracker.Answer(), err
}

func promptMessage(request worker.AgentRequest) message {
	var content []block
	for _, image := range request.Images {
		content = append(content, block{Type: "image", Source: inBase64(image.MediaType, image.Data)})
	}
	return message{Role: "user", Content: append(content, block{Type: "text", Text: request.Prompt})}
}

// stop interrupts the turn, which leaves the session fit to resume. What the agent does meanwhile is still reported.
func (a *agent) stop() {
	if a.sessionID == "" {
		a.Kill()
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	a.ask(controlRequest{Subtype: "interrupt"})
	for !a.answered {
		l, err := a.next(ctx, true)
		if err != nil {
			a.Kill()
			return
		}
		_ = a.take(l) // the first failure is the one that counts
	}
}

func (a *agent) take(l *line) error {
	if l.decided != nil {
		l.decided()
		return nil
	}
	a.hints.note(l, a.noteQuota)
	if !a.resumable && (l.Type == "stream_event" || l.Type == "assistant") { // by now the prompt is in its transcript
		a.resumable = true
		a.tracker.Report(worker.SessionStarted{ID: a.sessionID})
	}
	switch l.Type {
	case "system":
		return a.takeSystem(l)
	case "stream_event":
		if l.ParentID == "" {
			return a.tracker.Write(l.Event.Delta.Text)
		}
	case "assistant", "user":
		return a.takeMessage(l)
	case "control_request":
		a.decide(l)
	case "control_cancel_request":
		a.asker.Withdraw(l.RequestID)
	case "result":
		return a.takeResult(l)
	}
	return nil
}

func (a *agent) takeSystem(l *line) error {
	switch l.Subtype {
	case "init":
		a.sessionID, a.answered = l.SessionID, false
	case "session_state_changed":
		a.over = a.answered && l.State == "idle"
	case "compact_boundary":
		a.tracker.Report(worker.Compacted{})
	case "task_started":
		if l.TaskType == "local_agent" { // a command in the background is a request too
			a.subagents[l.TaskID] = true
			return a.tracker.Subagent(worker.Subagent{ID: l.TaskID, Description: l.Description, Status: "running"})
		}
	case "task_notification":
		status := "failed"
		if l.Status == "completed" {
			status = "succeeded"
		}
		if a.subagents[l.TaskID] {
			return a.tracker.Subagent(worker.Subagent{ID: l.TaskID, Status: status})
		}
	}
	return nil
}

func (a *agent) takeMessage(l *line) (err error) {
	for _, b := range l.Message.Content {
		switch b.Type {
		case "tool_use":
			a.tracker.Report(worker.ToolRequested{
				ID: b.ID, Name: b.Name, ParentID: l.ParentID, Input: b.Input, File: fileUse(b),
			})
		case "tool_result":
			a.tracker.Report(worker.ToolFinished{ID: b.ToolUseID, Failed: b.IsError, Output: b.Content})
		case "text":
			if l.Type == "assistant" && l.ParentID == "" && l.Error == "" {
				err = cmp.Or(err, a.tracker.Say(b.Text))
			}
		}
	}
	return err
}

func fileUse(use block) *worker.FileUse {
	var input struct {
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
	}
	_ = json.Unmarshal(use.Input, &input)
	operation, path := fileOperations[use.Name], cmp.Or(input.File, input.Notebook)
	if operation == "" || path == "" {
		return nil
	}
	return &worker.FileUse{Path: path, Operation: operation}
}

func (a *agent) takeResult(result *line) error {
	a.answered = true
	for _, model := range result.ModelUsage {
		a.tracker.Spend(usage(model).neutral())
	}
	for _, denial := range result.Denials { // those that a rule refused without asking us
		a.tracker.Deny(worker.Denial{ToolID: denial.ToolID, Tool: denial.Tool, Input: denial.Input})
	}
	switch {
	case result.Subtype == "error_max_turns":
		return a.tracker.OutOfTurns()
	case result.IsError:
		return a.hints.failure(a.program, result)
	}
	return nil
}
