package view

import (
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
)

// Diff renders what a job or a run has changed.
func Diff(diff workspace.Diff) api.Diff {
	files := gateway.Each(diff.Files, func(file workspace.FileChange) api.FileChange {
		return api.FileChange{
			Path: file.Path, AttemptID: file.AttemptID, Status: api.FileChangeStatus(file.Status),
			Additions: file.Additions, Deletions: file.Deletions,
			Patch: file.Patch, Omitted: api.FileChangeOmitted(file.Omitted),
		}
	})
	return api.Diff{Files: files, More: diff.More, Unknown: diff.Unknown}
}
