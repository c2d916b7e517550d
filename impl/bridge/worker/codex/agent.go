package codex

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// agent follows one turn of Codex with its own tools.
type agent struct {
	*thread
	tracker *worker.Tracker
	asker   *worker.Asker
	dir     string
	allow   worker.AllowList
	limits  limits

	// spawners maps a subagent's thread to the tool use that started it.
	spawners map[string]string
	// changes are those under way, by item. A request for approval does not repeat them.
	changes map[string][]fileChange
	// commands are those that are still running, by item.
	commands map[string]item
	// counted is true once the main agent's current model call has been counted as a turn.
	counted bool
	// resumable is true once the session has been reported.
	resumable bool
}

// RunAgent implements worker.Agent.
func (w *Worker) RunAgent(ctx context.Context, request worker.AgentRequest) (turn.Answer, error) {
	settings := w.settings.For(request)
	if utf8.RuneCountInString(request.Prompt) > maxPrompt {
		return turn.Answer{}, w.program.Fail(turn.FailContextLength,
			fmt.Sprintf("Codex takes a prompt of at most %d characters", maxPrompt))
	}
	launch, err := agentLaunch(w.program, request, settings.Permissions)
	if err != nil {
		return turn.Answer{}, err
	}
	c, err := connect(ctx, w.program, launch)
	if err != nil {
		return turn.Answer{}, err
	}
	defer c.Finish()
	a := &agent{
		thread: c.open(true), tracker: worker.NewTracker(request), dir: request.Dir, allow: worker.NewAllowList(settings.Allow),
		spawners: map[string]string{}, changes: map[string][]fileChange{}, commands: map[string]item{},
	}
	a.asker = worker.NewAsker(ctx, request)
	a.limits = limits{worker: w, report: func(quota worker.Quota) { a.tracker.Report(quota) }}
	err = a.begin(ctx, request, settings)
	for err == nil && !a.over {
		var m *message
		m, err = a.next(ctx, a.turnID != "")
		if err == nil {
			err = a.take(m)
		}
	}
	a.asker.Close()
	if err == nil {
		err = a.awaitCommands(ctx)
	}
	a.stop(func(m *message) { _ = a.take(m) }) // the first failure is the one that counts
	return a.tracker.Answer(), err
}

// longestLeftoverWait is the most that a job waits for the commands that its agent left running.
const longestLeftoverWait = 10 * time.Minute

// awaitCommands lets the commands finish that are still running when the turn ends. One of them may be a server that
// never would, so the wait also ends when they print nothing for the stall timeout. Those left are reported as denied.
func (a *agent) awaitCommands(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, longestLeftoverWait)
	defer cancel()
	for len(a.commands) > 0 {
		m, err := a.next(waiting, false)
		if err != nil {
			break
		}
		if err := a.take(m); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, id := range slices.Sorted(maps.Keys(a.commands)) {
		command := a.commands[id]
		input := toolInput{Command: command.Command, Dir: command.Dir, Reason: "It was still running, and was stopped."}
		a.tracker.Deny(worker.Denial{ToolID: id, Tool: commandTool, Input: encode(input)})
	}
	return nil
}

func (a *agent) begin(ctx context.Context, request worker.AgentRequest, settings worker.Settings) (err error) {
	method, params := "thread/start", agentThread(settings.Permissions)
	params.Model, params.Dir = settings.Model, request.Dir
	if settings.Permissions == worker.PermissionsReadOnly {
		params.Config, err = a.conn.withoutMCP(ctx, request.Dir)
		if err != nil {
			return err
		}
	}
	if request.Session != "" {
		method, params.ThreadID, params.ExcludeTurns = "thread/resume", request.Session, true
	}
	started, err := a.call(ctx, method, params)
	if err != nil {
		if reason := refusal(err); strings.Contains(reason, "no rollout found") || strings.Contains(reason, "not found") {
			return a.conn.program.Fail(turn.FailSessionNotFound, "")
		}
		return err
	}
	a.limits.model = started.Model
	if err := a.limits.checkOverage(ctx, a.conn); err != nil {
		return err
	}
	var input []content
	for _, image := range request.Images {
		input = append(input, content{Type: "image", URL: "data:" + image.MediaType + ";base64," + image.Data})
	}
	a.ask("turn/start", turnParams{ThreadID: a.id, Input: append(input, content{Type: "text", Text: &request.Prompt})})
	return nil
}

func (a *agent) take(m *message) error {
	p := &m.Params
	main := p.ThreadID == a.id
	switch {
	case m.decided != nil:
		m.decided()
	case m.isRequest():
		a.decide(m)
	case m.Method == "serverRequest/resolved":
		a.asker.Withdraw(string(p.RequestID))
	case m.Method == "item/started":
		return a.started(p.ThreadID, &p.Item)
	case m.Method == "item/completed":
		return a.completed(main, &p.Item)
	case m.Method == "item/agentMessage/delta" && main:
		return a.tracker.Write(p.Delta)
	case m.Method == "thread/tokenUsage/updated" && a.turnID != "": // a resumed thread first repeats its old count
		a.tracker.Spend(p.TokenUsage.Last.neutral())
		if main {
			a.counted = false
		}
	case m.Method == rateLimitsUpdated:
		a.limits.note(p.RateLimits)
	case m.Method == "turn/completed" && main && p.Turn.Status != "completed":
		p.Turn.Error.Message = cmp.Or(p.Turn.Error.Message, "the turn was "+p.Turn.Status)
		return p.Turn.Error.failure(a.conn.program, a.limits.latest)
	case a.spawners[p.ThreadID] != "" && subagentStatus[p.Turn.Status] != "":
		return a.tracker.Subagent(worker.Subagent{ID: p.ThreadID, Status: subagentStatus[p.Turn.Status]})
	}
	return nil
}

// subagentStatus is by the status of the subagent's turn.
var subagentStatus = map[string]string{
	"inProgress": "running", "completed": "succeeded", "failed": "failed", "interrupted": "failed",
}

func (a *agent) started(threadID string, it *item) error {
	switch it.Type {
	case "fileChange":
		a.changes[it.ID] = it.Changes
	case "commandExecution":
		a.commands[it.ID] = *it
	}
	for _, use := range toolUses(it) {
		use.ParentID = a.spawners[threadID]
		a.tracker.Report(use)
	}
	// Codex does not say when it calls the model, so a call is counted at the first thing that comes of it.
	if threadID != a.id || a.counted || it.Type == "userMessage" || it.Kind == "completed" {
		return nil
	}
	a.counted = true
	return a.tracker.Turn()
}

func (a *agent) completed(main bool, it *item) error {
	delete(a.changes, it.ID)
	delete(a.commands, it.ID)
	for _, use := range toolUses(it) {
		a.tracker.Report(toolResult(use.ID, it))
	}
	switch {
	case it.Type == "userMessage" && main && !a.resumable: // only now is there a file to resume from
		a.resumable = true
		a.tracker.Report(worker.SessionStarted{ID: a.id})
	case it.Type == "agentMessage" && main:
		return a.tracker.Say(it.Text)
	case it.Type == "contextCompaction":
		a.tracker.Report(worker.Compacted{})
	case it.spawned() != "":
		a.spawners[it.spawned()] = it.ID
		return a.tracker.Subagent(worker.Subagent{
			ID: it.spawned(), Description: cmp.Or(it.AgentPath, it.Prompt), Status: "running",
		})
	}
	return nil
}
