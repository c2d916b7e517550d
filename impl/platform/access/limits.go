package access

import (
	"net/http"
	"time"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Limit gives a token that has just been issued its budget and its expiry, either of which may be zero.
func (t *Tokens) Limit(tx *models.Tx, issued Issued, budget models.Budget, expiresAt time.Time) error {
	if err := checkBudget(budget); err != nil {
		return err
	}
	limits := models.Token{Budget: budget}
	if !expiresAt.IsZero() {
		if t.Clock.Until(expiresAt) <= 0 || expiresAt.UTC().Year() > 9999 {
			return problem.Invalid("expiresAt: it must lie between now and the year 9999.")
		}
		limits.ExpiresAt = new(models.Stored(expiresAt))
	}
	return tx.Model(&models.Token{ID: issued.Principal.TokenID}).Select("expires_at", budgetColumns).Updates(limits).Error
}

var budgetColumns = []string{"budget_calls", "budget_tokens", "budget_per"}

// SetBudget gives each live token of a principal the budget, and returns those tokens.
func SetBudget(tx *models.Tx, id string, budget models.Budget) (tokens []models.Token, err error) {
	if id == OwnerID {
		return nil, problem.Invalid("id: the owner has no budget. Give each program a token of its own.")
	}
	if err := checkBudget(budget); err != nil {
		return nil, err
	}
	const live = "principal = ? AND NOT revoked"
	// What was spent counts on only under a budget with the same period.
	err = tx.Model(&models.Token{}).Where(live+" AND budget_per <> ?", id, budget.Per).Update("spent_since", "").Error
	if err != nil {
		return nil, err
	}
	changed := tx.Model(&models.Token{}).Where(live, id).Select(budgetColumns).Updates(models.Token{Budget: budget})
	if changed.Error != nil {
		return nil, changed.Error
	}
	if changed.RowsAffected == 0 {
		return nil, problem.NotFound("principal with a live token")
	}
	err = tx.Omit("sealed").Order("id").Find(&tokens, live, id).Error
	return tokens, err
}

func checkBudget(budget models.Budget) error {
	if budget.Per != "" && budget.Calls == 0 && budget.Tokens == 0 {
		return problem.Invalid("budget: it needs calls, tokens or both.")
	}
	return nil
}

func expired(at time.Time) error {
	return problem.New(http.StatusUnauthorized, "invalid_token",
		"This token expired at %s. Ask the owner for a new one.", at.UTC().Format(time.RFC3339))
}
