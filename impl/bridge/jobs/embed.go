package jobs

import (
	"context"
	"errors"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/usage"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// Embed has a profile whose worker is a worker.Embedder make vectors. That is no job, and has no fallback, since another
// model's vectors would not fit. But it may be paid for, so it counts in budgets and usage.
func (e *Engine) Embed(
	ctx context.Context, caller access.Principal, p *profile.Profile, request worker.EmbeddingRequest,
) (made worker.Embeddings, err error) {
	if !caller.MayUse(p.Name) {
		return made, profileForbidden(p.Name)
	}
	var budgetToken int64
	err = e.db.Write(ctx, func(tx *models.Tx) (err error) {
		budgetToken, err = e.Budgets.Charge(tx, caller, 1)
		return err
	})
	if err != nil {
		return made, err
	}
	made, failure := p.Worker.(worker.Embedder).Embed(ctx, request)
	err = e.db.Write(context.WithoutCancel(ctx), func(tx *models.Tx) error {
		use := usage.Use{Principal: caller.ID, Profile: p.Name, Model: made.Model, Failed: failure != nil, Input: made.Tokens}
		return errors.Join(usage.Add(tx, e.clock.Now(), use), e.Budgets.Spend(tx, budgetToken, made.Tokens))
	})
	if refused, ok := errors.AsType[*turn.Failure](failure); ok {
		return made, refusal(string(refused.Code), refused.Message)
	}
	return made, errors.Join(failure, err)
}
