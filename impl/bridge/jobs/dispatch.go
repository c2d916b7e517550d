package jobs

import (
	"cmp"
	"slices"
	"sync/atomic"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/models"
)

// dispatcher chooses which queued job starts next. It runs only inside a transaction, and so never twice at once.
type dispatcher struct {
	engine *Engine
	// full says that the last run left no slot free.
	full atomic.Bool
	// starts counts the jobs started, and lastServed is that count as it stood at each principal's last start.
	starts     uint64
	lastServed map[string]uint64
}

// candidate is what the dispatcher needs to know of a job.
type candidate struct {
	ID          string
	Principal   string
	Profile     string
	NativeModel string
	Execution   models.Execution
	Background  bool
	WritesIn    string
	Node        string
	Asking      bool
}

// queueKey lists the columns that decide whether a job may start. Jobs that agree in all of them start oldest first.
const queueKey = "principal, profile, native_model, execution, background, writes_in, node"

// queueHeads finds the oldest queued job for each value of queueKey. It jumps through the index from one value to the
// next, where GROUP BY would read the whole queue for every job that starts. SQLite makes the jump only for values that
// are not bare text columns, hence each || ”, and only with an id, hence '~', which sorts after every real one.
const queueHeads = `WITH RECURSIVE heads (id) AS (
	SELECT (SELECT id FROM jobs WHERE ` + isQueued + ` ORDER BY ` + queueKey + `, id LIMIT 1)
	UNION ALL
	SELECT (SELECT id FROM jobs WHERE ` + isQueued + `
		AND (` + queueKey + `, id) > (
			head.principal || '', head.profile || '', head.native_model || '', head.execution || '',
			head.background, head.writes_in || '', head.node || '', '~')
		ORDER BY ` + queueKey + `, id LIMIT 1)
	FROM heads CROSS JOIN jobs AS head WHERE head.id = heads.id
) SELECT jobs.id, ` + queueKey + ` FROM heads CROSS JOIN jobs WHERE jobs.id = heads.id AND ` + onWorker

// runAtEnd has a transaction end by starting whatever may start here, and offering the rest to other nodes.
func (d *dispatcher) runAtEnd(tx *models.Tx) {
	tx.Finally(d, func(tx *models.Tx) error {
		if err := d.run(tx); err != nil {
			return err
		}
		if !d.engine.db.Shared() {
			return nil
		}
		var anyLeft bool
		err := tx.Raw("SELECT EXISTS (SELECT 1 FROM jobs WHERE " + isQueued + " AND " + onWorker + ")").Scan(&anyLeft).Error
		if anyLeft {
			tx.PublishToOthers(topicQueue, models.AnyKey)
		}
		return err
	})
}

// run claims queued jobs until no slot is free, or no job may start.
func (d *dispatcher) run(tx *models.Tx) error {
	e := d.engine
	if !e.open.Load() || !e.node.holdsLease() {
		return nil
	}
	running, err := liveJobs(tx.DB)
	if err != nil {
		return err
	}
	d.full.Store(false)
	for d.hasFreeSlot(running) {
		next, err := d.next(tx, running)
		if err != nil {
			return err
		}
		if next == nil {
			return nil
		}
		if err := d.start(tx, next.ID); err != nil {
			return err
		}
		next.Node = e.node.name
		running = append(running, *next)
	}
	d.full.Store(true)
	return nil
}

// liveJobs returns the jobs that a worker is running, on any node.
func liveJobs(db *gorm.DB) (running []candidate, err error) {
	err = db.Raw("SELECT id, asking, " + queueKey + " FROM jobs WHERE " + isLiveOnWorker).Scan(&running).Error
	return running, err
}

func (d *dispatcher) start(tx *models.Tx, id string) error {
	e := d.engine
	job, err := load(tx.DB, id)
	if err != nil {
		return err
	}
	job.Node = e.node.name
	if job.Scratch { // it may have been submitted on another node
		job.Folder = scratchFolder(e.cfg.DataDir, job.ID)
	}
	if _, err := e.claim(tx, job, ""); err != nil {
		return err
	}
	tx.AfterCommit(func() { beginAttempt(e, job) })
	return nil
}

