package jobs

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// HostLease is how long a host may go without a heartbeat.
const HostLease = 7 * time.Second

var errHostTaken = problem.New(http.StatusConflict, "host_busy", "Another principal's host has this id. Choose another.")

// Hosts gives channel jobs to interactive sessions, each of which holds a lease that it renews by heartbeat.
type Hosts struct{ engine *Engine }

// Heartbeat takes or extends a host's lease.
func (h Hosts) Heartbeat(ctx context.Context, caller access.Principal, hostID string) error {
	return h.engine.db.Write(ctx, func(tx *models.Tx) error {
		host, err := findHost(tx, hostID)
		switch {
		case err != nil:
			return err
		case !h.leased(host):
			// The sweeper may not have come to it yet, but a lease that has ended is never taken up again.
			if err := h.drop(tx, hostID, "lost its lease"); err != nil {
				return err
			}
			tx.AfterCommit(h.engine.sweeper.wake)
		case host.Principal != caller.ID:
			return errHostTaken
		}
		return tx.Save(&models.Host{
			ID: hostID, Principal: caller.ID, ExpiresAt: models.Stored(h.engine.clock.Now().Add(HostLease)),
		}).Error
	})
}

// Disconnect ends a host's lease. It does nothing to a host that is not the caller's.
func (h Hosts) Disconnect(ctx context.Context, caller access.Principal, hostID string) error {
	return h.engine.db.Write(ctx, func(tx *models.Tx) error {
		host, err := findHost(tx, hostID)
		if err != nil {
			return err
		}
		if !caller.Sees(host.Principal) {
			return nil
		}
		return h.drop(tx, hostID, "disconnected")
	})
}

// findHost returns the zero Host, whose lease has long ended, when there is none.
func findHost(tx *models.Tx, id string) (host models.Host, err error) {
	err = tx.Limit(1).Find(&host, "id = ?", id).Error
	return host, err
}

func (h Hosts) leased(host models.Host) bool { return h.engine.clock.Until(host.ExpiresAt) > 0 }

func (h Hosts) checkLease(tx *models.Tx, caller access.Principal, hostID string) error {
	host, err := findHost(tx, hostID)
	if err != nil {
		return err
	}
	if !h.leased(host) || host.Principal != caller.ID {
		return problem.New(http.StatusConflict, "host_expired",
			"This host holds no lease. Send a heartbeat every few seconds, and claim again.")
	}
	return nil
}

// heldBy chooses the job that a host has claimed, if it has one.
func heldBy(tx *models.Tx, hostID string) *gorm.DB {
	return tx.Model(&models.Job{}).
		Where(isLive+" AND EXISTS (SELECT 1 FROM attempts WHERE attempts.id = attempt_id AND host_id = ?)", hostID)
}

func (h Hosts) drop(tx *models.Tx, hostID, why string) error {
	if err := tx.Delete(&models.Host{}, "id = ?", hostID).Error; err != nil {
		return err
	}
	return each(heldBy(tx, hostID), func(job *models.Job) error {
		return h.engine.interrupt(tx, job, fmt.Sprintf("The job's host %s. Check what it did, then retry the job.", why))
	})
}

func (h Hosts) sweep(tx *models.Tx, timer *alarm) error {
	var hosts []models.Host
	if err := tx.Find(&hosts).Error; err != nil {
		return err
	}
	for _, host := range hosts {
		if timer.due(host.ExpiresAt) {
			if err := h.drop(tx, host.ID, "lost its lease"); err != nil {
				return err
			}
		}
	}
	// A live channel job was last saved when it was claimed, or asked to stop.
	return each(tx.Where(isLive+" AND execution = ?", models.ExecutionChannel), func(job *models.Job) error {
		switch p := h.engine.profiles.Named(job.Profile); {
		case p == nil || !timer.due(job.UpdatedAt.Add(p.Config.Timeout)):
			return nil
		case job.Status == models.JobRunning:
			return h.engine.expire(tx, job, p.Config.Timeout)
		default:
			return h.engine.interrupt(tx, job,
				"The job's host was asked to stop, and never said that it had. Check what it did, then retry the job.")
		}
	})
}
