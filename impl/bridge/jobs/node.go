package jobs

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// node is this server's place among those that share a database. A node runs jobs only while it holds the lease on its
// name. When a lease ends, the other nodes interrupt that node's jobs, and the node itself stops their CLIs.
//
// On SQLite there is one node, whose name is empty and which needs no lease.
type node struct {
	engine *Engine
	name   string

	mu          sync.Mutex
	leasedUntil time.Time
	// expiry stops every attempt when the lease ends. Leases go by the system's time, as the database's side of them does.
	expiry *time.Timer
}

func newNode(e *Engine) *node {
	n := &node{engine: e, name: e.cfg.NodeName()}
	n.expiry = time.AfterFunc(models.LeaseTime, func() {
		for _, a := range e.attempts.all() {
			a.stop(errLeaseLost)
		}
	})
	n.expiry.Stop()
	e.db.Listen(topicJob, n.jobChangedElsewhere)
	e.db.Listen(topicQueue, n.jobsQueuedElsewhere)
	return n
}

func lostNodeMessage(name string) string {
	return fmt.Sprintf("The node %s stopped, stalled or lost the database while it ran this job. "+
		"Check what the job did, then retry it.", name)
}

// join takes the lease on the node's name. Whoever still holds it is this node's last process.
func (n *node) join(tx *models.Tx) error {
	if !n.engine.db.Shared() {
		return nil
	}
	if err := tx.BreakLease(models.NodeLease + n.name); err != nil {
		return err
	}
	return n.renewLease(tx)
}

// leave gives the lease back, so that no other node has to wait for it to end.
func (n *node) leave() {
	if n.expiry.Stop() {
		_ = n.engine.db.ReturnLease(models.NodeLease + n.name) // it ends by itself too
	}
}

func (n *node) renewLease(tx *models.Tx) error {
	// This is counted from before the database's own expiry, so that the lease ends here first.
	until := time.Now().Add(models.LeaseTime)
	held, err := tx.TakeLease(models.NodeLease + n.name)
	if err != nil {
		return err
	}
	if !held {
		n.engine.log.Error("another server has taken this node's name, so this one runs no jobs: give each its own `node`",
			"node", n.name)
		until = time.Time{}
	}
	tx.AfterCommit(func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.leasedUntil = until
		n.expiry.Reset(time.Until(until))
	})
	return nil
}

func (n *node) holdsLease() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return !n.engine.db.Shared() || time.Until(n.leasedUntil) > 0
}

// CheckLease refuses work while this node does not hold the lease on its name.
func (e *Engine) CheckLease() error {
	if e.node.holdsLease() {
		return nil
	}
	return problem.New(http.StatusServiceUnavailable, "node_not_ready", "This node holds no lease on its name just now. "+
		"Try again in a moment. If it lasts, another server has the same name: give each its own `node`.")
}

// recover puts right what this node's last process left. It never runs an interrupted job again, since its tools may
// have had effects. A channel job lives in its host, and is left to that host's lease.
func (n *node) recover(tx *models.Tx) error {
	err := each(tx.Where(isLiveOnWorker+" AND node = ?", n.name), func(job *models.Job) error {
		return n.engine.endLost(tx, job, "The server ended while this job was running. Check what it did, then retry it.")
	})
	if err != nil {
		return err
	}
	if err := n.cancelOwnCalls(tx); err != nil {
		return err
	}
	return n.resumeAfterShutdown(tx)
}

// resumeAfterShutdown takes up the jobs that this node paused when it stopped, and the inference jobs that others did.
func (n *node) resumeAfterShutdown(tx *models.Tx) error {
	if !n.engine.open.Load() {
		return nil
	}
	return each(tx.Where(isPaused+" AND hold = ?", models.HoldShutdown), func(job *models.Job) error {
		if job.Node != n.name && job.Execution.WorksInFolder() {
			return nil
		}
		return n.engine.move(tx, job, TriggerResume)
	})
}

func (n *node) cancelOwnCalls(tx *models.Tx) error {
	return n.cancelCalls(tx, tx.Where("node = ?", n.name))
}

// cancelCalls cancels those of the chosen jobs that are queued for a waiting call, whose caller has gone with its node.
func (n *node) cancelCalls(tx *models.Tx, chosen *gorm.DB) error {
	return each(chosen.Where(isQueued+" AND NOT background"), func(job *models.Job) error {
		job.ErrorCode, job.Error = codeStopping, messageStopping
		return n.engine.move(tx, job, TriggerCancel)
	})
}

