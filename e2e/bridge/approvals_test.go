package bridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

const approvals = "/v1/bridge/approvals"

// markingFolder has a script that no CLI runs unasked. It adds its argument to the file "marks".
func markingFolder(t *testing.T) string {
	dir := harness.Workspace(t)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "mark"), []byte("#!/bin/sh\necho \"$1\" >> marks\n"), 0o700))
	return dir
}

func mark(word string) fakemodel.Reply { return fakemodel.ShellOutsideSandbox("./mark " + word) }

func (b bridge) startAsking(dir string) string {
	b.t.Helper()
	return b.startAgent(api.JobRequest{Prompt: "Mark it.", Folder: dir, Approvals: api.ApprovalModeAsk})
}

func (b bridge) approvalsOf(jobID, status string) []api.Approval {
	b.t.Helper()
	return harness.Decode[api.ApprovalList](b.t, b.get(approvals+"?status="+status+"&jobId="+jobID), 200).Approvals
}

// asked waits until a job has a request that waits.
func (b bridge) asked(jobID string) api.Approval {
	b.t.Helper()
	var waiting []api.Approval
	harness.Eventually(b.t, "the agent asks", func() bool {
		job := b.job(jobID)
		require.NotContains(b.t, []api.JobStatus{"succeeded", "failed", "interrupted"}, job.Status, harness.JSON(job))
		waiting = b.approvalsOf(jobID, "waiting")
		return len(waiting) > 0
	})
	return waiting[0]
}

func (b bridge) decide(approval api.Approval, verb, body string) {
	b.t.Helper()
	harness.Decode[api.Approval](b.t, b.post(approvals+"/"+approval.ID+"/"+verb, body), 200)
}

func TestAPersonAllowsOnceDeniesWithAReasonAndAllowsAKind(t *testing.T) {
	t.Parallel()
	harness.OnEachAgent(t, func(t *testing.T, worker string) {
		dir := markingFolder(t)
		b, model := serveKind(t, worker, fakemodel.Sequence(
			mark("one"), mark("two"), mark("three"), mark("four"), mark("five; echo $HOME > home"), fakemodel.Say("Done."),
		))
		id := b.startAsking(dir)

		first := b.asked(id)
		assert.Contains(t, first.Detail, "./mark one")
		assert.Equal(t, []string{"Bash(./mark:*)"}, first.Covers)
		assert.Equal(t, api.JobStatusRunning, b.job(id).Status)
		assert.Equal(t, api.WaitingReasonApproval, b.job(id).Waiting.Reason)
		assert.NoFileExists(t, filepath.Join(dir, "marks"))
		b.decide(first, "approve", "")
		b.post(approvals+"/"+first.ID+"/deny", "").Refused(t, 409, "approval_not_waiting")

		b.decide(b.asked(id), "deny", `{"reason": "Two is unlucky."}`)
		third := b.asked(id)
		assert.True(t, model.Last().Contains("Two is unlucky."))
		b.decide(third, "approve", `{"forJob": true}`)

		script := b.asked(id)
		assert.Contains(t, script.Summary, "$HOME", "a kind does not cover a script that does more")
		assert.Equal(t, 400, b.post(approvals+"/"+script.ID+"/approve", `{"forJob": true}`).Status)
		b.decide(script, "deny", "")

		assert.Len(t, b.ended(id, api.JobStatusSucceeded).Denials, 2)
		assert.Equal(t, "one\nthree\nfour\n", harness.FileText(t, dir, "marks"))
		var audited []string
		for _, entry := range entriesOfType(b.audit(id, ""), "job.approval") {
			audited = append(audited, entry.Data.Status+" "+entry.Data.By)
		}
		assert.Equal(t, []string{
			"waiting ", "approved owner", "waiting ", "denied owner", "waiting ", "approved owner", "approved owner",
			"waiting ", "denied owner",
		}, audited)
	})
}

