package worker

import (
	"context"
	"encoding/json"
	"sync"
)

// Request is a permission that an agent needs, or a question that it has.
type Request struct {
	ToolID string
	Tool   string
	// Input is what the tool would be given.
	Input json.RawMessage
	// Covers names each kind of action that the request is made of, such as Bash(go test:*). A person can allow those for
	// the whole job. It is empty if the request cannot be described so, and then it can be allowed only once.
	Covers []string

	// Question is set for a question, and Options are the answers that the agent suggests.
	Question string
	Options  []string
}

// Decision is the outcome of a Request.
type Decision struct {
	Allowed bool
	// Text is the answer to a question or, after a refusal, what to tell the agent.
	Text string
}

// Asker waits for decisions in the background, so that a worker goes on reading its CLI. One goroutine uses it.
type Asker struct {
	ask       func(context.Context, Request) Decision
	ctx       context.Context
	withdraws map[string]context.CancelFunc
	waiting   sync.WaitGroup
}

// NewAsker returns an Asker that must be closed.
func NewAsker(ctx context.Context, request AgentRequest) *Asker {
	return &Asker{ask: request.Ask, ctx: ctx, withdraws: map[string]context.CancelFunc{}}
}

// Attended reports whether there is anybody to ask.
func (a *Asker) Attended() bool { return a.ask != nil }

// Ask makes the requests one after another. Unless they are withdrawn first, it then calls decided, on another goroutine.
func (a *Asker) Ask(id string, requests []Request, decided func([]Decision)) {
	ctx, withdraw := context.WithCancel(a.ctx)
	a.withdraws[id] = withdraw
	ask := a.ask
	a.waiting.Go(func() {
		var decisions []Decision
		for _, request := range requests {
			decisions = append(decisions, ask(ctx, request))
			if ctx.Err() != nil {
				return
			}
		}
		decided(decisions)
	})
}

// Withdraw takes back what was asked under an id, if that is still waiting.
func (a *Asker) Withdraw(id string) {
	if withdraw := a.withdraws[id]; withdraw != nil {
		withdraw()
		delete(a.withdraws, id)
	}
}

// Close withdraws whatever is waiting. From then on nobody is there.
func (a *Asker) Close() {
	a.ask = nil
	for id := range a.withdraws {
		a.Withdraw(id)
	}
	a.waiting.Wait()
}
