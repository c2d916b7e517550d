package bridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
)

// saveTemplate stores the template t, whose other fields are given in YAML.
func (b bridge) saveTemplate(fields string) harness.Reply {
	b.t.Helper()
	template := object{"id": "t"}
	require.NoError(b.t, yaml.Unmarshal([]byte(fields), &template))
	return b.Do(b.OwnerToken, "PUT", templates+"/t", harness.JSON(template))
}

// runTemplate saves a template and starts a run of it.
func (b bridge) runTemplate(fields string, inputs map[string]string) string {
	b.t.Helper()
	harness.Decode[api.Template](b.t, b.saveTemplate(fields), 200)
	return b.startRun(inputs).ID
}

// stepJob waits until a step has a job, and returns the id of that.
func (b bridge) stepJob(runID, stepID string) (jobID string) {
	b.t.Helper()
	harness.Eventually(b.t, "the step "+stepID+" has begun", func() bool {
		reply := b.get(runs + "/" + runID)
		run := harness.Decode[api.WorkflowRun](b.t, reply, 200)
		jobID = run.Steps[slices.IndexFunc(run.Steps, func(step api.WorkflowStep) bool { return step.ID == stepID })].JobID
		if jobID == "" && run.Blocked {
			require.FailNow(b.t, "the run is blocked", "%s%s", reply.Body, b.get(jobs+"/"+run.JobIds[len(run.JobIds)-1]).Body)
		}
		return jobID != ""
	})
	return jobID
}

func cleanRepository(t *testing.T) string {
	dir := gittest.New(t)
	gittest.Shell(t, dir, "git commit -qam Ready")
	return dir
}

func TestACommandGetsInputsAndResultsAsTextAndIsJudgedByItsExitCode(t *testing.T) {
	t.Parallel()
	dir := harness.Workspace(t)
	b, model := serveScript(t, fakemodel.Always(fakemodel.Say("`touch answer`")), harness.Config{"workspace": dir})
	const note = "'; touch quote; \"$(touch dollar)\" * {{steps.say}}\n\n  indented"
	long := strings.Repeat("x", 200_000)
	id := b.runTemplate(`
inputs: [my-note, long]
steps:
  - {id: say, prompt: Speak.}
  - {id: echo, run: "printf '%s|%s' \"$INPUT_MY_NOTE\" \"$STEP_SAY\"\r\n"}
  - {id: flood, run: 'cat "$RUN_FILES/INPUT_LONG"; echo end; sleep 600 &'}
  - {id: fail, run: 'echo first; echo second >&2; sh -c "exit 3"; echo third'}
  - {id: never, prompt: "{{steps.fail}}"}`, map[string]string{"my-note": note, "long": long})

	run := b.runEnded(id, api.JobStatusFailed)
	assert.Equal(t, note+"|`touch answer`", *b.job(run.Steps[1].JobID).Result)
	made, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, made)
	flood := *b.job(run.Steps[2].JobID).Result
	assert.True(t, strings.HasPrefix(flood, "[The start") && strings.HasSuffix(flood, "xend") && len(flood) < 66_000)
	failed := b.job(run.Steps[3].JobID)
	assert.Equal(t, "The command failed (exit status 3). first\nsecond", failed.Error)
	assert.Contains(t, harness.JSON(b.audit(failed.ID, "?includePayloads=true")), `"output":"first\nsecond"`)
	assert.Len(t, model.Requests(), 1)

	tooLong := b.runTemplate(`{inputs: [long], steps: [{id: a, run: 'echo "$INPUT_LONG"'}]}`, map[string]string{"long": long})
	assert.Contains(t, b.job(b.runEnded(tooLong, api.JobStatusFailed).JobIds[0]).Error, "$RUN_FILES/INPUT_LONG")
}

