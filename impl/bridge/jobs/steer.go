package jobs

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/models"
)

var errSteered = errors.New("the user has something to say now")

// converse runs an agent's turn. A follow-up that cannot wait stops the CLI, as Escape would, and starts it again in the
// same session and attempt. The CLIs' own ways to add a message wait until a running command has ended.
func (a *attempt) converse(ctx context.Context, agent worker.Agent, request worker.AgentRequest) (turn.Answer, error) {
	var earlier turn.Usage
	for {
		a.session = ""
		answer, steered, err := a.runUntilSteered(ctx, agent, request)
		answer.Usage = answer.Usage.Add(earlier)
		if !steered {
			return answer, err
		}
		said, err := a.takeSteering()
		if err != nil {
			return answer, err
		}
		earlier = answer.Usage
		a.writing.clear()
		if a.session == "" { // the CLI has not kept the prompt, so it is given again
			request.Prompt += "\n\n" + said
		} else {
			request.Session, request.Images = a.session, nil
			request.Prompt = "I have stopped you to say this. Take it into account, and carry on.\n\n" + said
		}
	}
}

func (a *attempt) runUntilSteered(
	ctx context.Context, agent worker.Agent, request worker.AgentRequest,
) (answer turn.Answer, steered bool, err error) {
	running, interrupt := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer interrupt(nil)
	watcher.Go(func() {
		if a.awaitRow(running, "job_messages WHERE job_id = ? AND pending AND steers", a.job.ID) {
			interrupt(errSteered)
		}
	})
	answer, err = agent.RunAgent(running, request)
	return answer, err != nil && ctx.Err() == nil && errors.Is(context.Cause(running), errSteered), err
}

// takeSteering moves the follow-ups that cannot wait into the conversation, and returns what they say.
func (a *attempt) takeSteering() (said string, err error) {
	err = a.write(func(tx *models.Tx, job *models.Job) error {
		var waiting []models.JobMessage
		if err := tx.Order("position").Find(&waiting, "job_id = ? AND pending AND steers", job.ID).Error; err != nil {
			return err
		}
		for _, message := range waiting {
			if err := moveToEnd(tx, message); err != nil {
				return err
			}
		}
		said = joinTexts(waiting)
		return nil
	})
	return said, err
}

func joinTexts(messages []models.JobMessage) string {
	texts := make([]string, len(messages))
	for i, message := range messages {
		texts[i] = message.Text
	}
	return strings.Join(texts, "\n\n")
}
