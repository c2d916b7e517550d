package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

// budgetFlags are the flags that make a budget.
type budgetFlags struct {
	calls, tokens int64
	per           choice[api.BudgetPeriod]
}

func (f *budgetFlags) addTo(command *cobra.Command) {
	command.Flags().Int64Var(&f.calls, "calls", 0, "the most calls in a period")
	command.Flags().Int64Var(&f.tokens, "tokens", 0, "the most input and output tokens in a period")
	choiceFlag(command, &f.per, "per", "BudgetPeriod", "the budget's period: day, week or month (default: day)")
}

// budget is zero if no flag was given.
func (f *budgetFlags) budget(command *cobra.Command) (api.Budget, error) {
	given := command.Flags().Changed
	if given("calls") && f.calls < 1 || given("tokens") && f.tokens < 1 { // zero must not come to mean no limit
		return api.Budget{}, usage("--calls and --tokens must be above zero")
	}
	if !given("calls") && !given("tokens") {
		if given("per") {
			return api.Budget{}, usage("--per needs --calls or --tokens")
		}
		return api.Budget{}, nil
	}
	return api.Budget{Calls: f.calls, Tokens: f.tokens, Per: cmp.Or(f.per.one(), api.BudgetPeriodDay)}, nil
}

func tokensBudgetCommand() *cobra.Command {
	var flags budgetFlags
	var none bool
	command := onOne("tokens budget NAME", "Replace the budget of the tokens with this name", tokenNames,
		func(c *call, name string) error {
			budget, err := flags.budget(c.command)
			if err != nil {
				return err
			}
			if none != (budget.Per == "") {
				return usage("give --calls or --tokens, or else --none")
			}
			if !none && !c.command.Flags().Changed("per") {
				if budget.Per, err = c.budgetPeriod(name); err != nil {
					return err
				}
			}
			list, err := body(c.SetTokenBudgetWithResponse(c.ctx, api.BudgetRequest{ID: name, Budget: budget}))
			if err != nil {
				return err
			}
			return c.showTokens(list)
		})
	command.Example += " --calls 500 --per day\n  switchboard tokens budget NAME --none"
	flags.addTo(command)
	command.Flag("per").Usage = "the budget's period: day, week or month (default: the present one, or else day)"
	command.Flags().BoolVar(&none, "none", false, "take the budget away")
	return command
}

// budgetPeriod is the longest period among the budgets of the tokens with this name, or a day if they have none.
func (c *call) budgetPeriod(name string) (api.BudgetPeriod, error) {
	list, err := body(c.ListTokensWithResponse(c.ctx))
	if err != nil {
		return "", err
	}
	for _, period := range []api.BudgetPeriod{api.BudgetPeriodMonth, api.BudgetPeriodWeek} {
		if slices.ContainsFunc(list.Tokens, func(t api.TokenInfo) bool { return t.ID == name && !t.Revoked && t.Budget.Per == period }) {
			return period, nil
		}
	}
	return api.BudgetPeriodDay, nil
}

// budgetCell is as in "12 of 500 calls a day". It is empty for no budget.
func budgetCell(budget api.Budget, spent api.Spent) string {
	var limits []string
	if budget.Calls > 0 {
		limits = append(limits, fmt.Sprintf("%d of %d calls a %s", spent.Calls, budget.Calls, budget.Per))
	}
	if budget.Tokens > 0 {
		limits = append(limits, fmt.Sprintf("%d of %d tokens a %s", spent.Tokens, budget.Tokens, budget.Per))
	}
	return strings.Join(limits, ", ")
}

// expiry reads a length of time from now, or the last day on which a token works.
func expiry(typed string, now time.Time) (time.Time, error) {
	text := strings.ToLower(strings.TrimSpace(typed))
	if day, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		return day.AddDate(0, 0, 1), nil
	}
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return now.AddDate(0, 0, int(days)), nil
		}
	}
	length, err := time.ParseDuration(text)
	if err != nil {
		return now, usage("--expires takes a length such as 12h or 30d, or a last day such as 2027-03-31")
	}
	return now.Add(length), nil
}
