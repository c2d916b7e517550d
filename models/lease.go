package models

import (
	"context"
	"time"
)

// Leases exist only in a shared database, and go by its clock, so that the nodes' own need not agree.
const (
	// LeaseTime is how long a lease lasts unless it is renewed.
	LeaseTime = 20 * time.Second
	// RenewEvery leaves room for several renewals to fail.
	RenewEvery = 3 * time.Second
)

// LiveLeases is a subquery for the names of the leases that have not ended.
const LiveLeases = "(SELECT name FROM leases WHERE expires_at > clock_timestamp())"

// NodeLease is put before a node's name to name the lease that the node holds while it runs.
const NodeLease = "node "

// NodeIsAlive is the condition that a row's node holds its lease.
const NodeIsAlive = "'" + NodeLease + "' || node IN " + LiveLeases

// TakeLease takes or renews a lease for this process, unless another holds it.
func (tx *Tx) TakeLease(name string) (held bool, err error) {
	taken := tx.Exec(
		`INSERT INTO leases (name, holder, expires_at) VALUES (?, ?, clock_timestamp() + make_interval(secs => ?))
		ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
		WHERE leases.holder = excluded.holder OR leases.expires_at <= clock_timestamp()`, name, tx.db.process,
		LeaseTime.Seconds())
	return taken.RowsAffected == 1, taken.Error
}

// BreakLease ends a lease, whoever holds it.
func (tx *Tx) BreakLease(name string) error {
	return tx.Exec("DELETE FROM leases WHERE name = ?", name).Error
}

// ReturnLease ends a lease if this process holds it, so that nobody has to wait for it.
func (db *DB) ReturnLease(name string) error {
	return db.Write(context.Background(), func(tx *Tx) error {
		return tx.Exec("DELETE FROM leases WHERE name = ? AND holder = ?", name, db.process).Error
	})
}

// RunOnOneNode runs work on one node at a time, until ctx ends. The work's context ends if the node loses the lease.
func (db *DB) RunOnOneNode(ctx context.Context, name string, work func(context.Context)) {
	if !db.Shared() {
		work(ctx)
		return
	}
	for pause := time.Duration(0); sleep(ctx, pause); pause = RenewEvery {
		if until, held := db.renew(ctx, name); held {
			db.hold(ctx, name, until, work)
		}
	}
}

// hold runs work while it keeps renewing a lease that this process has, and that ends at until.
func (db *DB) hold(ctx context.Context, name string, until time.Time, work func(context.Context)) {
	leased, lose := context.WithCancel(ctx)
	lapse := time.AfterFunc(time.Until(until), lose)
	renewing := make(chan struct{})
	go func() {
		defer close(renewing)
		for sleep(leased, RenewEvery) {
			if until, held := db.renew(leased, name); held {
				lapse.Reset(time.Until(until))
			}
		}
	}()
	work(leased)
	lose()
	<-renewing
	lapse.Stop()
	_ = db.ReturnLease(name) // it ends by itself too
}

// renew counts from before it asks, so that the lease ends here no later than it does for the others.
func (db *DB) renew(ctx context.Context, name string) (until time.Time, held bool) {
	until = time.Now().Add(LeaseTime)
	err := db.Write(ctx, func(tx *Tx) (err error) {
		held, err = tx.TakeLease(name)
		return err
	})
	return until, held && err == nil
}

func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
