package jobs

import (
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/models"
)

// maxAsking is how many agents may wait for a person without holding a slot. Each keeps a process.
const maxAsking = 16

// agentSlots is how many agents may work at once. One may work for hours, so they always leave a slot for other calls.
func (d *dispatcher) agentSlots() int { return max(1, d.engine.cfg.Concurrency-1) }

// poolOf returns the profile whose own slots a job takes, or nil if it takes one of the server's.
func (d *dispatcher) poolOf(job candidate) *profile.Profile {
	p := d.engine.profiles.Named(job.Routing.Profile)
	if p == nil || p.Slots == 0 || job.Routing.Execution != models.ExecutionInference {
		return nil
	}
	return p
}

// countOwn counts this node's running jobs in one pool: the agents and commands that work, those that wait for a person,
// and the rest.
func (d *dispatcher) countOwn(pool *profile.Profile, running []candidate) (working, asking, calls int) {
	for _, job := range running {
		switch {
		case job.Node != d.engine.node.name || d.poolOf(job) != pool:
		case job.Asking:
			asking++
		case job.Routing.Execution.WorksInFolder():
			working++
		default:
			calls++
		}
	}
	return working, asking, calls
}

// hasFreeSlot does not count the agents beyond their share. There can be some, since one that gets its answer goes on at
// once.
func (d *dispatcher) hasFreeSlot(pool *profile.Profile, running []candidate) bool {
	working, _, calls := d.countOwn(pool, running)
	if pool != nil {
		return calls < pool.Slots
	}
	return min(working, d.agentSlots())+calls < d.engine.cfg.Concurrency
}

func (d *dispatcher) hasAnySlot(running []candidate) bool {
	return d.hasFreeSlot(nil, running) ||
		slices.ContainsFunc(d.engine.profiles, func(p *profile.Profile) bool { return p.Slots > 0 && d.hasFreeSlot(p, running) })
}

func (d *dispatcher) hasSlotFor(job candidate, running []candidate) bool {
	if !d.hasFreeSlot(d.poolOf(job), running) {
		return false
	}
	working, asking, _ := d.countOwn(nil, running)
	return !job.Routing.Execution.WorksInFolder() || working+max(0, asking-maxAsking) < d.agentSlots()
}
