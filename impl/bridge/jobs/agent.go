package jobs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// waitingTurns is the default limit on model calls for an agent job that a caller waits for.
const waitingTurns = 100

func (a *attempt) runAgent(ctx context.Context) (turn.Answer, error) {
	job, settings := a.job, a.profile.Config
	conversation, err := a.engine.Messages(ctx, job)
	if err != nil {
		return turn.Answer{}, err
	}
	task := worker.AgentRequest{
		Prompt:   promptFor(job, conversation[job.ID]),
		Model:    a.profile.NativeIn(job.Model),
		Session:  job.SessionID,
		ReadOnly: job.ReadOnly,
		Limits: worker.Limits{
			Turns: settings.MaxTurns, OutputBytes: settings.MaxOutputBytes, Subagents: settings.MaxSubagents,
		},
		Emit:   a.emitter(),
		Report: a.report,
	}
	if task.Limits.Turns == 0 && !job.Background {
		task.Limits.Turns = waitingTurns
	}
	if task.Dir, err = a.enterFolder(); err != nil {
		return turn.Answer{}, err
	}
	agent, err := a.profile.Agent()
	if err != nil {
		return turn.Answer{}, err
	}
	run := agent.RunAgent
	if job.Branch != "" {
		run = a.runInWorktree
	}
	outcome, err := run(ctx, task)
	return turn.Answer{Text: outcome.Text, Finish: turn.FinishStop, Usage: outcome.Usage}, err
}

// enterFolder checks again what was checked at submission: the configuration, or a link, may have changed since.
func (a *attempt) enterFolder() (string, error) {
	if err := mayRunAgents(a.job.Principal, a.profile); err != nil {
		return "", err
	}
	if inScratch(a.job) {
		return a.job.Folder, os.MkdirAll(a.job.Folder, 0o700)
	}
	return workspace.Resolve(a.profile.Config.Workspace, a.job.Folder)
}

// runInWorktree commits after a success. After anything else the checkout stays, to be resumed or looked into.
func (a *attempt) runInWorktree(ctx context.Context, task worker.AgentRequest) (turn.Answer, error) {
	tree, err := workspace.OpenWorktree(task.Dir, a.job.Branch)
	if err != nil {
		return turn.Answer{}, problem.New(http.StatusConflict, codeWorktree,
			"The job's worktree could not be made. %s", err)
	}
	task.Dir = tree.Dir
	agent, err := a.profile.Agent()
	if err != nil {
		return turn.Answer{}, err
	}
	outcome, err := agent.RunAgent(ctx, task)
	if err != nil {
		return outcome, err
	}
	subject, _, _ := strings.Cut(strings.TrimSpace(a.job.Prompt), "\n")
	if err := tree.Finish(fmt.Sprintf("%.72s\n\nSwitchboard job %s", strings.ReplaceAll(subject, "\x00", ""),
		a.job.ID)); err != nil {
		return outcome, problem.New(http.StatusConflict, codeWorktree,
			"The agent finished, but its work could not be committed, and is still in %s. %s", tree.Dir, err)
	}
	return outcome, nil
}

// promptFor is the newest message, with whatever the native session does not know.
func promptFor(job *models.Job, messages []models.JobMessage) string {
	messages = slices.DeleteFunc(messages, func(m models.JobMessage) bool { return m.Pending })
	earlier, newest := messages[:len(messages)-1], messages[len(messages)-1].Text
	switch {
	case job.SessionID != "" && job.Continues:
		// The request is repeated because the session may have been stopped before it had kept it.
		return "You were stopped while working on the request below. " +
			"Carry on from where you were, and do not redo what is done.\n\n" + newest
	case job.SessionID != "" || len(earlier) == 0:
		return newest
	}
	var prompt strings.Builder
	prompt.WriteString("This is our conversation so far:\n\n")
	for _, message := range earlier {
		fmt.Fprintf(&prompt, "<%s>\n%s\n</%[1]s>\n\n", message.Role, message.Text)
	}
	return prompt.String() + "Now: " + newest
}

// report stores an activity. An agent whose doings cannot be audited is stopped.
func (a *attempt) report(activity worker.Activity) {
	if quota, ok := activity.(worker.Quota); ok {
		if a.noteQuota(quota); a.overage != nil {
			a.stop(a.overage)
		}
		return
	}
	err := a.write(func(tx *models.Tx, job *models.Job) error { return a.record(tx, job, activity) })
	if err != nil {
		a.stop(errors.Join(errors.New("an agent's activity could not be stored"), err))
	}
}
