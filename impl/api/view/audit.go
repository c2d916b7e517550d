package view

import (
	"encoding/json"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/journal"
)

// AuditEntries renders a page's entries, with whatever payloads it holds.
func AuditEntries(page journal.AuditPage) ([]api.AuditEntry, error) {
	entries := make([]api.AuditEntry, len(page.Entries))
	for i, row := range page.Entries {
		entries[i] = api.AuditEntry{
			ID: row.ID, JobID: row.JobID, AttemptID: row.AttemptID, SessionID: row.SessionID, Type: row.Type,
			Source:    api.AuditEntrySource(row.Source),
			CreatedAt: row.CreatedAt, Data: api.Detail{Input: page.Payloads[row.Input], Output: page.Payloads[row.Output]},
		}
		if err := json.Unmarshal(row.Data, &entries[i].Data); err != nil {
			return nil, err
		}
	}
	return entries, nil
}
