package retention

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

// Erasing rewrites the search index while every other write waits, which takes seconds once there are many messages. So
// the pause after it grows with the time that it took.
const (
	minErasePause = 2 * time.Second
	maxErasePause = time.Hour
	// erasePauseFactor gives erasing at most half a percent of the writer's time.
	erasePauseFactor = 200
)

// KeepErased removes the last copies of deleted data from SQLite's files: at the start, soon after each deletion, and once
// more when ctx ends.
func (r *Retention) KeepErased(ctx context.Context) {
	var requested wake.Signal
	r.DB.Listen(models.TopicErasure, func(string) { requested.Send() })
	for ctx.Err() == nil {
		next := requested.Next()
		began := time.Now()
		err := r.erase(ctx)
		r.Clock.Sleep(ctx, min(max(erasePauseFactor*time.Since(began), minErasePause), maxErasePause))
		if err != nil {
			continue
		}
		select {
		case <-next:
		case <-ctx.Done():
		}
	}
	_ = r.erase(ctx) // after a failure, the next start tries again
}

func (r *Retention) erase(ctx context.Context) error {
	err := r.DB.Erase(context.WithoutCancel(ctx))
	if err != nil {
		r.Log.Warn("deleted data is still in the database's files, and will be erased later", "error", err)
	}
	return err
}
