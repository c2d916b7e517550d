package bridge_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestAFollowUpThatCannotWaitStopsACommandAndThenAnAnswer(t *testing.T) {
	t.Parallel()
	harness.OnEachAgent(t, func(t *testing.T, worker string) {
		dir := harness.Workspace(t)
		plant(t, filepath.Join(dir, "wait.sh"), "echo $$ > pid; exec sleep 3600")
		b, model := serveKind(t, worker,
			fakemodel.Sequence(fakemodel.Shell("sh wait.sh"), holding, fakemodel.Say("Turned."), fakemodel.Say("Later.")),
			harness.Config{"workspace": dir, "permissions": "bypass"})
		id := b.startAgent(api.JobRequest{Prompt: "Rewrite the parser."})
		var pid int
		harness.Eventually(t, "the command runs", func() bool {
			text, _ := os.ReadFile(filepath.Join(dir, "pid"))
			pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
			return pid > 0
		})
		say := func(body string) { require.Equal(t, 202, b.post(jobs+"/"+id+"/messages", body).Status) }

		say(`{"text": "Then add a test."}`)
		say(`{"text": "Only the lexer.", "now": true}`)
		steered := model.Await(1)
		assert.Contains(t, steered.Last().Text(), "Only the lexer.")
		assert.True(t, steered.Contains("Rewrite the parser."))
		assert.False(t, steered.Contains("Then add a test."))
		harness.Eventually(t, "the command has ended", func() bool { return syscall.Kill(pid, 0) != nil })

		say(`{"text": "And in Go.", "now": true}`)
		assert.Equal(t, "Later.", *b.ended(id, api.JobStatusSucceeded).Result)
		var conversation []string
		for _, message := range b.job(id).Messages {
			conversation = append(conversation, message.Text)
		}
		assert.Equal(t,
			[]string{"Rewrite the parser.", "Only the lexer.", "And in Go.", "Turned.", "Then add a test.", "Later."}, conversation)
	})
}

func TestSteeringWithdrawsARequestAndReachesAQueuedJob(t *testing.T) {
	t.Parallel()
	dir := markingFolder(t)
	b, model := serveScript(t, fakemodel.Sequence(mark("one"), fakemodel.Say("Done.")))
	b.post("/v1/bridge/admin/pause", "")
	id := b.startAsking(dir)
	b.post(jobs+"/"+id+"/messages", `{"text": "In red.", "now": true}`)
	b.post("/v1/bridge/admin/resume", "")
	b.asked(id)
	assert.Equal(t, "Mark it.\n\nIn red.", model.Last().Last().Text())

	b.post(jobs+"/"+id+"/messages", `{"text": "Leave it.", "now": true}`)
	b.ended(id, api.JobStatusSucceeded)
	assert.Len(t, b.approvalsOf(id, "withdrawn"), 1)
	assert.NoFileExists(t, filepath.Join(dir, "marks"))
}