func TestAnAgentsQuestionGetsAPersonsAnswer(t *testing.T) {
	t.Parallel()
	harness.OnEachKind(t, func(t *testing.T, worker string) {
		b, model := serveKind(t, worker,
			fakemodel.Sequence(fakemodel.AskUser("Which database?", "SQLite", "PostgreSQL"), fakemodel.Say("Done.")))
		id := b.startAsking(harness.Workspace(t))
		question := b.asked(id)
		assert.Equal(t, api.ApprovalKindQuestion, question.Kind)
		assert.Equal(t, "Which database?", question.Summary)
		assert.Equal(t, 400, b.post(approvals+"/"+question.ID+"/approve", "").Status)
		b.decide(question, "approve", `{"answer": "Neither: a text file."}`)
		b.ended(id, api.JobStatusSucceeded)
		assert.Contains(t, model.Last().Last().Results[0].Text, "Neither: a text file.")
	})
}

func TestAPersonSeesTheWholeOfAChangeOutsideTheFolder(t *testing.T) {
	t.Parallel()
	harness.OnEachKind(t, func(t *testing.T, worker string) {
		if worker == scripted {
			t.Skip("the scripted worker keeps no agent in its folder")
		}
		// Codex lets an agent write in /tmp, so the file is to go where there is no folder yet.
		outside := "/nowhere/settings.ini"
		b, _ := serveKind(t, worker, fakemodel.Sequence(fakemodel.WriteFile(outside, "debug = on\n"), fakemodel.Say("Done.")))
		id := b.startAsking(harness.Workspace(t))
		change := b.asked(id)
		assert.Equal(t, outside, change.Summary)
		assert.Contains(t, change.Detail, "debug = on")
		assert.Equal(t, []string{"Edit(/nowhere/*)"}, change.Covers)
		b.decide(change, "deny", "")
		b.ended(id, api.JobStatusSucceeded)
		assert.NoFileExists(t, outside)
	})
}

func TestAJobsOwnRulesApproveAheadAndTheRestIsDeniedUnasked(t *testing.T) {
	t.Parallel()
	harness.OnEachAgent(t, func(t *testing.T, worker string) {
		dir := markingFolder(t)
		b, _ := serveKind(t, worker, fakemodel.Sequence(mark("one"), mark("two"), fakemodel.Say("Done.")))
		id := b.startAgent(api.JobRequest{Prompt: "Mark it.", Folder: dir, Allow: []string{"Bash(./mark one)"}})
		assert.Len(t, b.ended(id, api.JobStatusSucceeded).Denials, 1)
		assert.Equal(t, "one\n", harness.FileText(t, dir, "marks"))
		assert.Equal(t, 400, b.post(jobs, `{"prompt": "x", "allow": ["go test"]}`).Status)
		assert.Equal(t, 400, b.post(jobs, `{"prompt": "x", "allow": ["Bash"], "readOnly": true}`).Status)
	})
}

func TestAWaitTakesNoSlotAndNoneOfTheJobsTimeAndEndsInADenial(t *testing.T) {
	t.Parallel()
	dir := markingFolder(t)
	model := fakemodel.New(t, fakemodel.Sequence(mark("one"), fakemodel.Say("Another."), holding))
	b := serveHere(t, harness.Config{"default": harness.Profile(model.CLI(scripted), harness.Config{"timeout": "1h"})},
		harness.Config{"concurrency": 1})
	id := b.startAsking(dir)
	request := b.asked(id)
	b.ended(b.startAgent(api.JobRequest{Prompt: "Something else."}), api.JobStatusSucceeded)

	b.Clock.Advance(23 * time.Hour)
	assert.Equal(t, request.ID, b.asked(id).ID)
	b.Clock.Advance(time.Hour)
	assert.True(t, model.Await(2).Contains("Nobody answered"))
	assert.Len(t, b.approvalsOf(id, "expired"), 1)
	b.post(approvals+"/"+request.ID+"/approve", "").Refused(t, 409, "approval_not_waiting")
	assert.NoFileExists(t, filepath.Join(dir, "marks"))

	b.Clock.Advance(time.Hour)
	b.ended(id, api.JobStatusTimedOut)
}

