package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/oapi-codegen/runtime/types"
	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func usageCommand() *cobra.Command {
	var by choice[api.UsageGroup]
	var days int
	var principal, profile string
	command := &cobra.Command{
		Use:   "usage",
		Short: "Show who has used how many calls and tokens",
		Example: `  switchboard usage
  switchboard usage --by day --caller editor --days 7`,
		Args: cobra.NoArgs,
		RunE: remote(func(c *call, _ []string) error {
			if days < 1 || days > 100_000 {
				return usage("--days must be from 1 to 100000")
			}
			group, since := cmp.Or(by.one(), api.UsageGroupPrincipal), types.Date{Time: time.Now().UTC().AddDate(0, 0, 1-days)}
			report, err := body(c.GetUsageWithResponse(c.ctx, &api.GetUsageParams{
				By: &group, Since: &since, Principal: optional(principal),
				Profile: optional(strings.TrimPrefix(profile, "bridge/")),
			}))
			if err != nil {
				return err
			}
			columns := strings.ToUpper(string(group)) + " CALLS FAILED INPUT CACHED OUTPUT"
			text := table(columns, append(report.Rows, report.Total), func(row api.UsageRow) []any {
				return []any{row.Key, row.Calls, row.Failed, row.InputTokens, row.CachedTokens, row.OutputTokens}
			})
			if report.Budget.Per != "" {
				text = endLine(text) + fmt.Sprintf("\nYour budget: %s. It begins anew at %s.",
					budgetCell(report.Budget, report.Spent), when(report.Spent.ResetsAt))
			}
			return c.show(report, text)
		}),
	}
	choiceFlag(command, &by, "by", "UsageGroup", "principal, profile, model or day (default: principal)")
	command.Flags().IntVar(&days, "days", 30, "how many days to cover, with today; they begin at midnight UTC")
	command.Flags().StringVar(&principal, "caller", "", "only the token with this name")
	command.Flags().StringVarP(&profile, "profile", "p", "", "only what this profile served")
	completeFlag(command, "profile", fromServer(profileNames))
	return command
}