func TestACommandIsStoppedByItsTimeoutAndNeverStartedAgainUnasked(t *testing.T) {
	t.Parallel()
	dir := harness.Workspace(t)
	b, _ := serveScript(t, obeying, harness.Config{"workspace": dir})
	id := b.runTemplate(`steps: [{id: a, timeout: 10m, run: 'echo $$ >> starts; exec sleep 600'}]`, nil)
	started := func(times int) (pid int) {
		harness.Eventually(t, "the command runs", func() bool {
			text, _ := os.ReadFile(filepath.Join(dir, "starts"))
			pids := strings.Fields(string(text))
			if len(pids) == times {
				pid, _ = strconv.Atoi(pids[times-1])
			}
			return pid > 0
		})
		return pid
	}
	started(1)
	b.Restart()
	b.runEnded(id, api.JobStatusInterrupted)

	b.control(b.stepJob(id, "a"), "retry", 202)
	pid := started(2)
	b.Clock.Advance(10 * time.Minute)
	b.runEnded(id, api.JobStatusTimedOut)
	assert.Error(t, syscall.Kill(pid, 0), "it has ended")
}

func TestAQuotaHoldsNoCommand(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, fakemodel.Always(fakemodel.Exhausted(time.Now().Add(time.Hour))))
	b.paused(b.startAgent(api.JobRequest{Prompt: "Work."}))
	b.runEnded(b.runTemplate(`steps: [{id: a, run: "true"}]`, nil), api.JobStatusSucceeded)
}

func TestAFailedCheckGoesBackToTheSameSessionUntilItsRetriesAreUsed(t *testing.T) {
	t.Parallel()
	dir := cleanRepository(t)
	b, model := serveScript(t, fakemodel.Sequence(
		fakemodel.Say("First."), fakemodel.Say("Second."), fakemodel.Shell("echo green > state"), fakemodel.Say("Third."),
	), harness.Config{"workspace": dir})
	id := b.runTemplate(`
worktree: true
steps:
  - {id: write, prompt: Write it., check: {run: "test -f state || { echo 'state is missing'; exit 1; }", retries: 1}}
  - {id: merge, merge: true}`, nil)

	run := b.runEnded(id, api.JobStatusFailed)
	assert.Equal(t, "check_failed", b.job(run.JobIds[0]).ErrorCode)
	assert.Len(t, run.JobIds, 1, "red tests never reach the merge")
	require.Len(t, model.Requests(), 2)
	assert.Contains(t, model.Last().Last().Text(), "<output>\nstate is missing\n</output>")
	assert.Equal(t, "First.", model.Last().Turns[1].Text())

	b.post(jobs+"/"+run.JobIds[0]+"/retry", `{"continue": true}`)
	assert.Equal(t, api.WorkChoiceMerged, b.runEnded(id, api.JobStatusSucceeded).Work)
	assert.Equal(t, "green\n", harness.FileText(t, dir, "state"))
}

func TestACheckThatHangsCountsAsAFailure(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(fakemodel.Say("Done.")), harness.Config{"workspace": harness.Workspace(t)})
	id := b.runTemplate(`steps: [{id: a, prompt: Go., check: {run: "test -f tried || { touch tried; sleep 600; }", timeout: 1s}}]`, nil)
	b.runEnded(id, api.JobStatusSucceeded)
	assert.Contains(t, model.Last().Last().Text(), "did not end within 1s")
}

