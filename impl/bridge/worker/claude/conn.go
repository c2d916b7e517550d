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
	// models, usageReport, contextWindow and rewound are from those replies.
	models        modelList
	usageReport   *usageReport
	contextWindow int
	rewound       rewound
}

func newConn(p *program.Program, started *process.Process) conn {
	return conn{Process: started, program: p, lines: process.NewQueue[*line]()}
}

// listen queues the process's lines until it ends, except those that intercept has dealt with.
func (c *conn) listen(intercept func(*line) (handled bool)) {
	defer c.lines.Close()
	for data := range c.Lines() {
		if l := parseLine(data); l != nil && !intercept(l) {
			c.lines.Push(l)
		}
	}
}

// send ignores the error of encoding, since any raw JSON in an input has been checked before.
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

// next returns the next line. An untimed wait is not subject to the stall timeout.
func (c *conn) next(ctx context.Context, untimed bool) (*line, error) {
	l, err := program.Next(ctx, c.program, c.Process, c.lines, untimed)
	if err != nil || l.Type != "control_response" {
		return l, err
	}
	c.replied++
	if l.Response.Subtype == "error" {
		return nil, c.program.Fail(turn.FailCLIError, "it refused a setting: "+l.Response.Error)
	}
	answer := l.Response.Response
	if answer.Models != nil {
		c.models = answer.Models
	}
	if answer.Done {
		c.rewound = answer.rewound
	}
	if answer.Usage != nil {
		c.usageReport = answer.Usage
	}
	if answer.ContextWindow != 0 {
		c.contextWindow = answer.ContextWindow
	}
	return l, nil
}

// awaitReplies waits for the replies to all our control requests.
func (c *conn) awaitReplies(ctx context.Context) error {
	for c.replied < c.asked {
		if _, err := c.next(ctx, false); err != nil {
			return err
		}
	}
	return nil
}
