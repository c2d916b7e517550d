package cli

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
)

// shortIDLength is how much of the end of a job's id is shown as its short form. Its branch ends in the same characters.
const shortIDLength = 8

func shortID(id string) string { return id[max(0, len(id)-shortIDLength):] }

var partOfID = regexp.MustCompile(`^[0-9a-f-]{4,35}$`)

// jobID completes the start or the end of a job's id. Anything else is left for the server to judge.
func (c *call) jobID(typed string) (string, error) {
	part := strings.ToLower(strings.TrimSpace(typed))
	if !partOfID.MatchString(part) {
		return part, nil
	}
	page, err := body(c.ListJobsWithResponse(c.ctx, &api.ListJobsParams{Q: &part, Limit: new(200)}))
	if err != nil {
		return "", err
	}
	var ids []string
	for _, job := range page.Jobs {
		if strings.HasPrefix(job.ID, part) || strings.HasSuffix(job.ID, part) { // the search finds words of prompts too
			ids = append(ids, job.ID)
		}
	}
	return onlyOne("job", part, ids)
}

// runID is jobID for the newest runs.
func (c *call) runID(typed string) (string, error) {
	part := strings.ToLower(strings.TrimSpace(typed))
	if !partOfID.MatchString(part) {
		return part, nil
	}
	page, err := body(c.ListWorkflowRunsWithResponse(c.ctx, &api.ListWorkflowRunsParams{Limit: new(200)}))
	if err != nil {
		return "", err
	}
	var ids []string
	for _, run := range page.Runs {
		if strings.HasPrefix(run.ID, part) || strings.HasSuffix(run.ID, part) {
			ids = append(ids, run.ID)
		}
	}
	return onlyOne("recent run", part, ids)
}

var startOfApprovalID = regexp.MustCompile(`^(apr_)?([a-z2-7]{4,23})$`)

// approvalID completes the start of a waiting approval's id.
func (c *call) approvalID(typed string) (string, error) {
	part := strings.ToLower(strings.TrimSpace(typed))
	found := startOfApprovalID.FindStringSubmatch(part)
	if found == nil {
		return part, nil
	}
	waiting, err := c.waitingApprovals(c.ctx, "")
	if err != nil {
		return "", err
	}
	var ids []string
	for _, approval := range waiting {
		if strings.HasPrefix(approval.ID, "apr_"+found[2]) {
			ids = append(ids, approval.ID)
		}
	}
	return onlyOne("waiting request", part, ids)
}

func onlyOne(what, part string, ids []string) (string, error) {
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("there is no %s with %s in its id", what, part)
	case 1:
		return ids[0], nil
	default:
		return "", usage("%s is in the id of more than one %s, such as %s and %s", part, what, ids[0], ids[1])
	}
}
