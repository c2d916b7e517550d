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
	ID        string
	Principal string
	Routing   routing
	WritesIn  string
	Node      string
	Asking    bool
}

// queueKey lists the columns that decide whether a job may start. Jobs that agree in all of them start oldest first.
const queueKey = "principal, profile, native_model, route, execution, background, writes_in, node"

// queueHeads finds the oldest queued job for each value of queueKey. It jumps through the index from one value to the
// next, where GROUP BY would read the whole queue for every job that starts. SQLite makes the jump only for values that
// are not bare text columns, so empty text is appended to each. It also needs an id, for which '~' stands, since that
// sorts after every real one.
const queueHeads = `WITH RECURSIVE heads (id) AS (
	SELECT (SELECT id FROM jobs WHERE ` + isQueued + ` ORDER BY ` + queueKey + `, id LIMIT 1)
	UNION ALL
	SELECT (SELECT id FROM jobs WHERE ` + isQueued + `
		AND (` + queueKey + `, id) > (
			head.principal || '', head.profile || '', head.native_model || '', head.route || '', head.execution || '',
			head.background, head.writes_in || '', head.node || '', '~')
		ORDER BY ` + queueKey + `, id LIMIT 1)
	FROM heads CROSS JOIN jobs AS head WHERE head.id = heads.id
) SELECT jobs.id, asking, ` + queueKey + ` FROM heads CROSS JOIN jobs WHERE jobs.id = heads.id AND ` + onWorker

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
	heads, err := scanCandidates(tx.Raw(queueHeads))
	d.full.Store(false)
	if err != nil || len(heads) == 0 {
		return err
	}
	running, err := liveJobs(tx.DB)
	if err != nil {
		return err
	}
	for d.hasAnySlot(running) {
		next, err := d.next(tx, heads, running)
		if err != nil || next == nil {
			return err
		}
		started, err := d.start(tx, *next)
		if err != nil {
			return err
		}
		if started {
			next.Node = e.node.name
			running = append(running, *next)
		}
		if heads, err = scanCandidates(tx.Raw(queueHeads)); err != nil || len(heads) == 0 {
			return err
		}
	}
	d.full.Store(true)
	return nil
}

// liveJobs returns the jobs that a worker is running, on any node.
func liveJobs(db *gorm.DB) ([]candidate, error) {
	return scanCandidates(db.Raw("SELECT id, asking, " + queueKey + " FROM jobs WHERE " + isLiveOnWorker))
}

// scanCandidates names its fields, since GORM's reflection would take much of the writer's time.
func scanCandidates(query *gorm.DB) (all []candidate, err error) {
	rows, err := query.Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var c candidate
		r := &c.Routing
		err := rows.Scan(&c.ID, &c.Asking, &c.Principal, &r.Profile, &r.NativeModel, &r.Route, (*string)(&r.Execution),
			&r.Background, &c.WritesIn, &c.Node)
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	return all, rows.Err()
}

// start claims a job for the profile that was chosen, unless its budget holds it or that profile may no longer serve it.
func (d *dispatcher) start(tx *models.Tx, chosen candidate) (started bool, err error) {
	e := d.engine
	job, err := load(tx.DB, chosen.ID)
	if err != nil {
		return false, err
	}
	if held, err := e.holdIfSpent(tx, job); held || err != nil {
		return false, err
	}
	if !e.isStillOnRoute(job, chosen.Routing.Profile) {
		job.Route = slices.DeleteFunc(job.Route.Without(everyTrouble...), func(choice models.Choice) bool {
			return choice.Profile == chosen.Routing.Profile
		})
		return false, save(tx, job)
	}
	if on := chosen.Routing; on.Profile != job.Profile {
		if err := e.switchTo(tx, job, models.Choice{Profile: on.Profile, Model: on.NativeModel}, "fallback"); err != nil {
			return false, err
		}
	}
	job.Node = e.node.name
	if job.Scratch { // it may have been submitted on another node
		job.Folder = scratchFolder(e.cfg.DataDir, job.ID)
	}
	if _, err := e.claim(tx, job, ""); err != nil {
		return false, err
	}
	tx.AfterCommit(func() { beginAttempt(e, job) })
	return true, nil
}

// next returns the head of the queue that should start beside the running jobs, with the profile to run it, or nil.
func (d *dispatcher) next(tx *models.Tx, heads, running []candidate) (*candidate, error) {
	gates, err := d.engine.Gates.load(tx.DB)
	if err != nil {
		return nil, err
	}
	if gates.find(schedulerKey) != nil {
		return nil, nil
	}
	var ready []candidate
	for _, job := range heads {
		if job.Routing.Execution.UsesModel() {
			choice, _ := gates.choose(job.Routing)
			job.Routing.Profile, job.Routing.NativeModel = choice.Profile, choice.Model
		}
		if job.Routing.Profile != "" && d.mayStart(job, running) {
			ready = append(ready, job)
		}
	}
	if len(ready) == 0 {
		return nil, nil
	}
	next := d.fairest(ready, running)
	d.starts++
	d.lastServed[next.Principal] = d.starts
	return &next, nil
}

func (d *dispatcher) mayStart(job candidate, running []candidate) bool {
	e := d.engine
	// A job that any node may take is left to one that has its profile.
	isOurs := job.Node == e.node.name || (job.Node == "" && e.profiles.Named(job.Routing.Profile) != nil)
	return isOurs && d.hasSlotFor(job, running) && writerIn(job.WritesIn, running) == nil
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
	case a.Routing.Background == b.Routing.Background:
		return 0
	case b.Routing.Background:
		return -1
	default:
		return 1
	}
}
