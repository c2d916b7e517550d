package worker

import (
	"context"

	"github.com/switchboard/switchboard/impl/turn"
)

// Complete answers one inference call.
func Complete(ctx context.Context, w Worker, call Inference) (turn.Result, error) {
	return w.Infer(ctx, call)
}
