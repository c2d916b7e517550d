package jobs

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/jobsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/bridge/usage"
	"github.com/switchboard/switchboard/impl/platform/access"
)

// GetUsage sums up what the caller has used, and says where its budget stands.
func (h Handlers) GetUsage(ctx context.Context, request jobsapi.GetUsageRequestObject) (jobsapi.GetUsageResponseObject, error) {
	caller, p, db := access.Caller(ctx), request.Params, h.Engine.Store.DB.Read(ctx)
	query := usage.Query{
		By:        usage.Group(gateway.Or(p.By, api.UsageGroupPrincipal)),
		Principal: gateway.Or(p.Principal, ""), Profile: gateway.Or(p.Profile, ""),
	}
	if p.Since != nil {
		query.Since = p.Since.String()
	}
	if p.Until != nil {
		query.Until = p.Until.String()
	}
	rows, total, err := usage.Report(db, caller, query)
	if err != nil {
		return nil, err
	}
	report := jobsapi.GetUsage200JSONResponse{Rows: gateway.Each(rows, usageRow), Total: usageRow(total)}
	standing, err := h.Engine.Budgets.Standing(db, caller.TokenID)
	report.Budget, report.Spent = view.Budget(standing)
	return report, err
}

func usageRow(row usage.Row) api.UsageRow {
	return api.UsageRow{
		Key: row.Key, Calls: row.Calls, Failed: row.Failed,
		InputTokens: row.InputTokens, CachedTokens: row.CachedTokens, OutputTokens: row.OutputTokens,
	}
}