func TestTheStepsOfARunShareOneWorktreeWhichIsSetUpOnce(t *testing.T) {
	t.Parallel()
	dir, log := cleanRepository(t), filepath.Join(t.TempDir(), "setups")
	b, _ := serveScript(t, obeying, harness.Config{"workspace": dir, "worktree": harness.Config{"setup": "echo x >> " + log}})
	const template = `
worktree: true
steps:
  - {id: write, prompt: "echo one > made.txt"}
  - {id: left, run: "cat made.txt > left.txt"}
  - {id: right, needs: [write], prompt: "cat made.txt > right.txt"}
  - {id: ask, needs: [left, right], approval: "Good? {{steps.write}}"}
  - {id: last, run: "cat left.txt right.txt"}`
	id := b.runTemplate(template, nil)
	question := b.asked(b.stepJob(id, "ask"))
	assert.Equal(t, "Good? Done.", question.Detail)
	assert.Equal(t, []string{"left.txt added +1 -0", "made.txt added +1 -0", "right.txt added +1 -0"},
		outlineOf(harness.Decode[api.Diff](t, b.get(runs+"/"+id+"/diff"), 200)))
	for _, early := range []string{runs + "/" + id + "/merge", jobs + "/" + b.stepJob(id, "write") + "/discard"} {
		b.post(early, "").Refused(t, 409, "not_ended")
	}

	b.decide(question, "approve", "")
	run := b.runEnded(id, api.JobStatusSucceeded)
	assert.Equal(t, "one\none", *b.job(run.Steps[4].JobID).Result)
	assert.Equal(t, "x\n", harness.FileText(t, log))
	assert.NoFileExists(t, filepath.Join(dir, "made.txt"))
	assert.Equal(t, api.AgentOutcome{Branch: "switchboard/t-" + id[28:]}, run.Outcome)
	assert.Equal(t, api.WorkChoiceMerged, harness.Decode[api.WorkflowRun](t, b.post(runs+"/"+id+"/merge", ""), 200).Work)
	assert.FileExists(t, filepath.Join(dir, "made.txt"))
	assert.Len(t, harness.Decode[api.Diff](t, b.get(runs+"/"+id+"/diff"), 200).Files, 3)

	gittest.Shell(t, dir, "git rm -q left.txt; git commit -qm Less")
	denied := b.startRun(nil).ID
	b.decide(b.asked(b.stepJob(denied, "ask")), "deny", `{"reason": "No."}`)
	b.runEnded(denied, api.JobStatusFailed)
	b.Do(b.OwnerToken, "DELETE", runs+"/"+denied, "").Refused(t, 409, "work_remains")
	assert.Equal(t, 200, b.post(runs+"/"+denied+"/discard", "").Status)
	b.post(jobs+"/"+b.stepJob(denied, "ask")+"/retry", "").Refused(t, 409, "invalid_retry")
	for _, id := range []string{id, denied} {
		assert.Equal(t, 204, b.Do(b.OwnerToken, "DELETE", runs+"/"+id, "").Status)
	}
	assert.Empty(t, gittest.Shell(t, dir, "git branch --list 'switchboard/*'"))
	assert.NoDirExists(t, filepath.Join(dir, ".switchboard"))
}

func TestAMergeStepThatIsRefusedCanBeRetriedAndLaterStepsSeeItsResult(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t)
	b, _ := serveScript(t, obeying, harness.Config{"workspace": dir})
	id := b.runTemplate(`
worktree: true
steps: [{id: make, run: "echo one > made.txt"}, {id: merge, merge: true}, {id: after, run: "pwd; cat made.txt"}]`, nil)
	merge := b.runEnded(id, api.JobStatusFailed).Steps[1].JobID
	assert.Equal(t, "checkout_dirty", b.job(merge).ErrorCode)

	gittest.Shell(t, dir, "git commit -qam Mine; git checkout -q develop")
	b.control(merge, "retry", 202)
	b.runEnded(id, api.JobStatusFailed)
	assert.Contains(t, b.job(merge).Error, "began on the branch main")
	gittest.Shell(t, dir, "git checkout -q main")
	b.control(merge, "retry", 202)
	assert.Equal(t, dir+"\none", *b.job(b.runEnded(id, api.JobStatusSucceeded).Steps[2].JobID).Result)
}

func TestWorkThatWasEditedAndMergedByHandLetsTheRunGoOn(t *testing.T) {
	t.Parallel()
	dir := cleanRepository(t)
	b, _ := serveScript(t, obeying, harness.Config{"workspace": dir, "worktree": harness.Config{"setup": "echo x > given.txt"}})
	id := b.runTemplate(`
worktree: true
steps:
  - {id: make, run: "exec > run.log 2>&1; sleep 1.5; touch given.txt; echo one > made.txt"}
  - {id: ask, approval: "Good?"}
  - {id: merge, merge: true}`, nil)
	ask := b.stepJob(id, "ask")
	b.decide(b.asked(ask), "deny", "")
	plant(t, filepath.Join(b.runEnded(id, api.JobStatusFailed).Outcome.Worktree.Path, "made.txt"), "one\ntwo\n")
	assert.Equal(t, []string{"made.txt added +2 -0"}, outlineOf(harness.Decode[api.Diff](t, b.get(runs+"/"+id+"/diff"), 200)))
	assert.Equal(t, 200, b.post(runs+"/"+id+"/merge", "").Status)
	assert.Equal(t, "one\ntwo\n", harness.FileText(t, dir, "made.txt"))

	b.control(ask, "retry", 202)
	b.decide(b.asked(ask), "approve", "")
	assert.Equal(t, api.WorkChoiceMerged, b.runEnded(id, api.JobStatusSucceeded).Work)
}

