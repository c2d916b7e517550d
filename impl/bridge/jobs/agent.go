package jobs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
	"github.com/switchboard/switchboard/models"
)

// waitingTurns is the default limit on model calls for an agent job that a caller waits for.
const waitingTurns = 100

func (a *attempt) runAgent(ctx context.Context) (turn.Answer, error) {
	agent, err := a.profile.Agent()
	if err != nil {
		return turn.Answer{}, err
	}
	if err := a.profile.CheckTerms(a.job.ReadOnly); err != nil { // the configuration may have changed since
		return turn.Answer{}, err
	}
	return a.inFolder(ctx, a.isReadOnly(), func(dir string) (turn.Answer, error) {
		answer, err := a.runInSession(ctx, agent, dir, sessionOn(a.job, a.profile))
		// A CLI that is killed may not have saved its session yet. The turn then goes on in a new one, with a hand-over.
		if a.job.Continues && a.session == "" && program.Is(err, turn.FailSessionNotFound) {
			return a.runInSession(ctx, agent, dir, "")
		}
		return answer, err
	})
}

// runInSession starts a new session if session is empty.
func (a *attempt) runInSession(ctx context.Context, agent worker.Agent, dir, session string) (turn.Answer, error) {
	request, err := a.agentRequest(ctx, dir, session)
	if err != nil {
		return turn.Answer{}, err
	}
	removeFiles, err := a.giveFiles(ctx, &request)
	defer removeFiles()
	if err != nil {
		return turn.Answer{}, err
	}
	return a.converseUntilChecked(ctx, agent, request)
}

func (a *attempt) isReadOnly() bool {
	return a.job.ReadOnly || a.profile.ReadOnly()
}

func (a *attempt) agentRequest(ctx context.Context, dir, session string) (request worker.AgentRequest, err error) {
	job, settings := a.job, a.profile.Config
	request = worker.AgentRequest{
		Model:    job.NativeModel,
		Dir:      dir,
		Session:  session,
		ReadOnly: job.ReadOnly,
		Limits: worker.Limits{
			Turns: settings.MaxTurns, OutputBytes: settings.MaxOutputBytes, Subagents: settings.MaxSubagents,
		},
		Emit:   a.emitAgentText,
		Report: a.reportAgent,
	}
	if request.Limits.Turns == 0 && !job.Background {
		request.Limits.Turns = waitingTurns
	}
	if !a.isReadOnly() {
		request.Allow = job.Allow
	}
	if job.Asks {
		request.Ask = a.ask
	}
	request.Prompt, err = a.prompt(ctx, session)
	return request, err
}

func (a *attempt) prompt(ctx context.Context, session string) (string, error) {
	if _, err := a.takeSteering(); err != nil {
		return "", err
	}
	conversation, err := a.engine.Store.Messages(ctx, a.job)
	if err != nil {
		return "", err
	}
	var note string
	switch {
	case session == "" && a.job.SessionHome != "" && (a.job.Continues || a.job.SessionHome != homeOf(a.profile)):
		note, err = a.handOver(ctx)
	case a.job.Asks && a.job.Continues:
		note, err = a.unansweredNote(ctx)
	}
	return note + promptFor(conversation[a.job.ID], session != "", a.job.Continues), err
}

func (a *attempt) emitAgentText(event turn.Event) {
	a.writing.add(event)
	if emit := a.emitter(); emit != nil {
		emit(event)
	}
}

// promptFor returns the turn's request, with whatever the CLI's session does not know.
func promptFor(messages []models.JobMessage, inSession, continues bool) string {
	messages = slices.DeleteFunc(messages, func(m models.JobMessage) bool { return m.Pending })
	start := len(messages) - 1
	for start > 0 && messages[start].Steers && messages[start-1].Role == string(turn.RoleUser) {
		start--
	}
	earlier, newest := messages[:start], joinTexts(messages[start:])
	switch {
	case inSession && continues:
		// The request is repeated because the session may have been stopped before it had kept it.
		return "You were stopped while working on the request below. " +
			"Carry on from where you were, and do not redo what is done.\n\n" + newest
	case inSession || len(earlier) == 0:
		return newest
	}
	var prompt strings.Builder
	prompt.WriteString("This is our conversation so far:\n\n")
	for _, message := range earlier {
		fmt.Fprintf(&prompt, "<%s>\n%s\n</%[1]s>\n\n", message.Role, message.Text)
	}
	return prompt.String() + "Now: " + newest
}

// report stores an activity. An agent whose work cannot be audited is stopped.
func (a *attempt) report(activity worker.Activity) {
	if quota, ok := activity.(worker.Quota); ok {
		a.noteQuota(quota)
		if quota.Overage && !a.profile.Config.AllowOverage {
			a.stop(a.overage)
		}
		if a.job.Background && quota.Limit == "" && !quota.Exhausted && reachesReserve(a.profile, quota.Used()) {
			a.stop(errReserve)
		}
		return
	}
	err := a.write(func(tx *models.Tx, job *models.Job) error { return a.record(tx, job, activity) })
	if err != nil {
		a.stop(fmt.Errorf("store an agent's activity: %w", err))
	}
	switch activity := activity.(type) {
	case worker.Said:
		a.writing.clear()
	case worker.SessionStarted:
		a.session = activity.ID
	}
}
