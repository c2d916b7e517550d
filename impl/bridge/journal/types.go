package journal

import "github.com/switchboard/switchboard/models"

// Type names a kind of audit entry or event. docs/audit.md describes each.
type Type string

// The types, beside those of JobStatus and RunStatus.
const (
	JobResumed    Type = "job.resumed"
	JobSession    Type = "job.session"
	JobProgress   Type = "job.progress"
	JobMessage    Type = "job.message"
	JobDenial     Type = "job.denial"
	JobApproval   Type = "job.approval"
	JobSubagent   Type = "job.subagent"
	JobCompaction Type = "job.compaction"
	JobWork       Type = "job.work"
	JobRateLimit  Type = "job.rate_limit"
	JobMoved      Type = "job.moved"

	ToolRequested       Type = "tool.requested"
	ToolFinished        Type = "tool.finished"
	ClientToolRequested Type = "client.tool_requested"
	// jobTool is the one event that stands for the three entries above.
	jobTool Type = "job.tool"

	ClientRequestReported Type = "client.tool_request_reported"
	ClientResultReported  Type = "client.tool_result_reported"
	HostClaimed           Type = "host.claimed"
	JobChanges            Type = "job.changes"
)

// JobStatus is the type for a job's change to a status.
func JobStatus(status models.JobStatus) Type { return Type("job." + status) }

// RunStatus is the type for a workflow run's change to a status.
func RunStatus(status models.JobStatus) Type { return Type("workflow." + status) }

// event returns the event that announces an entry of this type. It is empty for an entry that is only audited.
func (t Type) event() Type {
	switch t {
	case ToolRequested, ToolFinished, ClientToolRequested:
		return jobTool
	case ClientRequestReported, ClientResultReported, HostClaimed, JobChanges:
		return ""
	default:
		return t
	}
}
