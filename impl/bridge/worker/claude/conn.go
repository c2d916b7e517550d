package claude

import (
	"context"
	"strconv"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// conn is the stream-json connection to one process. One goroutine uses it at a time.
type conn struct {
	*process.Process
	program *program.Program
	lines   *process.Queue[*line]
	// asked counts our control requests, and replied the CLI's replies to them.
	asked, replied int
}

func newConn(p *program.Program, started *process.Process) conn {
	return conn{Process: started, program: p, lines: process.NewQueue[*line]()}
}

// listen queues the process's lines until it ends, except those that screen has dealt with.
func (c *conn) listen(screen func(*line) (handled bool)) {
	defer c.lines.Close()
	for data := range c.Lines() {
		if l := parseLine(data); l != nil && !screen(l) {
			c.lines.Push(l)
		}
	}
}

// send cannot fail: the raw JSON in an input has been checked by then.
func (c *conn) send(in input) { _ = c.Send(in) }

func (c *conn) ask(request controlRequest) {
	c.asked++
	c.send(input{Type: "control_request", RequestID: strconv.Itoa(c.asked), Request: &request})
}

func (c *conn) answer(request *line, answer controlAnswer) {
	c.send(input{
		Type:     "control_response",
		Response: &controlResponse{Subtype: "success", RequestID: request.RequestID, Response: answer},
	})
}

func (c *conn) refuse(request *line) {
	c.send(input{
		Type:     "control_response",
		Response: &controlResponse{Subtype: "error", RequestID: request.RequestID, Error: "nobody is here to answer"},
	})
}

func (c *conn) say(m message) { c.send(input{Type: m.Role, Message: m, Composed: m.Role == "user"}) }

// next returns the next line. A patient wait has no stall timeout.
func (c *conn) next(ctx context.Context, patient bool) (*line, error) {
	l, err := program.Next(ctx, c.program, c.Process, c.lines, patient)
	if err != nil || l.Type != "control_response" {
		return l, err
	}
	c.replied++
	if l.Response.Subtype == "error" {
		return nil, c.program.Fail(turn.FailCLICrashed, "it refused a setting: "+l.Response.Error)
	}
	return l, nil
}

// catchUp waits for the replies to all our control requests.
func (c *conn) catchUp(ctx context.Context) error {
	for c.replied < c.asked {
		if _, err := c.next(ctx, false); err != nil {
			return err
		}
	}
	return nil
}
