package jobs

import (
	"strings"
	"sync"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// draftText is the message that an agent is in the middle of. It is kept only in memory, until the message is whole.
type draftText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (d *draftText) add(event turn.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if event.Kind == turn.EventText && d.text.Len() < maxDetailText {
		d.text.WriteString(event.Text)
	}
}

func (d *draftText) clear() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.text.Reset()
}

// Writing returns the start of the message that a job's agent is writing now, if this node runs the job.
func (e *Engine) Writing(jobID string) string {
	a := e.attempts.get(jobID)
	if a == nil {
		return ""
	}
	a.writing.mu.Lock()
	defer a.writing.mu.Unlock()
	return strings.TrimSpace(a.writing.text.String())
}
