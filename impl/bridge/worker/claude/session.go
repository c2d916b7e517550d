package claude

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// session is an isolated process, which serves one conversation.
type session struct {
	conn
	// setup is nil until the process is initialised, which happens once.
	setup  atomic.Pointer[setup]
	tuning tuning
	// held is the call that waits for the caller's result. The CLI sends the rest of a batch one by one.
	held *line
	// invited is true while we want a call to the model.
	invited atomic.Bool
}

func startSession(ctx context.Context, p *program.Program, launch program.Launch) (*session, error) {
	started, err := p.Start(ctx, launch)
	if err != nil {
		return nil, err
	}
	s := &session{conn: newConn(p, started)}
	go s.listen(s.screen)
	return s, nil
}

// screen deals with what cannot wait for a reader, since a spare or parked process has none.
func (s *session) screen(l *line) (handled bool) {
	switch reason := l.Event.Delta.StopReason; {
	case reason != "":
		s.invited.Store(false)
		// At the token limit the CLI goes on by itself, three times. Only a kill is quick enough to stop it.
		if slices.Contains(lengthReasons, reason) {
			s.Kill()
		}
	case l.requesting() && !s.invited.Load():
		s.Kill()
	case l.Type != "control_request" || l.isFunctionCall():
	case l.Request.Subtype == "mcp_message" && s.setup.Load() != nil:
		s.answerMCP(l, handshake(l.Request.MCP, s.setup.Load().Functions))
		return true
	default:
		s.refuse(l)
		return true
	}
	return false
}

// initialise does not wait for the CLI: catchUp does.
func (s *session) initialise(with *setup) {
	s.setup.Store(with)
	request := controlRequest{Subtype: "initialize", SystemPrompt: []string{with.System}}
	if len(with.Functions) > 0 {
		request.MCPServers = []string{functionServer}
	}
	s.ask(request)
	if with.Model != "" {
		s.ask(controlRequest{Subtype: "set_model", Model: with.Model})
	}
}

func (s *session) alive() bool {
	select {
	case <-s.Exited():
		return false
	default:
		return true
	}
}

// recall adds past turns to the history without calling the model.
func (s *session) recall(ctx context.Context, past []message) error {
	for _, m := range past {
		if m.Role == "assistant" {
			s.say(m)
			continue
		}
		s.send(input{Type: "user", Message: m, Composed: true, Query: new(false)})
		// Without this wait the CLI reorders and merges the turns.
		for recorded := false; !recorded; {
			l, err := s.next(ctx, false)
			if err != nil {
				return err
			}
			recorded = l.Type == "result"
		}
	}
	return nil
}
