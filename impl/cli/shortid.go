package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
)

// shortIDLength is how much of the end of a job's id is shown as its short form. Its branch ends in the same characters.
const shortIDLength = 8

func shortID(id string) string { return id[max(0, len(id)-shortIDLength):] }

var partOfID = regexp.MustCompile(`^[0-9a-f-]{4,35}$`)

// completeID completes the start or the end of an id from among some candidates. Anything else is left for the server
// to judge.
func completeID(what, typed string, candidates func(part string) ([]string, error)) (string, error) {
	part := strings.ToLower(strings.TrimSpace(typed))
	if !partOfID.MatchString(part) {
		return part, nil
	}
	ids, err := candidates(part)
	if err != nil {
		return "", err
	}
	return onlyOne(what, part, slices.DeleteFunc(ids, func(id string) bool {
		return !strings.HasPrefix(id, part) && !strings.HasSuffix(id, part)
	}))
}

func (c *call) jobID(typed string) (string, error) {
	return completeID("job", typed, func(part string) (ids []string, err error) {
		page, err := body(c.ListJobsWithResponse(c.ctx, &api.ListJobsParams{Q: &part, Limit: new(200)}))
		if err != nil {
			return nil, err
		}
		for _, job := range page.Jobs {
			ids = append(ids, job.ID)
		}
		return ids, nil
	})
}

// runID knows only the newest runs, since runs cannot be searched.
func (c *call) runID(typed string) (string, error) {
	return completeID("recent run", typed, func(string) (ids []string, err error) {
		page, err := body(c.ListWorkflowRunsWithResponse(c.ctx, &api.ListWorkflowRunsParams{Limit: new(200)}))
		if err != nil {
			return nil, err
		}
		for _, run := range page.Runs {
			ids = append(ids, run.ID)
		}
		return ids, nil
	})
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