func TestAFailureBesideAnApprovalEndsTheRunWhichCannotThenOverlapTheSchedulesNext(t *testing.T) {
	t.Parallel()
	dir := harness.Workspace(t)
	b, _ := serveScript(t, obeying, harness.Config{"workspace": dir})
	b.saveTemplate(`steps: [{id: ask, approval: "Go?"}, {id: test, needs: [], run: "test -f green"}]`)
	b.putSchedule(api.ScheduleRequest{Cron: "0 0 29 2 *"})
	runNow := func() string { return harness.Decode[api.WorkflowRun](t, b.post(nightly+"/run", ""), 202).ID }
	first := runNow()
	b.runEnded(first, api.JobStatusFailed)

	plant(t, filepath.Join(dir, "green"), "")
	second := runNow()
	b.post(jobs+"/"+b.stepJob(first, "test")+"/retry", "").Refused(t, 409, "schedule_busy")
	b.decide(b.asked(b.stepJob(second, "ask")), "approve", "")
	b.runEnded(second, api.JobStatusSucceeded)
	b.control(b.stepJob(first, "test"), "retry", 202)
	b.decide(b.asked(b.stepJob(first, "ask")), "approve", "")
	b.runEnded(first, api.JobStatusSucceeded)
}

func TestACommandDiesWithTheServerAndCannotStartAnother(t *testing.T) {
	t.Parallel()
	dir := harness.Workspace(t)
	b, _ := serveModel(t, scripted, obeying, harness.Config{"workspace": dir})
	script := fmt.Sprintf("%s workflows run t -d --data-dir %s 2> refusal || true; echo $$ > pid; sleep 600", b.Binary, b.DataDir)
	b.runTemplate(harness.JSON(object{"steps": []object{{"id": "a", "run": script}}}), nil)
	var pid int
	harness.Eventually(t, "the command runs", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	assert.Contains(t, harness.FileText(t, dir, "refusal"), "Only a person")
	b.Kill()
	assert.Eventually(t, func() bool { return syscall.Kill(pid, 0) != nil }, process.SignInGrace/2, 10*time.Millisecond,
		"it is not given the time that a CLI has to save its sign-in")
}

func TestAnApprovalStepWaitsForDaysWithNoSlotAndThenExpires(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("Done.")))
	b := serveHere(t, harness.Config{"default": harness.Profile(model.CLI(scripted))}, harness.Config{"concurrency": 1})
	id := b.runTemplate(`steps: [{id: ask, approval: "Go on?"}, {id: then, prompt: "{{steps.ask}}"}]`, nil)
	job := b.stepJob(id, "ask")
	first := b.asked(job)
	b.ended(b.startAgent(api.JobRequest{Prompt: "Other work."}), api.JobStatusSucceeded)
	b.Clock.Advance(6 * 24 * time.Hour)
	b.Restart()
	assert.Equal(t, first.ID, b.asked(job).ID)
	b.Clock.Advance(24 * time.Hour)
	b.runEnded(id, api.JobStatusTimedOut)

	b.control(job, "retry", 202)
	second := b.asked(job)
	assert.Equal(t, api.JobStatusPaused, harness.Decode[api.WorkflowRun](t, b.post(runs+"/"+id+"/pause", ""), 200).Status)
	b.post(approvals+"/"+second.ID+"/approve", "").Refused(t, 409, "approval_not_waiting")
	b.post(runs+"/"+id+"/resume", "")
	b.decide(b.asked(job), "approve", "")
	b.runEnded(id, api.JobStatusSucceeded)
	assert.Equal(t, "Approved by owner.", model.Last().Last().Text())
}

