package bridge_test

import (
	"encoding/base64"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestAnAgentSeesThePictureAndReadsTheFileThatCameWithItsTask(t *testing.T) {
	t.Parallel()
	harness.OnEachAgent(t, func(t *testing.T, worker string) {
		dir := harness.Workspace(t)
		path := regexp.MustCompile(`(?m)^/.*/crash report\.log$`)
		b, model := serveAgent(t, worker, dir, func(request *fakemodel.Request) fakemodel.Reply {
			if results := request.Last().Results; len(results) > 0 {
				return fakemodel.Say(results[0].Text)
			}
			return fakemodel.Shell("cat '" + path.FindString(request.Last().Text()) + "'")
		})
		id := b.startAgent(api.JobRequest{
			Prompt: "Fix this.", Images: []string{fakemodel.Picture},
			Files: []api.GivenFile{{Name: "crash report.log", Data: base64.StdEncoding.EncodeToString([]byte("out of tea"))}},
		})
		assert.Contains(t, *b.ended(id, api.JobStatusSucceeded).Result, "out of tea")
		assert.Len(t, model.Await(0).Last().Images, 1)
		assert.Empty(t, b.diff(id).Files)
		assert.NoFileExists(t, path.FindString(model.Await(0).Last().Text()))
	})
}

func TestAFileThatCannotBeGivenIsRefusedByName(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, obeying)
	for given, cause := range map[string]string{
		`"files": [{"name": "../up", "data": ""}]`:                        "Leave its folder out",
		`"files": [{"name": "a", "data": ""}, {"name": "A", "data": ""}]`: "two are named",
		`"files": [{"name": "a", "data": "plain text"}]`:                  "files[0].data",
		`"images": ["data:image/png;base64,AAAA"]`:                        "images[0]",
	} {
		reply := b.post(jobs, `{"prompt": "x", `+given+`}`)
		assert.Equal(t, 400, reply.Status, given)
		assert.Contains(t, reply.Body, cause)
	}
}
