package chat

import (
	"cmp"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// shape fills in what a job runs, as the request's bridge options say.
func shape(spec *jobs.Spec, request turn.Request, options api.BridgeOptions) error {
	spec.Execution = cmp.Or(models.Execution(options.Execution), models.ExecutionInference)
	spec.Background, spec.NativeModel = options.Background, request.Model
	if !spec.Execution.UsesModel() && spec.Execution != models.ExecutionChannel {
		return problem.Invalid("bridge.execution: only a workflow's step can be %s. Choose inference, agent or channel.", spec.Execution)
	}
	if spec.Execution != models.ExecutionAgent && (options.Folder != "" || options.Worktree || options.ReadOnly) {
		return problem.Invalid("bridge: folder, worktree and readOnly need the execution agent.")
	}
	if spec.Execution == models.ExecutionInference {
		spec.Request = request
		return nil
	}

	only := request.Messages[0]
	switch {
	case len(request.System) > 0 || len(request.Messages) > 1 || only.Role != turn.RoleUser || only.HasImage() ||
		only.HasPDF() || strings.TrimSpace(only.Text()) == "":
		return problem.Invalid("messages: the execution %s takes one user message, of text. "+
			"Go on with POST /v1/bridge/jobs/{id}/messages.", spec.Execution)
	case len(request.Tools) > 0 || request.Format.Kind != turn.FormatText:
		return problem.Invalid("tools and response_format: they need the execution inference.")
	case spec.Execution == models.ExecutionChannel && !options.Background:
		return problem.Invalid("bridge.background: a channel job waits for a host, so it must be true.")
	}
	spec.Prompt, spec.Folder = only.Text(), options.Folder
	spec.Worktree, spec.ReadOnly, spec.Fallback = options.Worktree, options.ReadOnly, options.Fallback
	return nil
}
