package usage

import (
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// CodeExhausted is the error code of work that a budget refuses or holds.
const CodeExhausted = "budget_exhausted"

// Budgets holds tokens to their budgets. What a token has spent changes only inside the write that starts or ends the
// work, and writes take turns across all nodes, so no burst gets past a limit of calls.
type Budgets struct {
	Clock *clock.Clock
	hooks []func(*models.Tx, Standing) error
}

// OnSpent adds a hook that runs inside the transaction that uses a budget up. Hooks are added before any work starts.
func (b *Budgets) OnSpent(hook func(*models.Tx, Standing) error) { b.hooks = append(b.hooks, hook) }

// Standing is a token's budget, and what it has spent in the period under way.
type Standing struct {
	TokenID   int64
	Principal string
	Budget    models.Budget
	Spent     models.Spent
	ResetsAt  time.Time
}

// StandingOf returns a token's standing now.
func (b *Budgets) StandingOf(token models.Token) Standing {
	standing := Standing{TokenID: token.ID, Principal: token.Principal, Budget: token.Budget}
	if token.Budget.Per == "" {
		return standing
	}
	start, end := period(token.Budget.Per, b.Clock.Now())
	standing.Spent.Since, standing.ResetsAt = token.Budget.Per+" "+dayOf(start), end
	if token.Spent.Since == standing.Spent.Since {
		standing.Spent = token.Spent
	}
	return standing
}

// period returns the day, week or month, in UTC, in which a time lies.
func period(per string, at time.Time) (start, end time.Time) {
	start = at.UTC().Truncate(24 * time.Hour)
	switch per {
	case "week":
		sinceMonday := (int(start.Weekday()) + 6) % 7
		start = start.AddDate(0, 0, -sinceMonday)
		return start, start.AddDate(0, 0, 7)
	case "month":
		start = start.AddDate(0, 0, 1-start.Day())
		return start, start.AddDate(0, 1, 0)
	default:
		return start, start.AddDate(0, 0, 1)
	}
}

// Standing reads a token's standing.
func (b *Budgets) Standing(db *gorm.DB, tokenID int64) (Standing, error) {
	var token models.Token
	err := db.Omit("sealed", "profiles", "scopes").Take(&token, tokenID).Error
	return b.StandingOf(token), err
}

// Exhausted says which limit leaves no room for so many more calls. It is empty if none does.
func (s Standing) Exhausted(calls int64) string {
	var limit string
	switch {
	case s.Budget.Tokens > 0 && s.Spent.Tokens >= s.Budget.Tokens:
		limit = fmt.Sprintf("has used %d of its %d tokens a %s", s.Spent.Tokens, s.Budget.Tokens, s.Budget.Per)
	case s.Budget.Calls > 0 && calls > 0 && s.Spent.Calls+calls > s.Budget.Calls:
		limit = fmt.Sprintf("has made %d of its %d calls a %s", s.Spent.Calls, s.Budget.Calls, s.Budget.Per)
		if calls > 1 {
			limit += fmt.Sprintf(", and this needs %d", calls)
		}
	default:
		return ""
	}
	return fmt.Sprintf("The token of %s %s. Its budget begins anew at %s, unless the owner raises it first.",
		s.Principal, limit, s.ResetsAt.Format(time.RFC3339))
}

// Charge counts calls against the caller's budget, or refuses them. It returns the id of the token, to which a budget may
// yet be given, or zero for a caller who can have none.
func (b *Budgets) Charge(tx *models.Tx, caller access.Principal, calls int64) (tokenID int64, err error) {
	if caller.TokenID == 0 || caller.IsOwner() {
		return 0, nil
	}
	standing, err := b.Standing(tx.DB, caller.TokenID)
	if err != nil || standing.Budget.Per == "" || calls == 0 {
		return caller.TokenID, err
	}
	if why := standing.Exhausted(calls); why != "" {
		refusal := problem.TooMany(b.Clock.Until(standing.ResetsAt), CodeExhausted, "%s", why)
		refusal.NoRetry = true
		return 0, refusal
	}
	return caller.TokenID, b.add(tx, standing, calls, 0)
}

// Spend counts a model's tokens against the budget for which Charge returned the id.
func (b *Budgets) Spend(tx *models.Tx, tokenID int64, tokens int) error {
	if tokenID == 0 || tokens == 0 {
		return nil
	}
	standing, err := b.Standing(tx.DB, tokenID)
	if err != nil || standing.Budget.Per == "" {
		return err
	}
	return b.add(tx, standing, 0, int64(tokens))
}

func (b *Budgets) add(tx *models.Tx, standing Standing, calls, tokens int64) error {
	hadRoom := standing.Exhausted(1) == ""
	standing.Spent.Calls += calls
	standing.Spent.Tokens += tokens
	err := tx.Model(&models.Token{ID: standing.TokenID}).Select("spent_calls", "spent_tokens", "spent_since").
		Updates(models.Token{Spent: standing.Spent}).Error
	if err != nil || !hadRoom || standing.Exhausted(1) == "" {
		return err
	}
	for _, hook := range b.hooks {
		if err := hook(tx, standing); err != nil {
			return err
		}
	}
	return nil
}
