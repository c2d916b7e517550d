package jobs

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/usage"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// charge counts a request that makes a job run again against its caller's budget, or refuses it. From then on the
// job draws on that budget.
func (e *Engine) charge(tx *models.Tx, caller access.Principal, job *models.Job) (err error) {
	if !job.Execution.UsesModel() {
		return nil
	}
	job.BudgetToken, err = e.Budgets.Charge(tx, caller, 1)
	return err
}

// holdIfSpent keeps a job from starting whose token has used up its tokens while the job was queued.
func (e *Engine) holdIfSpent(tx *models.Tx, job *models.Job) (held bool, err error) {
	if job.BudgetToken == 0 || !job.Execution.UsesModel() {
		return false, nil
	}
	standing, err := e.Budgets.Standing(tx.DB, job.BudgetToken)
	wait := waitForBudget(standing)
	if err != nil || wait == nil {
		return false, err
	}
	applyWait(job, *wait)
	return true, e.move(tx, job, TriggerHold)
}

// waitForBudget is nil while a token has tokens left.
func waitForBudget(standing usage.Standing) *models.Wait {
	why := standing.Exhausted(0)
	if why == "" {
		return nil
	}
	return &models.Wait{Reason: models.HoldBudget, Code: usage.CodeExhausted, Message: why, Until: &standing.ResetsAt}
}

// checkBudget ends an attempt before a further turn, if what it has used so far takes its token past its budget.
func (a *attempt) checkBudget(ctx context.Context, used turn.Usage) error {
	if a.job.BudgetToken == 0 {
		return nil
	}
	standing, err := a.engine.Budgets.Standing(a.engine.db.Read(ctx), a.job.BudgetToken)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	standing.Spent.Tokens += int64(used.Input + used.Output)
	if a.overBudget = waitForBudget(standing); a.overBudget == nil {
		return nil
	}
	return problem.New(http.StatusTooManyRequests, usage.CodeExhausted, "%s", a.overBudget.Message)
}

// countAttempt adds an attempt that has ended to the usage, and to its token's spending.
func (e *Engine) countAttempt(tx *models.Tx, job *models.Job, succeeded bool) error {
	if !job.Execution.UsesModel() {
		return nil
	}
	end := job.Ending
	use := usage.Use{
		Principal: job.Principal, Profile: job.Profile, Model: job.NativeModel, Failed: !succeeded,
		Input: end.InputTokens, Cached: end.CachedTokens, Output: end.OutputTokens,
	}
	if p := e.profiles.Named(job.Profile); p != nil {
		use.Model = modelOn(p, job.NativeModel)
	}
	if err := usage.Add(tx, e.clock.Now(), use); err != nil {
		return err
	}
	return e.Budgets.Spend(tx, job.BudgetToken, use.Input+use.Output+end.Unreported)
}

// guessTokens is about what a model would count in a request and its answer.
func guessTokens(request turn.Request, answer turn.Answer) int {
	const bytesPerToken = 4
	size := len(strings.Join(request.System, "")) + len(answer.Text) + len(answer.Reasoning)
	for _, message := range request.Messages {
		size += len(message.Text())
	}
	return 1 + size/bytesPerToken
}

// SetBudget changes the budget of a principal's tokens, and lets the jobs that the old one held try again.
func (e *Engine) SetBudget(ctx context.Context, principal string, budget models.Budget) (tokens []models.Token, err error) {
	err = e.db.Write(ctx, func(tx *models.Tx) error {
		if tokens, err = access.SetBudget(tx, principal, budget); err != nil {
			return err
		}
		held := tx.Where(isPaused+" AND background AND hold = ? AND principal = ?", models.HoldBudget, principal)
		return each(held, func(job *models.Job) error { return e.move(tx, job, TriggerResume) })
	})
	return tokens, err
}
