package jobs

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/models"
)

// slot is what the dispatcher needs to know of a job.
type slot struct {
	ID         string
	Principal  string
	Profile    string
	Execution  models.Execution
	Background bool
	WritesIn   string
	Node       string
}

const slotKind = "principal, profile, execution, background, writes_in, node"

// queueHeads finds the oldest queued job of each kind. It jumps through the index from one kind to the next,
// where GROUP BY would read the whole queue for every job that starts. SQLite makes the jump only for
// values that are not bare text columns, and only with an id, here one that sorts after all others.
const queueHeads = `WITH RECURSIVE heads (id) AS (
	SELECT (SELECT id FROM jobs WHERE ` + isQueued + ` ORDER BY ` + slotKind + `, id LIMIT 1)
	UNION ALL
	SELECT (SELECT id FROM jobs WHERE ` + isQueued + `
		AND (` + slotKind + `, id) >
			(head.principal || '', head.profile || '', head.execution || '', head.background, head.writes_in || '', head.node || '', '~')
		ORDER BY ` + slotKind + `, id LIMIT 1)
	FROM heads CROSS JOIN jobs AS head WHERE head.id = heads.id
) SELECT jobs.id, ` + slotKind + ` FROM heads CROSS JOIN jobs WHERE jobs.id = heads.id AND execution <> 'channel'`

// dispatchLater has the transaction end by starting whatever may start here, and offering the rest to other nodes.
func (e *Engine) dispatchLater(tx *models.Tx) {
	tx.Finally(e, func(tx *models.Tx) error {
		if err := e.dispatch(tx); err != nil || !e.db.Shared() {
			return err
		}
		var left bool
		err := tx.Raw("SELECT EXISTS (SELECT 1 FROM jobs WHERE " + isQueued + " AND execution <> 'channel')").
			Scan(&left).Error
		if left {
			tx.PublishToOthers(topicQueue, models.AnyKey)
		}
		return err
	})
}

func (e *Engine) dispatch(tx *models.Tx) error {
	if !e.mayStart() {
		return nil
	}
	var running []slot
	if err := tx.Raw("SELECT id, " + slotKind + " FROM jobs WHERE " + isLive + " AND execution <> 'channel'").
		Scan(&running).Error; err != nil {
		return err
	}
	e.full.Store(false)
	for len(e.own(running)) < e.cfg.Concurrency {
		next, err := e.next(tx, running)
		if err != nil || next == nil {
			return err
		}
		job, err := load(tx.DB, next.ID)
		if err != nil {
			return err
		}
		if job.Node, next.Node = e.node, e.node; inScratch(job) {
			job.Folder = e.scratchFolder(job.ID)
		}
		if _, err := e.claim(tx, job, ""); err != nil {
			return err
		}
		tx.AfterCommit(func() { e.begin(job) })
		running = append(running, *next)
	}
	e.full.Store(true)
	return nil
}

func (e *Engine) own(running []slot) []slot {
	return slices.DeleteFunc(slices.Clone(running), func(job slot) bool { return job.Node != e.node })
}

// next returns the queued job that should start beside the running ones, or nil.
func (e *Engine) next(tx *models.Tx, running []slot) (*slot, error) {
	// Jobs of one kind start in order, so only the oldest of each kind is a candidate.
	var candidates []slot
	err := tx.Raw(queueHeads).Scan(&candidates).Error
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	closed, err := loadGates(tx.DB)
	if err != nil {
		return nil, err
	}
	candidates = slices.DeleteFunc(candidates, func(c slot) bool {
		p := e.profiles.Named(c.Profile)
		ours := c.Node == e.node || c.Node == "" && p != nil
		return !ours || closed.holdBack(p, c.Background) != nil || !e.fits(c, running)
	})
	if len(candidates) == 0 {
		return nil, nil
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	next := fairest(candidates, running, e.served)
	e.turn++
	e.served[next.Principal] = e.turn
	return &next, nil
}

// fits keeps writers out of each other's folders, which nodes may share, and keeps one of this node's slots from
// agents, which may hold theirs for hours.
func (e *Engine) fits(candidate slot, running []slot) bool {
	if candidate.Execution != models.ExecutionAgent {
		return true
	}
	agents := 0
	for _, other := range running {
		if other.Execution == models.ExecutionAgent && other.Node == e.node {
			agents++
		}
		if workspace.Overlap(candidate.WritesIn, other.WritesIn) {
			return false
		}
	}
	return agents < max(1, e.cfg.Concurrency-1)
}

// fairest prefers the principal with the fewest jobs running, then the one served longest ago.
// Among a principal's own jobs, one that a caller waits for goes first, then the oldest.
func fairest(candidates, running []slot, served map[string]uint64) slot {
	busy := map[string]int{}
	for _, job := range running {
		busy[job.Principal]++
	}
	patience := map[bool]int{true: 1}
	return slices.MinFunc(candidates, func(a, b slot) int {
		return cmp.Or(
			cmp.Compare(busy[a.Principal], busy[b.Principal]),
			cmp.Compare(served[a.Principal], served[b.Principal]),
			cmp.Compare(patience[a.Background], patience[b.Background]),
			cmp.Compare(a.ID, b.ID),
		)
	})
}

// claim opens a new attempt, for this server or for a host.
func (e *Engine) claim(tx *models.Tx, job *models.Job, hostID string) (models.Attempt, error) {
	attempt := models.Attempt{JobID: job.ID, Fence: uuid.NewString(), HostID: hostID, Status: models.JobRunning}
	attempt.ID, attempt.CreatedAt = models.NewID()
	if err := tx.Create(&attempt).Error; err != nil {
		return attempt, err
	}
	job.AttemptID = attempt.ID
	return attempt, e.move(tx, job, TriggerClaim)
}
