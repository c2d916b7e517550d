package delivery

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

// A mail server may take minutes to accept a mail, and a try that is broken off then sends the mail twice. So a try runs
// on a goroutine of its own, and outlives the request or task that began it. While it runs it keeps postponing the
// delivery's next try, which tells a task on any node that it is alive.
const (
	// MailWait is how long a request or a task waits for its try.
	MailWait = 15 * time.Second
	// takeOverAfter is how long after a try's last sign of life a task assumes that its server has died.
	takeOverAfter = MailWait + 5*time.Second
	// heartbeatInterval is how often a try gives that sign.
	heartbeatInterval = 5 * time.Second
)

// TryMail begins a try at a queued mail, and reports whether that has ended within MailWait. An error is the database's;
// the mail's own goes into the delivery's log.
func (d *Deliverer) TryMail(ctx context.Context, row models.InboxDelivery) (ended bool, err error) {
	done := make(chan error, 1)
	if !d.inFlight.start(row.ID, func(ctx context.Context) { done <- d.tryMail(ctx, row) }) {
		return false, nil
	}
	waiting, cancel := d.opts.Clock.WithTimeout(ctx, MailWait, nil)
	defer cancel()
	select {
	case err := <-done:
		return true, err
	case <-waiting.Done():
		return false, nil
	}
}

// runMailTask does not finish before the try has, so that it can take over if the try's server dies.
func (d *Deliverer) runMailTask(ctx context.Context, row models.InboxDelivery) error {
	if wait := d.opts.Clock.Until(*row.NextTryAt); wait > 0 { // a try that is under way has postponed this one
		return river.JobSnooze(wait)
	}
	ended, err := d.TryMail(ctx, row)
	if !ended {
		return river.JobSnooze(heartbeatInterval)
	}
	return err
}

func (d *Deliverer) tryMail(ctx context.Context, row models.InboxDelivery) error {
	// Another try may have ended between the caller's read and the start of this one.
	row, found, err := d.forTask(ctx, row.ID, row.TaskID)
	if err != nil {
		return err
	}
	if !found {
		return nil
	}
	m, err := messages.Get(d.opts.DB.Read(ctx), row.MessageID)
	if err != nil {
		return err
	}
	letter, err := d.opts.Composer.Compose(ctx, row, m)
	if err != nil {
		return err
	}

	running, stopHeartbeat := context.WithCancel(ctx)
	defer stopHeartbeat()
	go d.heartbeat(running, row)
	result := tryResult{started: time.Now(), err: d.send(ctx, letter)}
	if len(letter.Files) > 0 && mail.MayBeAboutFiles(result.err) { // staff must at least hear of the message
		if letter, err = d.opts.Composer.ComposeWithoutFiles(ctx, row, m); err != nil {
			return err
		}
		result.refusedWithFiles, result.err = result.err, d.send(ctx, letter)
	}
	result.retryIn, result.retry = mailRetry(row.Failures+1, errors.Is(result.err, mail.ErrRefused))

	err = d.record(ctx, row, result)
	// A mail that has gone would be sent again unless that is recorded, so this waits for the database to come back.
	for result.err == nil && errors.Is(err, models.ErrUnavailable) && d.opts.Clock.Sleep(ctx, time.Second) {
		err = d.record(ctx, row, result)
	}
	return err
}

func (d *Deliverer) send(ctx context.Context, letter mail.Letter) error {
	if !d.SendsMail() { // another node may take the next try, or this one after a restart
		return errors.New("the server that took this try has no inbox.smtp")
	}
	return d.opts.SMTP.Send(ctx, letter)
}

func (d *Deliverer) heartbeat(ctx context.Context, row models.InboxDelivery) {
	for d.opts.Clock.Sleep(ctx, heartbeatInterval) {
		postponed := models.Stored(d.opts.Clock.Now().Add(takeOverAfter))
		_ = d.opts.DB.Write(ctx, func(tx *models.Tx) error { // after a failure, the next beat may still be in time
			return tx.Model(&models.InboxDelivery{}).Where("id = ? AND task_id = ?", row.ID, row.TaskID).
				Update("next_try_at", postponed).Error
		})
	}
}

// Stop lets the tries at mail that are under way finish until grace ends, and then breaks them off.
func (d *Deliverer) Stop(grace context.Context) { d.inFlight.stop(grace) }

// inFlight runs this node's tries at mail, at most one for each delivery.
type inFlight struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	ids     map[string]bool
	stopped bool
}

func newInFlight() *inFlight {
	f := &inFlight{ids: map[string]bool{}}
	f.ctx, f.cancel = context.WithCancel(context.Background())
	return f
}

// start reports false if the delivery already has a try under way, or the server is stopping.
func (f *inFlight) start(deliveryID string, try func(context.Context)) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stopped || f.ids[deliveryID] {
		return false
	}
	f.ids[deliveryID] = true
	f.running.Go(func() {
		try(f.ctx)
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.ids, deliveryID)
	})
	return true
}

func (f *inFlight) stop(grace context.Context) {
	f.mu.Lock()
	f.stopped = true
	f.mu.Unlock()
	defer f.cancel()
	defer context.AfterFunc(grace, f.cancel)()
	f.running.Wait()
}
