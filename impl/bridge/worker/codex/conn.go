package codex

import (
	"context"
	"encoding/json"
	"strconv"
	"sync"

	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

var initializeParams = json.RawMessage(
	`{"clientInfo":{"name":"switchboard","version":"1"},"capabilities":{"experimentalApi":true}}`)

// conn is the connection to one app-server. It sorts what the server says among its threads.
type conn struct {
	*process.Process
	program *program.Program
	// home is the folder of Codex's own settings.
	home string
	// shared is true if it serves the calls of every principal.
	shared bool

	mu      sync.Mutex
	lastID  int
	askers  map[string]*thread // by the id of their request
	threads map[*thread]string // each with its id, once it has one
	ended   bool
}

// connect starts an app-server and initializes it.
func connect(ctx context.Context, p *program.Program, launch program.Launch) (*conn, error) {
	started, err := p.Start(ctx, launch)
	if err != nil {
		return nil, err
	}
	c := &conn{Process: started, program: p, askers: map[string]*thread{}, threads: map[*thread]string{}}
	go c.listen()
	c.BeforeEnd(c.awaitSignIn)
	initialized, err := c.call(ctx, "initialize", initializeParams)
	if err != nil {
		c.Kill()
		return nil, err
	}
	c.home = initialized.Home
	c.send(outgoing{Method: "initialized"})
	return c, nil
}

// awaitSignIn returns once Codex is not renewing its sign-in, since it does not answer this request before.
func (c *conn) awaitSignIn(ctx context.Context) {
	t := c.open(false)
	defer t.forget()
	t.ask("getAuthStatus", struct{}{})
	select {
	case <-t.messages.Ready(): // the reply, or the end of the process
	case <-ctx.Done():
	}
}

// call makes a request that concerns no thread.
func (c *conn) call(ctx context.Context, method string, params any) (result, error) {
	t := c.open(false)
	defer t.forget()
	return t.call(ctx, method, params)
}

// open returns a thread that has yet to be started. An agent's gets all messages, to follow its subagents.
func (c *conn) open(getsAllMessages bool) *thread {
	t := &thread{conn: c, messages: process.NewQueue[*message](), getsAllMessages: getsAllMessages}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.threads[t] = ""
	if c.ended {
		t.messages.Close()
	}
	return t
}

func (c *conn) listen() {
	for line := range c.Lines() {
		if m := parseMessage(line); m != nil && !c.deliver(m) && m.isRequest() {
			c.refuse(m)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = true
	for t := range c.threads {
		t.messages.Close()
	}
}

func (c *conn) deliver(m *message) (delivered bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m.isReply() {
		if t := c.askers[string(m.ID)]; t != nil {
			delete(c.askers, string(m.ID))
			if _, listening := c.threads[t]; listening && m.Result.Thread.ID != "" {
				c.threads[t] = m.Result.Thread.ID
			}
			t.messages.Push(m)
		}
		return true
	}
	for t, id := range c.threads {
		if t.getsAllMessages || id != "" && (id == m.Params.ThreadID || m.Method == rateLimitsUpdated) {
			t.messages.Push(m)
			delivered = true
		}
	}
	return delivered
}

func (c *conn) request(from *thread, method string, params any) {
	c.mu.Lock()
	c.lastID++
	id := strconv.Itoa(c.lastID)
	c.askers[id] = from
	c.mu.Unlock()
	c.send(outgoing{ID: json.RawMessage(id), Method: method, Params: params})
}

// send ignores the error of encoding, since any raw JSON in a message has been checked before.
func (c *conn) send(out outgoing) { _ = c.Send(out) }

func (c *conn) refuse(request *message) {
	c.send(outgoing{ID: request.ID, Error: json.RawMessage(`{"code":-32601,"message":"nobody is here to answer"}`)})
}

func (c *conn) alive() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.ended
}
