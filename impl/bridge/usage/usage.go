// Package usage counts what principals use of the models, and holds tokens to their budgets.
package usage

import (
	"cmp"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// Use is one attempt, or one request for embeddings.
type Use struct {
	Principal string
	Profile   string
	// Model is empty when the worker chose.
	Model  string
	Failed bool
	// Input includes Cached.
	Input, Cached, Output int
}

// Add counts a use on its day. The sums refer to no job, so they outlive retention.
func Add(tx *models.Tx, at time.Time, use Use) error {
	failed := 0
	if use.Failed {
		failed = 1
	}
	return tx.Exec(`INSERT INTO usage_days VALUES (?, ?, ?, ?, 1, ?, ?, ?, ?)
		ON CONFLICT (day, principal, profile, model) DO UPDATE SET
			calls = usage_days.calls + 1,
			failed = usage_days.failed + excluded.failed,
			input_tokens = usage_days.input_tokens + excluded.input_tokens,
			cached_tokens = usage_days.cached_tokens + excluded.cached_tokens,
			output_tokens = usage_days.output_tokens + excluded.output_tokens`,
		dayOf(at), use.Principal, use.Profile, use.Model, failed, use.Input, use.Cached, use.Output).Error
}

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Group is what a report sums by.
type Group string

// The kinds of Group.
const (
	ByPrincipal Group = "principal"
	ByProfile   Group = "profile"
	ByModel     Group = "model"
	ByDay       Group = "day"
)

// keyColumns gives the SQL for the key of each kind of Group.
var keyColumns = map[Group]string{
	ByPrincipal: "principal", ByProfile: "profile", ByDay: "day",
	ByModel: "CASE model WHEN '' THEN '" + profile.ModelPrefix + "' || profile ELSE model END",
}

// Query chooses what a report covers. A zero field other than By leaves nothing out.
type Query struct {
	By Group
	// Since and Until are the first and the last day, as 2006-01-02.
	Since, Until       string
	Principal, Profile string
}

// Row is the sum for one principal, profile, model or day.
type Row struct {
	Key                                     string
	Calls, Failed                           int64
	InputTokens, CachedTokens, OutputTokens int64
}

// Report sums the usage that the caller may see. Days come in order, and other rows with the most tokens first.
func Report(db *gorm.DB, caller access.Principal, query Query) (rows []Row, total Row, err error) {
	columns := []string{keyColumns[query.By] + " AS key"}
	for _, name := range []string{"calls", "failed", "input_tokens", "cached_tokens", "output_tokens"} {
		columns = append(columns, "CAST(SUM("+name+") AS BIGINT) AS "+name)
	}
	chosen := caller.Visible(db).Table("usage_days").Select(columns).Group("key").Order("key")
	for _, filter := range []struct{ condition, value string }{
		{"day >= ?", query.Since}, {"day <= ?", query.Until}, {"principal = ?", query.Principal}, {"profile = ?", query.Profile},
	} {
		if filter.value != "" {
			chosen = chosen.Where(filter.condition, filter.value)
		}
	}
	if err := chosen.Scan(&rows).Error; err != nil {
		return nil, total, err
	}
	if query.By != ByDay {
		slices.SortStableFunc(rows, func(a, b Row) int {
			return cmp.Compare(b.InputTokens+b.OutputTokens, a.InputTokens+a.OutputTokens)
		})
	}
	total.Key = "total"
	for _, row := range rows {
		total.Calls += row.Calls
		total.Failed += row.Failed
		total.InputTokens += row.InputTokens
		total.CachedTokens += row.CachedTokens
		total.OutputTokens += row.OutputTokens
	}
	return rows, total, nil
}
