package acp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

const (
	// silenceFactor times the stall timeout is how long an agent may say nothing while no tool runs. A model can think
	// that long, but OpenCode would wait out a spent quota in the same silence.
	silenceFactor = 5
	// maxUnattendedPrompts bounds how often an agent that nobody answers is told to go on after a denial.
	maxUnattendedPrompts = 20
	// cancelGrace is how long an agent is given to stop and to save its session.
	cancelGrace = 3 * time.Second
)

// session follows one turn of an agent. Only the goroutine of RunAgent touches it.
type session struct {
	*conn
	id       acp.SessionId
	request  worker.AgentRequest
	settings worker.Settings
	allow    worker.AllowList
	tracker  *worker.Tracker

	// prompting is true from sending a prompt until its answer. What comes at other times is a replay.
	prompting bool
	// reported says that the session has been reported, and counted that the current model call has been counted.
	reported, counted bool
	message           strings.Builder
	messageID         acp.MessageId
	tools             map[acp.ToolCallId]*toolUse
	approvals
}

// RunAgent implements worker.Agent.
func (w *Worker) RunAgent(ctx context.Context, request worker.AgentRequest) (turn.Answer, error) {
	settings := w.settings.For(request)
	c, id, err := w.start(ctx, request)
	if err != nil {
		return turn.Answer{}, err
	}
	defer c.close()
	s := &session{
		conn: c, id: id, request: request, settings: settings, allow: worker.NewAllowList(settings.Allow),
		tracker: worker.NewTracker(request), tools: map[acp.ToolCallId]*toolUse{},
	}
	s.asker = worker.NewAsker(ctx, request)
	defer s.asker.Close()
	prompt, err := c.firstPrompt(request)
	for prompts := 1; err == nil && prompt != nil; prompts++ {
		err = s.prompt(ctx, prompt)
		prompt = s.afterDenials()
		if prompt != nil && prompts == maxUnattendedPrompts && !s.asker.Attended() {
			err = &turn.Failure{Code: turn.FailTurnLimit, Message: fmt.Sprintf(
				"The agent stopped at a denial %d times. Allow what it needs, or let it ask.", prompts)}
		}
	}
	_ = s.endMessage() // what it said just before a failure is what its successor most needs
	return s.tracker.Answer(), err
}

// prompt sends one prompt, and follows the agent until it has answered.
func (s *session) prompt(ctx context.Context, blocks []acp.ContentBlock) (err error) {
	over := false
	s.events.Push(func(s *session) error {
		s.prompting, s.counted = true, false
		return nil
	})
	go func() { // it ends with the process, at the latest
		response, err := acp.SendRequest[acp.PromptResponse](s.rpc, context.WithoutCancel(ctx), acp.AgentMethodSessionPrompt,
			acp.PromptRequest{SessionId: s.id, Prompt: blocks})
		s.events.Push(func(s *session) error {
			over, s.prompting = true, false
			if err != nil {
				return s.failure(err)
			}
			return s.ended(response)
		})
	}()
	for err == nil && !over {
		err = s.next(ctx)
	}
	if !over && !s.busy() {
		// Gemini CLI 0.72 takes the whole turn out of its session when a model call is cancelled. It has saved each step
		// as it went, so it loses less by being killed.
		s.process.End()
	} else if !over {
		s.cancel()
		grace, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelGrace)
		defer stop()
		for !over && grace.Err() == nil {
			_ = s.next(grace) // the first failure is the one that counts
		}
	}
	return err
}

func (s *session) next(ctx context.Context) error {
	var stalled <-chan time.Time
	if !s.busy() {
		stalled = time.After(silenceFactor * s.patience)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case <-s.events.Ready():
		event, _ := s.events.Take() // the queue is closed only after the last prompt
		return event(s)
	case <-stalled:
		return s.program.Fail(turn.FailCLIHung, fmt.Sprint("it said nothing for ", silenceFactor*s.patience))
	case <-ctx.Done():
		return ctx.Err()
	}
}

// cancel asks the agent to end its turn. The protocol then has every open request answered as cancelled.
func (s *session) cancel() {
	s.cancelling = true
	// A failure shows in the answer to the prompt.
	_ = s.rpc.SendNotification(context.Background(), acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: s.id})
	s.withdrawAll()
}

func (s *session) ended(response acp.PromptResponse) error {
	if u := response.Usage; u != nil {
		// Agents differ on whether the input includes what was cached, but they agree on the total.
		output := u.OutputTokens + *cmp.Or(u.ThoughtTokens, new(int64))
		s.tracker.Spend(turn.Usage{
			Input: int(max(u.TotalTokens-output, u.InputTokens, 0)), Output: int(max(output, 0)),
			Cached: int(max(*cmp.Or(u.CachedReadTokens, new(int64)), 0)),
		})
	}
	s.reportSession()
	if err := s.endMessage(); err != nil {
		return err
	}
	switch {
	case response.StopReason == acp.StopReasonEndTurn, s.cancelling:
		return nil
	case response.StopReason == acp.StopReasonMaxTurnRequests:
		return &turn.Failure{Code: turn.FailTurnLimit, Message: "The agent stopped at its own limit of turns. Let it continue."}
	case response.StopReason == acp.StopReasonMaxTokens:
		return &turn.Failure{Code: turn.FailOutputLimit, Message: "The agent stopped at its own limit of tokens. Let it continue."}
	case response.StopReason == acp.StopReasonRefusal:
		return s.program.Fail(turn.FailRejected, "the model refused")
	default:
		return s.program.Fail(turn.FailCLIError, "its turn ended as "+string(response.StopReason))
	}
}

// reportSession waits for a sign that the agent has taken the prompt, since an empty session may not be kept.
func (s *session) reportSession() {
	if !s.reported && s.canResume() {
		s.reported = true
		s.tracker.Report(worker.SessionStarted{ID: string(s.id)})
	}
}

func (s *session) update(notice acp.SessionNotification) error {
	if !s.prompting || notice.SessionId != s.id {
		return nil
	}
	switch u := notice.Update; {
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		return s.write(u.AgentMessageChunk)
	case u.ToolCall != nil:
		return s.updateTool(startOf(u.ToolCall))
	case u.ToolCallUpdate != nil:
		t := u.ToolCallUpdate
		return s.updateTool(acp.ToolCallUpdate{
			ToolCallId: t.ToolCallId, Title: t.Title, Kind: t.Kind, Status: t.Status, Content: t.Content,
			Locations: t.Locations, RawInput: t.RawInput, RawOutput: t.RawOutput,
		})
	default:
		return nil
	}
}

// begin notes the first thing that comes of a model call, since the protocol does not say when one is made.
func (s *session) begin() error {
	s.reportSession()
	s.modelAnswered()
	if s.counted {
		return nil
	}
	s.counted = true
	return s.tracker.Turn()
}

func (s *session) write(chunk *acp.SessionUpdateAgentMessageChunk) error {
	if id := *cmp.Or(chunk.MessageId, &s.messageID); id != s.messageID {
		if err := s.endMessage(); err != nil {
			return err
		}
		s.messageID = id
	}
	if err := s.begin(); err != nil {
		return err
	}
	s.message.WriteString(chunk.Content.Text.Text)
	return s.tracker.Write(chunk.Content.Text.Text)
}

func (s *session) endMessage() error {
	defer s.message.Reset()
	return s.tracker.Say(s.message.String())
}
