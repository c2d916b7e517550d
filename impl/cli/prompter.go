package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/switchboard/switchboard/gen/api"
)

// readingTime is how long a request must have been on the screen before a line counts as its answer. A line that comes
// sooner was typed ahead, or was meant for the request before.
const readingTime = 400 * time.Millisecond

// openTerminal returns the keyboard of a person who is watching, or nil. Standard input may be busy with the task.
func (c *call) openTerminal() *os.File {
	if c.asJSON || !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	terminal, _ := os.Open("/dev/tty") // a process without one has nobody to ask
	return terminal
}

func (c *call) hasTerminal() bool {
	terminal := c.openTerminal()
	return terminal != nil && terminal.Close() == nil
}

// prompter puts the requests of some jobs to the person at the terminal, oldest first.
type prompter struct {
	*call
	jobIDs   []string
	terminal io.Reader
	// lines is nil until the first request, so that nothing is taken from the keyboard without need.
	lines chan string

	shown   api.Approval
	shownAt time.Time
}

// startPrompter returns a function to call whenever some jobs' requests may have changed, and one that ends the prompter.
// Both are nil if nobody is there.
func (c *call) startPrompter() (notify func(jobIDs ...string), stop func()) {
	terminal := c.openTerminal()
	if terminal == nil {
		return nil, nil
	}
	ctx, cancel := context.WithCancel(c.ctx)
	changed := make(chan []string)
	var running sync.WaitGroup
	running.Go(func() { (&prompter{call: c, terminal: terminal}).run(ctx, changed) })
	notify = func(jobIDs ...string) {
		select {
		case changed <- jobIDs:
		case <-ctx.Done():
		}
	}
	return notify, func() {
		cancel()
		running.Wait()
		terminal.Close()
	}
}

func (p *prompter) run(ctx context.Context, changed <-chan []string) {
	for {
		select {
		case <-ctx.Done():
			return
		case p.jobIDs = <-changed:
		case line := <-p.lines:
			p.take(ctx, strings.TrimSpace(line))
		}
		if err := p.showOldest(ctx); err != nil && ctx.Err() == nil {
			p.notef("The requests could not be read: %v", err)
		}
	}
}

func (p *prompter) showOldest(ctx context.Context) error {
	var waiting []api.Approval
	for _, id := range slices.Backward(p.jobIDs) {
		ofJob, err := p.waitingApprovals(ctx, id)
		if err != nil {
			return err
		}
		waiting = append(waiting, ofJob...)
	}
	if slices.ContainsFunc(waiting, func(a api.Approval) bool { return a.ID == p.shown.ID }) {
		return nil
	}
	p.shown = api.Approval{}
	if len(waiting) == 0 {
		return nil
	}
	p.shown, p.shownAt = waiting[len(waiting)-1], time.Now()
	p.notef("%s", describeApproval(p.shown))
	p.sayHowToAnswer()
	if p.lines == nil {
		p.lines = make(chan string)
		go p.readLines(ctx)
	}
	return nil
}

func (p *prompter) readLines(ctx context.Context) {
	for lines := bufio.NewScanner(p.terminal); lines.Scan(); {
		select {
		case p.lines <- lines.Text():
		case <-ctx.Done():
			return
		}
	}
}

func (p *prompter) sayHowToAnswer() {
	switch {
	case p.shown.Kind == api.ApprovalKindQuestion:
		p.notef("Type your answer:")
	case p.shown.Kind == api.ApprovalKindStep:
		p.notef("Type y to go on, or n and any reason to end the run:")
	case len(p.shown.Covers) == 0:
		p.notef("Type y to allow it once, or n and any reason to deny it:")
	default:
		p.notef("Type y to allow it once, a to allow its kind for this job, or n and any reason to deny it:")
	}
}

var typedNo = regexp.MustCompile(`(?i)^no?(?:$|[.,:;!\s]+(.*))`)

// take decides the request on the screen, if the line is an answer to it.
func (p *prompter) take(ctx context.Context, line string) {
	id, word := p.shown.ID, strings.ToLower(line)
	var err error
	switch no := typedNo.FindStringSubmatch(line); {
	case id == "":
	case line == "" || time.Since(p.shownAt) < readingTime:
		p.sayHowToAnswer()
	case p.shown.Kind == api.ApprovalKindQuestion:
		_, err = p.ApproveApprovalWithResponse(ctx, id, api.ApproveRequest{Answer: line})
	case word == "y" || word == "yes":
		_, err = p.ApproveApprovalWithResponse(ctx, id, api.ApproveRequest{})
	case word == "a" && len(p.shown.Covers) > 0:
		_, err = p.ApproveApprovalWithResponse(ctx, id, api.ApproveRequest{ForJob: true})
	case no != nil:
		_, err = p.DenyApprovalWithResponse(ctx, id, api.DenyRequest{Reason: no[1]})
	default:
		p.sayHowToAnswer()
	}
	if err != nil && ctx.Err() == nil {
		p.notef("%v", err)
	}
}
