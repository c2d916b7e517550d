//go:build integration

package bridge_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// overnight stops at each stage, the first time that it gets there, until the server is killed.
const overnight = `
inputs: [note]
worktree: true
steps:
  - id: write
    prompt: Write the feature.
    check: {run: './stage check; test "$(cat feature.txt)" = right', retries: 2}
  - {id: note, run: './stage note; printf %s "$INPUT_NOTE" > note.txt'}
  - {id: review, profile: reviewer, readOnly: true, prompt: "Review the feature."}
  - {id: ask, approval: "Merge it? {{steps.review}}"}
  - {id: merge, merge: true}`

// nightShift is the model of both CLIs. It writes the feature wrongly at first.
func nightShift(arrive func(stage string) (first bool)) fakemodel.Script {
	return func(request *fakemodel.Request) fakemodel.Reply {
		last := request.Last()
		stage, command := "write", "echo wrong > feature.txt"
		switch text := last.Text(); {
		case strings.Contains(text, "must pass"):
			stage, command = "fix", "echo right > feature.txt"
		case strings.Contains(text, "Review the"):
			stage, command = "review", "cat feature.txt"
		case !strings.Contains(text, "Write the"):
			return fakemodel.Say("I saw: ", last.Results[0].Text)
		}
		if arrive(stage) {
			return holding
		}
		return fakemodel.Shell(command)
	}
}

func TestAScheduledRunIsWrittenFixedReviewedApprovedAndMergedThroughAKillAtEachStage(t *testing.T) {
	t.Parallel()
	harness.OnEachKind(t, func(t *testing.T, worker string) {
		dir, marks := cleanRepository(t), t.TempDir()
		reached := func(stage string) bool { return fileExists(filepath.Join(marks, stage)) }
		model := fakemodel.New(t, nightShift(func(stage string) bool {
			return !reached(stage) && os.WriteFile(filepath.Join(marks, stage), nil, 0o600) == nil
		}))
		// Git runs a file's filter as it writes the file, which holds the merge at its last moment.
		script := fmt.Sprintf("#!/bin/sh\n[ -f %s/$1 ] && exit; : > %[1]s/$1; sleep ${2:-600}\n", marks)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "stage"), []byte(script), 0o700))
		gittest.Shell(t, dir, fmt.Sprintf(`echo 'note.txt filter=slow' > .gitattributes; git add -A; git commit -qm Stage
			git config filter.slow.smudge '[ "$PWD" != %s ] || PATH=%s ./stage merge 2; exec /bin/cat'`, dir, os.Getenv("PATH")))

		writer, reviewer := model.CLI(worker), model.CLI(cmp.Or(map[string]string{"claude": "codex", "codex": "claude"}[worker], worker))
		b := serve(t, harness.Config{
			"default":  harness.Profile(writer, harness.WorkingIn(t, writer, dir)),
			"reviewer": harness.Profile(reviewer, harness.Config{"workspace": dir}),
		})
		const note = "$(touch owned); `touch owned` && touch owned"
		harness.Decode[api.Template](t, b.saveTemplate(overnight), 200)
		id := b.fired(b.putSchedule(api.ScheduleRequest{Cron: "* * * * *", Inputs: map[string]string{"note": note}})).LastRun.ID
		b.post(nightly+"/pause", "")
		killAt := func(stage string) {
			harness.Eventually(t, "the run has reached "+stage, func() bool { return reached(stage) })
			b.Kill()
			b.Restart()
		}

		for _, stage := range []string{"write", "check", "fix", "note", "review"} {
			killAt(stage)
			run := b.runEnded(id, api.JobStatusInterrupted)
			assert.NoFileExists(t, filepath.Join(dir, "feature.txt"))
			require.Equal(t, 202, b.post(jobs+"/"+run.JobIds[len(run.JobIds)-1]+"/retry", `{"continue": true}`).Status)
		}
		question := b.asked(b.stepJob(id, "ask"))
		// A read-only agent runs no command on the scripted worker, nor on Codex where its sandbox cannot start.
		if _, sandboxless := harness.WorkingIn(t, reviewer, dir)["permissions"]; !sandboxless && worker != scripted {
			assert.Contains(t, question.Detail, "right", "the reviewer read what the writer wrote")
		}
		b.Kill()
		b.Restart()
		b.decide(question, "approve", "")
		killAt("merge")

		b.runEnded(id, api.JobStatusSucceeded)
		assert.Equal(t, "right\n", harness.FileText(t, dir, "feature.txt"))
		assert.Equal(t, note, harness.FileText(t, dir, "note.txt"))
		assert.NoFileExists(t, filepath.Join(dir, "owned"))
		assert.Empty(t, gittest.Shell(t, dir, "git status --porcelain; git branch --list 'switchboard/*'"))
		assert.NoDirExists(t, filepath.Join(dir, ".switchboard"))
		assert.Equal(t, 1, b.countRuns())
	})
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
