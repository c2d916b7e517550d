package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
	"github.com/switchboard/switchboard/impl/platform/version"
)

// conn is a running agent.
type conn struct {
	program *program.Program
	process *process.Process
	rpc     *acp.Connection
	// patience is how long the agent may take over anything but a prompt.
	patience time.Duration
	agent    acp.InitializeResponse
	// events takes what the agent says as fast as it comes. The SDK hangs up on a client that falls behind.
	events *process.Queue[func(*session) error]
}

func (w *Worker) connect(ctx context.Context, launch program.Launch) (*conn, error) {
	started, err := w.program.Start(ctx, launch)
	if err != nil {
		return nil, err
	}
	c := &conn{
		program: w.program, process: started, patience: w.settings.StallTimeout,
		events: process.NewQueue[func(*session) error](),
	}
	pipes := &stdio{process: started}
	c.rpc = acp.NewConnection(c.handle, pipes, pipes)
	c.rpc.SetLogger(slog.New(slog.DiscardHandler)) // it would log lines that it cannot parse, which may hold anything
	c.agent, err = call[acp.InitializeResponse](ctx, c, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber,
		ClientInfo:      &acp.Implementation{Name: "switchboard", Version: version.String()},
	})
	if err == nil && c.agent.ProtocolVersion != acp.ProtocolVersionNumber {
		err = c.program.Fail(turn.FailCLIError,
			fmt.Sprintf("it speaks version %d of ACP, and Switchboard %d", c.agent.ProtocolVersion, acp.ProtocolVersionNumber))
	}
	if err != nil {
		started.End()
		return nil, err
	}
	return c, nil
}

func (c *conn) close() {
	c.process.Finish()
	c.events.Close()
}

// handle takes the agent's own messages. We offer it no files and no terminal, so it uses its own.
func (c *conn) handle(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	switch method {
	case acp.ClientMethodSessionUpdate:
		var notice acp.SessionNotification
		if err := json.Unmarshal(params, &notice); err != nil { // it is of a kind that is newer than the SDK
			return nil, acp.NewInvalidParams(err.Error())
		}
		c.events.Push(func(s *session) error { return s.update(notice) })
		return nil, nil
	case acp.ClientMethodSessionRequestPermission:
		var request acp.RequestPermissionRequest
		if err := json.Unmarshal(params, &request); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		decided := make(chan acp.RequestPermissionOutcome, 1)
		c.events.Push(func(s *session) error { return s.decide(ctx, request, decided) })
		select {
		case outcome := <-decided:
			return acp.RequestPermissionResponse{Outcome: outcome}, nil
		case <-ctx.Done():
			return acp.RequestPermissionResponse{Outcome: cancelled}, nil
		}
	default:
		return nil, acp.NewMethodNotFound(method)
	}
}

// call makes a request that the agent should answer soon.
func call[Result any](ctx context.Context, c *conn, method string, params any) (Result, error) {
	limited, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	result, err := acp.SendRequest[Result](c.rpc, limited, method, params)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return result, ctx.Err()
	case limited.Err() != nil:
		return result, c.program.Fail(turn.FailCLIHung, fmt.Sprintf("it did not answer %s within %s", method, c.patience))
	default:
		return result, c.failure(err)
	}
}

// authRequired is the protocol's one code for a provider's refusal. The rest can be told only by their words.
const authRequired = -32000

var (
	saysSignedOut = regexp.MustCompile(`(?i)unauth(enticated|orized)`)
	saysQuota     = regexp.MustCompile(`(?i)(your|daily|current) (\w+ )?quota|usage limit|RESOURCE_EXHAUSTED`)
)

func (c *conn) failure(err error) *turn.Failure {
	select {
	case <-c.rpc.Done():
		return c.program.Crashed(c.process)
	default:
	}
	refusal, ok := errors.AsType[*acp.RequestError](err)
	if !ok {
		return c.program.Fail(turn.FailCLIError, err.Error())
	}
	return refusedBy(c.program, refusal)
}

func refusedBy(agent *program.Program, refusal *acp.RequestError) *turn.Failure {
	text, status := refusal.Message+" "+string(refusal.Data), 0
	if refusal.Code >= http.StatusBadRequest && refusal.Code < 600 { // Gemini CLI passes its provider's on
		status = refusal.Code
	}
	switch {
	case saysQuota.MatchString(text):
		return agent.Fail(turn.FailQuota, text)
	case refusal.Code == authRequired, saysSignedOut.MatchString(text),
		status == http.StatusForbidden && program.Classify(status, text) == turn.FailCLIError:
		return agent.Fail(turn.FailSignedOut, text)
	default:
		return agent.Refused(status, text)
	}
}

// stdio gives the SDK a process as the pair of streams that it expects.
type stdio struct {
	process *process.Process
	unread  []byte
}

func (s *stdio) Write(line []byte) (int, error) {
	return len(line), s.process.Send(json.RawMessage(line))
}

func (s *stdio) Read(into []byte) (int, error) {
	if len(s.unread) == 0 {
		line, open := <-s.process.Lines()
		if !open {
			return 0, io.EOF
		}
		s.unread = slices.Concat(line, []byte("\n"))
	}
	n := copy(into, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}
