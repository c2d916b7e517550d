package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// converseUntilChecked runs an agent's turn and then its step's check, if it has one. A failure goes back to the same
// session, for as long as the step's retries last.
func (a *attempt) converseUntilChecked(ctx context.Context, agent worker.Agent, request worker.AgentRequest) (turn.Answer, error) {
	var earlier turn.Usage
	for {
		answer, err := a.converse(ctx, agent, request)
		answer.Usage = answer.Usage.Add(earlier)
		if err != nil || a.job.Step.Check == "" {
			return answer, err
		}
		output, failure, err := a.check(ctx, request.Dir)
		if err != nil || failure == "" {
			return answer, err
		}
		request.Prompt = fmt.Sprintf("Your work must pass the command below, which %s. Find the cause and fix it. Do not "+
			"weaken or skip the check.\n\n<command>\n%s\n</command>\n\n<output>\n%s\n</output>", failure, a.job.Step.Check, output)
		failures, err := a.noteFailedCheck(answer.Text, request.Prompt)
		if err != nil {
			return answer, err
		}
		if failures > a.job.Step.Retries {
			return answer, problem.New(http.StatusConflict, "check_failed",
				"The check has failed %d time(s), and the agent has no retry left. It %s. %s", failures, failure, lastLines(output))
		}
		if err := a.checkBudget(ctx, answer.Usage); err != nil {
			return answer, err
		}
		earlier, request.Session = answer.Usage, cmp.Or(a.session, request.Session)
	}
}

// check runs the step's check. If that does not pass, failure says how, as in "it failed".
func (a *attempt) check(ctx context.Context, dir string) (output, failure string, err error) {
	limited, cancel := a.engine.clock.WithTimeout(ctx, a.job.Step.CheckTimeout, errTimeout)
	defer cancel()
	output, err = a.shell(limited, "check", a.job.Step.Check, dir)
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return output, "", err
	case limited.Err() != nil:
		return output, fmt.Sprintf("did not end within %s", a.job.Step.CheckTimeout), nil
	case exited:
		return output, fmt.Sprintf("failed (%v)", err), nil
	default:
		return output, "", err
	}
}

// noteFailedCheck adds the exchange to the job's conversation, from which any later attempt goes on.
func (a *attempt) noteFailedCheck(answer, complaint string) (failures int, err error) {
	err = a.write(func(tx *models.Tx, job *models.Job) error {
		job.FailedChecks++
		failures = job.FailedChecks
		for _, message := range []*models.JobMessage{
			newMessage(job, turn.RoleAssistant, answer), newMessage(job, turn.RoleUser, complaint),
		} {
			if err := tx.Create(message).Error; err != nil {
				return err
			}
		}
		return save(tx, job)
	})
	return failures, err
}