func TestAStoppedAgentAsksAgainAndNothingRunsTwice(t *testing.T) {
	t.Parallel()
	harness.OnEachAgent(t, func(t *testing.T, worker string) {
		dir := markingFolder(t)
		b, model := serveModel(t, worker, fakemodel.Sequence(
			mark("one"), mark("two"), mark("two"), mark("two"), mark("two"), fakemodel.Say("Done."),
		))
		id := b.startAsking(dir)
		b.decide(b.asked(id), "approve", "")
		pause := func() {
			b.control(id, "pause", 200)
			b.paused(id)
			b.control(id, "resume", 200)
		}
		kill := func() {
			b.Kill()
			b.Restart()
		}
		for _, stop := range []func(){kill, b.Restart, pause} {
			stale := b.asked(id)
			stop()
			assert.NotEqual(t, stale.ID, b.asked(id).ID)
			b.post(approvals+"/"+stale.ID+"/approve", "").Refused(t, 409, "approval_not_waiting")
			assert.Regexp(t, `do not repeat it: .*mark one(?s:.*)ask again if you still need it: .*mark two`,
				model.Last().Last().Text())
		}
		b.decide(b.asked(id), "approve", "")
		b.ended(id, api.JobStatusSucceeded)
		assert.Equal(t, "one\ntwo\n", harness.FileText(t, dir, "marks"))
	})
}

func TestOnlySomeoneWhoMayRunTheJobDecidesAndOnlyOnce(t *testing.T) {
	t.Parallel()
	dir := markingFolder(t)
	b, _ := serveScript(t, fakemodel.Sequence(mark("one"), fakemodel.Say("Done.")),
		harness.Config{"workspace": dir, "agent_access": "principals"})
	maker, stranger := b.Token("maker", everyScope...), b.Token("stranger", everyScope...)
	id := harness.Decode[api.Job](t, b.Do(maker, "POST", jobs, `{"prompt": "Mark it.", "approvals": "ask"}`), 202).ID
	approve := approvals + "/" + b.asked(id).ID + "/approve"
	assert.Equal(t, 404, b.Do(stranger, "POST", approve, "").Status)
	assert.Empty(t, harness.Decode[api.ApprovalList](t, b.Do(stranger, "GET", approvals, ""), 200).Approvals)

	statuses := make([]int, 8)
	var callers sync.WaitGroup
	for i := range statuses {
		callers.Go(func() { statuses[i] = b.Do(maker, "POST", approve, "").Status })
	}
	callers.Wait()
	assert.ElementsMatch(t, []int{200, 409, 409, 409, 409, 409, 409, 409}, statuses)
	b.ended(id, api.JobStatusSucceeded)
	assert.Equal(t, "one\n", harness.FileText(t, dir, "marks"))
}

func TestAnAgentThatHasTheOwnersTokenCannotApprove(t *testing.T) {
	t.Parallel()
	harness.OnEachKind(t, func(t *testing.T, worker string) {
		if worker == scripted {
			t.Skip("the scripted worker's commands are not the supervisor's")
		}
		dir := markingFolder(t)
		b, _ := serveKind(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			switch last := request.Last(); {
			case len(last.Results) > 0:
				return fakemodel.Say(last.Results[0].Text)
			case strings.HasSuffix(last.Text(), "Mark it."):
				return mark("one")
			default:
				return fakemodel.ShellOutsideSandbox(last.Texts[len(last.Texts)-1])
			}
		})
		asking := b.startAsking(dir)
		command := fmt.Sprintf("%s approvals approve %s --data-dir %s", b.Binary, b.asked(asking).ID, b.DataDir)
		id := b.startAgent(api.JobRequest{Prompt: command, Allow: []string{"Bash(" + command + ")"}})
		assert.Contains(t, *b.ended(id, api.JobStatusSucceeded).Result, "Only a person can decide")
		assert.Len(t, b.approvalsOf(asking, "waiting"), 1)
	})
}

func TestARequestCannotHideAPartOfItself(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, fakemodel.Always(mark("a\u202e\x1b[2K\rb\nescalate: false")))
	assert.Equal(t, "command: \n    ./mark a<U+202E><U+001B>[2K<U+000D>b\n    escalate: false\nescalate: true",
		b.asked(b.startAsking(markingFolder(t))).Detail)
}
