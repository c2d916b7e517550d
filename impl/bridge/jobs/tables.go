package jobs

import (
	"maps"
	"slices"
	"sync"

	"github.com/switchboard/switchboard/models"
)

// attemptTable holds the attempts that this process is running, by job id.
type attemptTable struct {
	mu    sync.Mutex
	byJob map[string]*attempt
}

func (t *attemptTable) add(a *attempt) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byJob == nil {
		t.byJob = map[string]*attempt{}
	}
	t.byJob[a.job.ID] = a
}

// remove leaves a later attempt of the same job, which the commit that ended this one may have begun.
func (t *attemptTable) remove(a *attempt) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byJob[a.job.ID] == a {
		delete(t.byJob, a.job.ID)
	}
}

func (t *attemptTable) get(jobID string) *attempt {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byJob[jobID]
}

func (t *attemptTable) all() []*attempt {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Values(t.byJob))
}

// callTable holds the waiting calls of this process, by job id.
type callTable struct {
	mu    sync.Mutex
	byJob map[string]*call
}

// join adds a waiter to a job's call, which it makes if there is none.
func (t *callTable) join(jobID string, spec *Spec) *call {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byJob == nil {
		t.byJob = map[string]*call{}
	}
	if t.byJob[jobID] == nil {
		t.byJob[jobID] = &call{streaming: spec.Streaming}
		t.byJob[jobID].request.Store(&spec.Request)
	}
	t.byJob[jobID].waiters.Add(1)
	return t.byJob[jobID]
}

// end gives a job's waiters its last state.
func (t *callTable) end(job *models.Job) {
	t.mu.Lock()
	c := t.byJob[job.ID]
	delete(t.byJob, job.ID)
	t.mu.Unlock()
	if c != nil {
		c.end(job)
	}
}

func (t *callTable) get(jobID string) *call {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byJob[jobID]
}

func (t *callTable) jobIDs() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Keys(t.byJob))
}
