//go:build integration

package ops_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestThreeNodesFireAScheduleOnceAndAnyOfThemTakesItsApproval(t *testing.T) {
	t.Parallel()
	nodes := startNodes(t, fakemodel.New(t, echo), config{}, config{}, config{})
	const path = "/v1/bridge/admin/schedules/often"
	nodes[0].must("PUT", "/v1/bridge/admin/templates/t",
		`{"id": "t", "steps": [{"id": "ask", "approval": "Go?"}, {"id": "do", "run": "true"}]}`)
	// Each change of its times adds a task, so several come due at the same moment, for any node to take.
	var schedule api.Schedule
	for i := range 9 {
		request := fmt.Sprintf(`{"cron": "* * * * *", "templateId": "t", "timezone": "Etc/GMT+%d"}`, i)
		schedule = harness.Decode[api.Schedule](t, nodes[i%3].must("PUT", path, request), 200)
	}
	harness.Eventually(t, "the schedule has fired", func() bool {
		schedule = harness.Decode[api.Schedule](t, nodes[1].get(path), 200)
		return schedule.LastRun.ID != ""
	})
	nodes[1].must("POST", path+"/pause", "")

	waiting := harness.Decode[api.ApprovalList](t, nodes[2].get("/v1/bridge/approvals"), 200).Approvals
	require.Len(t, waiting, 1)
	nodes[2].must("POST", "/v1/bridge/approvals/"+waiting[0].ID+"/approve", "")
	run := harness.Decode[api.WorkflowRun](t, nodes[0].get("/v1/bridge/workflow-runs/"+schedule.LastRun.ID+"?wait=90"), 200)
	assert.Equal(t, api.JobStatusSucceeded, run.Status)
	assert.Len(t, harness.Decode[api.WorkflowRunList](t, nodes[0].get("/v1/bridge/workflow-runs"), 200).Runs, 1)
	assert.Empty(t, harness.Decode[api.Schedule](t, nodes[0].get(path), 200).Missed, "no second firing met the first one's run")
}