// maxAsking is how many agents may wait for a person without holding a slot. Each keeps a process.
const maxAsking = 16

// agentSlots is how many agents may work at once. One may work for hours, so they always leave a slot for other calls.
func (d *dispatcher) agentSlots() int { return max(1, d.engine.cfg.Concurrency-1) }

// countOwn counts this node's running jobs: the agents and commands that work, those that wait for a person, and the rest.
func (d *dispatcher) countOwn(running []candidate) (working, asking, calls int) {
	for _, job := range running {
		switch {
		case job.Node != d.engine.node.name:
		case job.Asking:
			asking++
		case job.Execution.WorksInFolder():
			working++
		default:
			calls++
		}
	}
	return working, asking, calls
}

// hasFreeSlot does not count the agents beyond their share. There can be some, since one that gets its answer goes on at
// once.
func (d *dispatcher) hasFreeSlot(running []candidate) bool {
	working, _, calls := d.countOwn(running)
	return min(working, d.agentSlots())+calls < d.engine.cfg.Concurrency
}

// next returns the queued job that should start beside the running ones, or nil.
func (d *dispatcher) next(tx *models.Tx, running []candidate) (*candidate, error) {
	var heads []candidate
	if err := tx.Raw(queueHeads).Scan(&heads).Error; err != nil {
		return nil, err
	}
	if len(heads) == 0 {
		return nil, nil
	}
	gates, err := d.engine.Gates.load(tx.DB)
	if err != nil {
		return nil, err
	}
	heads = slices.DeleteFunc(heads, func(job candidate) bool { return !d.mayStart(job, gates, running) })
	if len(heads) == 0 {
		return nil, nil
	}
	next := d.fairest(heads, running)
	d.starts++
	d.lastServed[next.Principal] = d.starts
	return &next, nil
}

func (d *dispatcher) mayStart(job candidate, gates gateSet, running []candidate) bool {
	e := d.engine
	p := e.profiles.Named(job.Profile)
	// A job that any node may take is left to one that has its profile.
	isOurs := job.Node == e.node.name || (job.Node == "" && p != nil)
	held := gates.find(schedulerKey)
	if job.Execution.UsesModel() {
		held = gates.holding(p, job.NativeModel, job.Background)
	}
	if !isOurs || held != nil {
		return false
	}
	if !job.Execution.WorksInFolder() {
		return true
	}
	working, asking, _ := d.countOwn(running)
	return writerIn(job.WritesIn, running) == nil && working+max(0, asking-maxAsking) < d.agentSlots()
}

// writerIn returns the running job that writes in, above or below a folder, or nil. Nodes may share their folders.
func writerIn(folder string, running []candidate) *candidate {
	for i, job := range running {
		if workspace.Overlap(folder, job.WritesIn) {
			return &running[i]
		}
	}
	return nil
}

// fairest prefers the principal with the fewest jobs running, then the one served longest ago. Among a principal's own
// jobs, one that a caller waits for goes first, then the oldest.
func (d *dispatcher) fairest(queued, running []candidate) candidate {
	busy := map[string]int{}
	for _, job := range running {
		busy[job.Principal]++
	}
	return slices.MinFunc(queued, func(a, b candidate) int {
		return cmp.Or(
			cmp.Compare(busy[a.Principal], busy[b.Principal]),
			cmp.Compare(d.lastServed[a.Principal], d.lastServed[b.Principal]),
			waitingCallFirst(a, b),
			cmp.Compare(a.ID, b.ID),
		)
	})
}

func waitingCallFirst(a, b candidate) int {
	switch {
	case a.Background == b.Background:
		return 0
	case b.Background:
		return -1
	default:
		return 1
	}
}