// sweep deals with the jobs of nodes that have gone, and catches up with what other nodes have done.
func (n *node) sweep(tx *models.Tx) error {
	if !n.engine.db.Shared() || !n.holdsLease() {
		return nil
	}
	err := each(tx.Where(isLiveOnWorker+" AND NOT "+models.NodeIsAlive), func(job *models.Job) error {
		return n.engine.endLost(tx, job, lostNodeMessage(job.Node))
	})
	if err != nil {
		return err
	}
	if err := n.cancelCalls(tx, tx.Where("NOT "+models.NodeIsAlive)); err != nil {
		return err
	}
	if err := n.resumeAfterShutdown(tx); err != nil {
		return err
	}
	return n.reconcile(tx)
}

// reconcile brings memory up to date with what other nodes have done to this one's attempts and calls.
func (n *node) reconcile(tx *models.Tx) error {
	calls := &n.engine.calls
	var live, over []*models.Job
	if err := tx.Select("id", "status", "attempt_id").Find(&live, isLiveOnWorker+" AND node = ?", n.name).Error; err != nil {
		return err
	}
	if err := tx.Find(&over, "id IN ? AND NOT "+isQueued+" AND NOT "+isLive, calls.jobIDs()).Error; err != nil {
		return err
	}
	// Memory is compared after the commit, when it has caught up with the earlier writes of the same group.
	tx.AfterCommit(func() {
		for _, job := range over {
			calls.end(job)
		}
		n.matchAttempts(live)
	})
	return nil
}

// matchAttempts stops the attempts that the database no longer shows as running here.
func (n *node) matchAttempts(live []*models.Job) {
	e := n.engine
	stillLive := map[*attempt]bool{}
	for _, job := range live {
		a := e.attempts.get(job.ID)
		if a == nil || a.job.AttemptID != job.AttemptID {
			e.running.Go(func() { n.interruptUnstarted(job) })
			continue
		}
		stillLive[a] = true
		if job.Status != models.JobRunning {
			a.stop(errStopRequested)
		}
	}
	for _, a := range e.attempts.all() {
		if !stillLive[a] {
			a.stop(errLeaseLost)
		}
	}
}

// interruptUnstarted ends an attempt whose claim was committed, but which never began because the confirmation of that
// commit was lost. If it fails, the next sweep tries again.
func (n *node) interruptUnstarted(claimed *models.Job) {
	_ = n.engine.db.Write(context.Background(), func(tx *models.Tx) error {
		job, err := loadLive(tx, claimed.ID, claimed.AttemptID)
		if err != nil {
			return err
		}
		return n.engine.interrupt(tx, job, lostNodeMessage(job.Node))
	})
}

func (n *node) jobChangedElsewhere(id string) {
	e := n.engine
	e.changed.Send(id)
	if id == models.AnyKey || e.attempts.get(id) != nil || e.calls.get(id) != nil {
		e.sweeper.wake()
	}
}

func (n *node) jobsQueuedElsewhere(string) {
	if !n.engine.dispatcher.full.Load() {
		n.engine.sweeper.wake()
	}
}

// needsItsNode reports whether a job needs something on its node's disk: a CLI's session, or a folder that no profile
// names.
func (n *node) needsItsNode(job *models.Job) bool {
	if !job.Execution.WorksInFolder() {
		return false
	}
	p := n.engine.profiles.Named(job.Profile)
	if p == nil { // this node cannot tell, so the job stays as it is
		return job.Node != ""
	}
	return job.SessionID != "" || job.Worktree != "" || job.Step.SharesWorktree ||
		(!job.Scratch && p.Config.Workspace == "")
}

// assign says which node may take a job from the queue. A waiting call runs where its caller is.
func (n *node) assign(job *models.Job) {
	switch {
	case n.needsItsNode(job) && job.Node != "":
		// It stays with the node that it has.
	case n.needsItsNode(job) || !job.Background:
		job.Node = n.name
	default:
		job.Node = ""
	}
}

// isGone reports whether a job needs another node, and that node is not running.
func (n *node) isGone(db *gorm.DB, job *models.Job) (bool, error) {
	if !n.engine.db.Shared() || job.Node == "" || job.Node == n.name || !n.needsItsNode(job) {
		return false, nil
	}
	var alive int64
	err := db.Model(&models.Job{}).Where("id = ? AND "+models.NodeIsAlive, job.ID).Count(&alive).Error
	return alive == 0, err
}

func nodeGone(job *models.Job) *problem.Error {
	return problem.New(http.StatusConflict, "node_gone", "The job's session or folder is on the node %s, which is not "+
		"running. Start that node, or begin again without the session.", job.Node)
}
