package jobs

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// On a shared database each server is a node, which runs jobs only while it holds the lease on its name.
// When a lease ends, the others interrupt the node's jobs, and the node itself stops their CLIs.

const nodeLease = "node "

// isAlive is true of a job whose node holds its lease.
const isAlive = "'" + nodeLease + "' || node IN " + models.LiveLeases

var errLeaseLost = errors.New("this node's lease has ended")

func lostNode(name string) string {
	return fmt.Sprintf("The node %s stopped, stalled or lost the database while it ran this job. "+
		"Check what the job did, then retry it.", name)
}

// renewLease reports whether this process still is the node.
func (e *Engine) renewLease(tx *models.Tx) (held bool, err error) {
	until := time.Now().Add(models.LeaseTime) // counted from before the database's own, so that it ends here first
	if held, err = tx.TakeLease(nodeLease + e.node); err != nil {
		return false, err
	}
	if !held {
		e.log.Error("another server has taken this node's name, so this one runs no jobs: give each its own `node`",
			"node", e.node)
		until = time.Time{}
	}
	tx.AfterCommit(func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if held && !e.leased() {
			e.due.Send() // this sweep could start nothing
		}
		e.leasedUntil = until
		e.lapse.Reset(time.Until(until))
	})
	return held, nil
}

// leased needs the engine's lock.
func (e *Engine) leased() bool { return !e.db.Shared() || time.Until(e.leasedUntil) > 0 }

// sweepNodes does this node's part among the others.
func (e *Engine) sweepNodes(tx *models.Tx) error {
	if held, err := e.renewLease(tx); !held {
		return err
	}
	err := each(tx.Where(isLive+" AND execution <> 'channel' AND NOT "+isAlive), func(job *models.Job) error {
		return e.interrupt(tx, job, lostNode(job.Node))
	})
	if err != nil {
		return err
	}
	if err := e.dismissCalls(tx, tx.Where("NOT "+isAlive)); err != nil {
		return err
	}
	if err := e.resumeAfterShutdown(tx); err != nil {
		return err
	}
	return e.reconcile(tx)
}

// reconcile brings memory up to date with what other nodes have done to this one's attempts and calls.
func (e *Engine) reconcile(tx *models.Tx) error {
	var live, ended []*models.Job
	if err := tx.Select("id", "status", "attempt_id").
		Find(&live, isLive+" AND execution <> 'channel' AND node = ?", e.node).Error; err != nil {
		return err
	}
	if err := tx.Find(&ended, "id IN ? AND NOT "+isQueued+" AND NOT "+isLive, e.awaited()).Error; err != nil {
		return err
	}
	// Memory is compared after the commit, when it has caught up with the earlier writes of the same group.
	tx.AfterCommit(func() {
		for _, job := range ended {
			e.endCall(job)
		}
		e.matchAttempts(live)
	})
	return nil
}

func (e *Engine) awaited() (ids []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for id := range e.calls {
		ids = append(ids, id)
	}
	return ids
}

func (e *Engine) matchAttempts(live []*models.Job) {
	e.mu.Lock()
	defer e.mu.Unlock()
	current := map[*attempt]bool{}
	for _, job := range live {
		a := e.attempts[job.ID]
		current[a] = true
		switch {
		case a == nil || a.job.AttemptID != job.AttemptID: // its claim committed, and the confirmation was lost
			e.busy.Go(func() { (&attempt{engine: e, job: job}).disown() })
		case job.Status != models.JobRunning:
			a.stop(errAsked)
		}
	}
	for _, a := range e.attempts {
		if !current[a] {
			a.stop(errLeaseLost)
		}
	}
}

func (a *attempt) disown() {
	_ = a.write(func(tx *models.Tx, job *models.Job) error { // the next sweep tries again
		return a.engine.interrupt(tx, job, lostNode(job.Node))
	})
}

// hearOfJob takes the news that another node has changed a job.
func (e *Engine) hearOfJob(id string) {
	e.changed.Send(id)
	e.mu.Lock()
	defer e.mu.Unlock()
	if id == models.AnyKey || e.attempts[id] != nil || e.calls[id] != nil {
		e.due.Send()
	}
}

// hearOfQueue takes the news that another node has left jobs in the queue.
func (e *Engine) hearOfQueue(string) {
	if !e.full.Load() {
		e.due.Send()
	}
}

// tied reports whether a job needs something on its node's disk: a native session, or a folder that no profile names.
func (e *Engine) tied(job *models.Job) bool {
	if job.Execution != models.ExecutionAgent {
		return false
	}
	p := e.profiles.Named(job.Profile)
	if p == nil { // this node cannot tell, so the job stays as it is
		return job.Node != ""
	}
	return job.SessionID != "" || !inScratch(job) && p.Config.Workspace == ""
}

// place says which node may take a job from the queue. A waiting call runs where its caller is.
func (e *Engine) place(job *models.Job) {
	switch {
	case e.tied(job) && job.Node != "":
	case e.tied(job) || !job.Background:
		job.Node = e.node
	default:
		job.Node = ""
	}
}

// checkNode refuses to queue a job for a node that is not there to run it.
func (e *Engine) checkNode(tx *models.Tx, job *models.Job) error {
	if !e.db.Shared() || job.Node == "" || job.Node == e.node || !e.tied(job) {
		return nil
	}
	var alive int64
	if err := tx.Model(&models.Job{}).Where("id = ? AND "+isAlive, job.ID).Count(&alive).Error; err != nil || alive > 0 {
		return err
	}
	return problem.New(http.StatusConflict, "node_gone",
		"The job's session or folder is on the node %s, which is not running. "+
			"Start that node, or begin again without the session.", job.Node)
}
