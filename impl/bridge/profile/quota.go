package profile

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// Quota is what a worker last said of one of its account's limits.
type Quota struct {
	worker.Quota
	ReportedAt time.Time
}

type quotas struct {
	mu      sync.Mutex
	byLimit map[string]Quota
}

// NoteQuota keeps a worker's report, in place of the last one on the same limit.
func (p *Profile) NoteQuota(quota worker.Quota) {
	p.quotas.mu.Lock()
	defer p.quotas.mu.Unlock()
	if p.quotas.byLimit == nil {
		p.quotas.byLimit = map[string]Quota{}
	}
	p.quotas.byLimit[quota.Limit] = Quota{Quota: quota, ReportedAt: time.Now()}
}

// Quota is the limit that covers the whole account. It is nil until the worker has reported it.
func (p *Profile) Quota() *Quota {
	p.quotas.mu.Lock()
	defer p.quotas.mu.Unlock()
	if quota, reported := p.quotas.byLimit[""]; reported {
		return &quota
	}
	return nil
}

// ModelQuotas are the limits that cover only some models, in order of name.
func (p *Profile) ModelQuotas() []Quota {
	p.quotas.mu.Lock()
	defer p.quotas.mu.Unlock()
	var found []Quota
	for _, limit := range slices.Sorted(maps.Keys(p.quotas.byLimit)) {
		if limit != "" {
			found = append(found, p.quotas.byLimit[limit])
		}
	}
	return found
}