func TestABadStepIsRefusedWhenItIsSavedByName(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	for template, cause := range map[string]string{
		`steps: [{id: bad}]`:                                                                                 "exactly one of",
		`steps: [{id: bad, prompt: x, run: y}]`:                                                              "exactly one of",
		`steps: [{id: bad, run: " "}]`:                                                                       "empty",
		`steps: [{id: bad, run: "echo 'open"}]`:                                                              "cannot read",
		`{inputs: [a], steps: [{id: bad, run: "echo {{input.a}}"}]}`:                                         "$INPUT_NAME",
		`{inputs: [a], steps: [{id: bad, run: "rm -r $INPUT_B/"}]}`:                                          "$INPUT_B",
		`{inputs: [a-b, A_b], steps: [{id: bad, run: env}]}`:                                                 "a-b and A_b under one name",
		`steps: [{id: bad, prompt: x, check: {run: "cat $STEP_BAD"}}]`:                                       "$STEP_BAD",
		`steps: [{id: bad, run: x, check: {run: y}}]`:                                                        "no prompt",
		`steps: [{id: bad, run: "make test &> log"}]`:                                                        "bash's own",
		`steps: [{id: bad, prompt: x, check: {run: "if [[ -f a ]]; then exit 1; fi"}}]`:                      "bash's own",
		`steps: [{id: bad, run: "cat <<< text"}]`:                                                            "cannot read",
		`steps: [{id: bad, run: x, readOnly: true}]`:                                                         "readOnly",
		`steps: [{id: bad, run: x, timeout: "10"}]`:                                                          "timeout",
		`steps: [{id: bad, approval: "{{steps.later}}"}]`:                                                    "comes after",
		`steps: [{id: a, prompt: x}, {id: bad, merge: true}]`:                                                "worktree: true",
		`{worktree: true, steps: [{id: bad, merge: true}]}`:                                                  "nothing to merge",
		`{worktree: true, steps: [{id: bad, prompt: x, folder: sub}]}`:                                       "of its own",
		`{worktree: true, steps: [{id: a, run: x}, {id: test, run: y}, {id: bad, merge: true, needs: [a]}]}`: "before test",
	} {
		message := b.saveTemplate(template).Refused(t, 400, "invalid_template").Message
		assert.Contains(t, message, "Step bad ", template)
		assert.Contains(t, message, cause, template)
	}
	assert.Equal(t, 400, b.post(completions, ask("ls", asAgent(object{"execution": "command"}))).Status)
}

func TestEachStarterRuns(t *testing.T) {
	t.Parallel()
	// The user works in a linked worktree, which is ahead of the main one.
	dir := gittest.Shell(t, cleanRepository(t),
		"git worktree add -q ../linked; cd ../linked; echo mine > earlier.txt; git add .; git commit -qm Earlier; pwd")
	model := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
		if text := request.Last().Text(); strings.HasPrefix(text, "echo") {
			return fakemodel.Shell(text)
		}
		return fakemodel.Say("Done.")
	})
	cli := model.CLI(scripted)
	require.NoError(t, os.WriteFile(filepath.Join(cli.Env["PATH"], "make"), []byte("#!/bin/sh\necho all green"), 0o700))
	b := serveHere(t, harness.Config{"default": harness.Profile(cli, harness.Config{"workspace": dir})})
	starters := harness.Decode[api.TemplateList](t, b.get("/v1/bridge/admin/template-starters"), 200).Templates
	require.Len(t, starters, 3)
	for _, starter := range starters {
		name := starter.ID
		starter.ID = "t"
		harness.Decode[api.Template](t, b.Do(b.OwnerToken, "PUT", templates+"/t", harness.JSON(starter)), 200)
		if !starter.Worktree {
			b.runEnded(b.startRun(nil).ID, api.JobStatusSucceeded)
			assert.Regexp(t, `(?s)cross-review.txt.*all green`, model.Last().Last().Text())
			continue
		}
		id := b.startRun(map[string]string{"task": "echo new > " + name + ".txt"}).ID
		b.decide(b.asked(b.stepJob(id, "ask")), "approve", "")
		b.runEnded(id, api.JobStatusSucceeded)
		assert.FileExists(t, filepath.Join(dir, name+".txt"))
	}
	assert.True(t, slices.ContainsFunc(model.Requests(), func(r *fakemodel.Request) bool {
		return strings.Contains(r.Last().Text(), "+++ b/cross-review.txt") && strings.Count(r.Last().Text(), "+++ ") == 1
	}), "the reviewer is shown the change, and nothing else")
}
