package engine

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"github.com/switchboard/switchboard/impl/engine/folder"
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
}

const slotKind = "principal, profile, execution, background, writes_in"

// dispatchLater has the transaction end by starting whatever may start.
func (e *Engine) dispatchLater(tx *models.Tx) { tx.Finally(e, e.dispatch) }

func (e *Engine) dispatch(tx *models.Tx) error {
	if !e.isOpen() {
		return nil
	}
	var running []slot
	if err := tx.Raw("SELECT id, " + slotKind + " FROM jobs WHERE " + isLive + " AND execution <> 'channel'").Scan(&running).Error; err != nil {
		return err
	}
	for len(running) < e.cfg.Concurrency {
		next, err := e.next(tx, running)
		if err != nil || next == nil {
			return err
		}
		job, err := load(tx.DB, next.ID)
		if err != nil {
			return err
		}
		if _, err := e.claim(tx, job, ""); err != nil {
			return err
		}
		tx.AfterCommit(func() { e.begin(job) })
		running = append(running, *next)
	}
	return nil
}

// next returns the queued job that should start beside the running ones, or nil.
func (e *Engine) next(tx *models.Tx, running []slot) (*slot, error) {
	// Jobs of one kind start in order, so only the oldest of each kind is a candidate.
	var candidates []slot
	err := tx.Raw("SELECT min(id) AS id, " + slotKind + " FROM jobs WHERE " + isQueued + " AND execution <> 'channel' GROUP BY " + slotKind).Scan(&candidates).Error
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	closed, err := loadGates(tx.DB)
	if err != nil {
		return nil, err
	}
	candidates = slices.DeleteFunc(candidates, func(c slot) bool {
		return closed.holdBack(e.profiles.Named(c.Profile), c.Background) != nil || !fits(c, running, e.cfg.Concurrency)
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

// fits keeps writers out of each other's folders, and keeps one slot from agents, which may hold theirs for hours.
func fits(candidate slot, running []slot, concurrency int) bool {
	if candidate.Execution != models.ExecutionAgent {
		return true
	}
	agents := 0
	for _, other := range running {
		if other.Execution == models.ExecutionAgent {
			agents++
		}
		if folder.Overlap(candidate.WritesIn, other.WritesIn) {
			return false
		}
	}
	return agents < max(1, concurrency-1)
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
