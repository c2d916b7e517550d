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
	// route is that of the launch which started the process.
	route route
	// needsQuota keeps the process alive after an answer until it has said whether that was paid for.
	needsQuota bool
	// cutShort is true after an answer that met the token limit. Only intercept uses it.
	cutShort bool
	// searching is true while the model's message asks for a web search. Only intercept uses it.
	searching bool
	// setup is nil until the process is initialised, which happens once.
	setup  atomic.Pointer[setup]
	tuning tuning
	// held is the call that waits for the caller's result. The CLI sends the rest of a batch one by one.
	held *line
	// callWanted is true while we want a call to the model.
	callWanted atomic.Bool

	checkpoints []checkpoint
	newestTurn  string
	rewinds     int
}

func startSession(ctx context.Context, p *program.Program, launch routedLaunch) (*session, error) {
	started, err := p.Start(ctx, launch.Launch)
	if err != nil {
		return nil, err
	}
	s := &session{conn: newConn(p, started), route: launch.route, needsQuota: launch.mayBePaid}
	go s.listen(s.intercept)
	return s, nil
}

// intercept handles the lines that need action at once. A spare or parked process has nobody reading its lines.
func (s *session) intercept(l *line) (handled bool) {
	switch reason := l.Event.Delta.StopReason; {
	case s.isSearch(l.Event.Block):
		s.searching = true
	case reason == "tool_use" && s.searching: // the CLI is to search, and to call the model with what it finds
		s.searching = false
	case reason != "":
		s.callWanted.Store(false)
		// At the token limit the CLI goes on by itself, three times. Only a kill is quick enough to stop it.
		s.cutShort = slices.Contains(lengthReasons, reason)
		if s.cutShort && !s.needsQuota {
			s.Kill()
		}
	case s.cutShort && l.Type != "stream_event": // the quota, which comes just before the CLI goes on
		s.Kill()
	case l.requesting() && !s.callWanted.Load(): // it is about to call the model by itself
		s.Kill()
	case l.Type != "control_request" || l.isFunctionCall(): // these are for the reader
	case l.Request.Subtype == "mcp_message" && s.setup.Load() != nil:
		s.answerMCP(l, handshake(l.Request.MCP, s.setup.Load().Functions))
		return true
	default:
		s.refuse(l)
		return true
	}
	return false
}

// isSearch reports whether a block asks for the web search that this session offers.
func (s *session) isSearch(b block) bool {
	return b.Type == "tool_use" && b.Name == searchTool && !s.isBlank() && s.setup.Load().Search
}

// initialise sends the setup. It does not wait for the CLI to reply.
func (s *session) initialise(with *setup) {
	s.setup.Store(with)
	request := controlRequest{Subtype: "initialize", SystemPrompt: []string{with.System}}
	if len(with.Functions) > 0 {
		request.MCPServers = []string{functionServer}
	}
	s.ask(request)
	if with.Model != "" {
		s.ask(chooseModel(with.Model))
	}
}

// replay adds a conversation's past turns to the history without calling the model.
func (s *session) replay(ctx context.Context, c *conversation) error {
	for i, m := range c.markedPast() {
		if m.Role == "assistant" {
			s.say(m)
			continue
		}
		s.tell(m, c.keys[i], false)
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
