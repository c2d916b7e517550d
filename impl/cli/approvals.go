package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func approvalsCommand() *cobra.Command {
	return noun("approvals", "Answer what agents have asked", `  switchboard approvals list
  switchboard approvals approve ID`, approvalsListCommand(), approveCommand(), denyCommand())
}

// waitingApprovals returns the newest requests of one job, or of all if the id is empty.
func (c *call) waitingApprovals(ctx context.Context, jobID string) ([]api.Approval, error) {
	page, err := body(c.ListApprovalsWithResponse(ctx, &api.ListApprovalsParams{
		Status: new(api.ApprovalStatusWaiting), JobID: optional(jobID), Limit: new(200),
	}))
	if err != nil {
		return nil, err
	}
	return page.Approvals, nil
}

func waitingApprovalIDs(c *call) ([]string, error) {
	waiting, err := c.waitingApprovals(c.ctx, "")
	return entries(waiting, func(approval api.Approval) (string, string) { return approval.ID, approval.Summary }), err
}

func approvalsListCommand() *cobra.Command {
	var page paging
	var status choice[api.ApprovalStatus]
	command := page.addTo(&cobra.Command{
		Use: "list", Short: "Show each request that waits for a person, in full", Args: cobra.NoArgs,
		Example: `  switchboard approvals list
  switchboard approvals list --status denied`,
		RunE: remote(func(c *call, _ []string) error {
			list, err := body(c.ListApprovalsWithResponse(c.ctx, &api.ListApprovalsParams{
				Status: new(cmp.Or(status.one(), api.ApprovalStatusWaiting)), Limit: &page.limit,
				After: optional(page.cursor),
			}))
			if err != nil {
				return err
			}
			defer c.noteMore(list.NextCursor)
			var text strings.Builder
			for _, approval := range list.Approvals {
				text.WriteString(describeApproval(approval))
			}
			return c.show(list, cmp.Or(strings.TrimPrefix(text.String(), "\n"), "There are none."))
		}),
	})
	choiceFlag(command, &status, "status", "ApprovalStatus", "list this status in place of waiting")
	return command
}

// describeApproval shows all of a request, since nobody should allow what they have seen only a part of.
func describeApproval(approval api.Approval) string {
	what := "to use " + approval.Tool
	switch approval.Kind {
	case api.ApprovalKindQuestion:
		what = "a question"
	case api.ApprovalKindStep:
		what = "whether its run may go on"
	default:
	}
	text := quoted(fmt.Sprintf("%s: the job %s asks %s", approval.ID, shortID(approval.JobID), what),
		cmp.Or(approval.Detail, approval.Summary))
	if approval.Status != api.ApprovalStatusWaiting {
		return text + facts("Status", string(approval.Status), "By", approval.DecidedBy, "Answer", approval.Answer)
	}
	return text + facts("Its kind", strings.Join(approval.Covers, ", "), "Waits until", when(approval.ExpiresAt))
}

// onApproval is a verb that takes an approval's id, and then any words.
func onApproval(use, short, example string, run func(c *call, id, words string) (*api.Approval, error)) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: example,
		Args: cobra.MatchAll(cobra.MinimumNArgs(1), firstGiven), ValidArgsFunction: firstFromServer(waitingApprovalIDs),
		RunE: remote(func(c *call, args []string) error {
			id, err := c.approvalID(args[0])
			if err != nil {
				return err
			}
			approval, err := run(c, id, strings.Join(args[1:], " "))
			if err != nil {
				return err
			}
			return c.show(approval, string(approval.Status))
		}),
	}
}

func approveCommand() *cobra.Command {
	var forJob bool
	command := onApproval("approve ID [ANSWER...]", "Allow a request, or answer a question",
		`  switchboard approvals approve ID --for-job
  switchboard approvals approve ID "Use PostgreSQL"`,
		func(c *call, id, answer string) (*api.Approval, error) {
			return body(c.ApproveApprovalWithResponse(c.ctx, id, api.ApproveRequest{ForJob: forJob, Answer: answer}))
		})
	command.Flags().BoolVar(&forJob, "for-job", false, "allow its kind for the rest of the job")
	return command
}

func denyCommand() *cobra.Command {
	return onApproval("deny ID [REASON...]", "Deny a request. The agent is told the reason, and goes on",
		`  switchboard approvals deny ID "Use the test database"`,
		func(c *call, id, reason string) (*api.Approval, error) {
			return body(c.DenyApprovalWithResponse(c.ctx, id, api.DenyRequest{Reason: reason}))
		})
}
