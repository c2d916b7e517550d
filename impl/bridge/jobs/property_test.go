package jobs_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/jobstest"
	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/precondition"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

// storm throws random calls at an engine whose worker ends in random ways. The seed fixes the calls;
// how they interleave with the attempts is left to the scheduler, and the properties hold however they do.
type storm struct {
	t         *testing.T
	db        *models.DB
	rig       *jobstest.Rig
	workspace string
	random    *rand.Rand
	endings   chan error
	working   sync.Map // by the name in a job's prompt
	runs      []string
	made      int
}

func TestRandomControlCallsKeepEveryInvariant(t *testing.T) {
	t.Parallel()
	seeds := uint64(3)
	if shared.Long() {
		seeds = 30
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := &storm{
				t: t, db: modelstest.Open(t), workspace: gittest.New(t), random: rand.New(rand.NewPCG(seed, 0)),
				endings: make(chan error),
			}
			gittest.Shell(t, s.workspace, "git commit -qam Ready")
			s.start()
			require.NoError(t, s.rig.Flows.PutTemplate(t.Context(), diamond(), precondition.Condition{}))
			require.NoError(t, s.rig.Flows.PutTemplate(t.Context(), guarded(), precondition.Condition{}))
			for range 300 {
				if refusal := s.step(); refusal != nil {
					require.Equal(t, http.StatusConflict, problem.From(refusal).Status, "%v", refusal)
				}
			}
			s.checkEverythingCanFinish()
			s.rig.Stop(t)
			s.checkEventsReplayToTheStoredState()
		})
	}
}

func diamond() models.Template {
	step := func(id string, needs ...string) models.Step {
		return models.Step{
			ID: id, Prompt: "name={{input.name}}-" + id, Profile: profile.Default, ReadOnly: true, Needs: needs,
		}
	}
	return models.Template{
		ID: "diamond", Inputs: []string{"name"},
		Steps: []models.Step{step("a"), step("b", "a"), step("c", "a"), step("d", "b", "c")},
	}
}

// guarded has every kind of step. Its check fails every other time, and its command and its approval stand side by side.
func guarded() models.Template {
	const check = `if [ -f failed ]; then rm failed; else : > failed; exit 1; fi # name=check`
	return models.Template{ID: "guarded", Inputs: []string{"name"}, Worktree: true, Steps: []models.Step{
		{ID: "a", Prompt: "name={{input.name}}", Check: &models.Check{Run: check, Retries: 1}},
		{ID: "b", Run: `echo made > "made-$INPUT_NAME"`},
		{ID: "c", Approval: "Go on?", Needs: []string{"a"}, Timeout: "5m"},
		{ID: "d", Merge: true, Needs: []string{"b", "c"}},
	}}
}

func (s *storm) start() { s.rig = jobstest.Start(s.t, s.db, s.workspace, 4, s.work) }

func (s *storm) work(ctx context.Context, prompt string) (turn.Answer, error) {
	name := prompt[strings.LastIndex(prompt, "name="):]
	_, twice := s.working.LoadOrStore(name, true)
	twice = twice && !strings.HasPrefix(name, "name=check") // a check's complaint is the same in every run
	assert.False(s.t, twice, "two live attempts of %s", name)
	defer s.working.Delete(name)
	select {
	case err := <-s.endings:
		return turn.Answer{Text: "ok", Finish: turn.FinishStop}, err
	case <-ctx.Done():
		return turn.Answer{}, ctx.Err()
	}
}

func (s *storm) step() (err error) {
	ctx, e := s.t.Context(), s.rig.Engine
	s.made++
	name := fmt.Sprint(s.made)
	switch roll := s.random.IntN(100); {
	case roll < 4:
		_, err = e.Submit(ctx, inference(fmt.Sprint("p", roll%2), "name="+name), idempotency.Key{})
	case roll < 8:
		_, err = e.Submit(ctx, agent("name="+name, ""), idempotency.Key{})
	case roll < 11 || len(s.runs) == 0:
		run, err := s.rig.Flows.Submit(ctx, workflows.Spec{
			Principal: owner, TemplateID: pick(s, []string{"diamond", "guarded"}),
			Inputs: map[string]string{"name": name},
		}, idempotency.Key{})
		require.NoError(s.t, err)
		s.runs = append(s.runs, run.ID)
	case roll < 12:
		s.rig.Stop(s.t)
		s.start()
	case roll < 17:
		s.decide(roll > 12)
	case roll < 40:
		s.endAnAttempt()
	case roll < 55:
		controls := []func(context.Context, access.Principal, string) (*workflows.Run, error){
			s.rig.Flows.Pause, s.rig.Flows.Resume, s.rig.Flows.Resume,
		}
		if roll == 54 {
			controls = append(controls, s.rig.Flows.Cancel)
		}
		_, err = pick(s, controls)(ctx, owner, pick(s, s.runs))
	case roll < 60:
		job := pick(s, s.jobs())
		_, err = e.FollowUp(ctx, owner, job.ID, jobs.FollowUp{Text: job.Prompt}, idempotency.Key{})
	case roll < 67:
		_, err = e.Control(ctx, owner, pick(s, s.jobs()).ID, e.Pause)
	case roll < 74:
		_, err = e.Control(ctx, owner, pick(s, s.jobs()).ID, e.Cancel)
	case roll < 85:
		_, err = e.Resume(ctx, owner, pick(s, s.jobs()).ID)
	case roll < 88:
		s.rig.Clock.Advance(time.Minute)
	default:
		_, err = e.Retry(ctx, owner, pick(s, s.jobs()).ID, roll%2 == 0)
	}
	return err
}

func pick[T any](s *storm, from []T) T { return from[s.random.IntN(len(from))] }

func (s *storm) endAnAttempt() {
	past := s.rig.Clock.Now().Add(-time.Minute)
	select {
	case s.endings <- pick(s, []error{
		nil, nil, nil, &turn.Failure{Code: turn.FailCLICrashed}, &turn.Failure{Code: turn.FailQuota, RetryAt: past},
		&turn.Failure{Code: turn.FailProvider},
	}):
	default:
	}
}

// decide answers every approval that waits. One may expire meanwhile.
func (s *storm) decide(allow bool) {
	approvals := s.rig.Engine.Approvals
	waiting, _, err := approvals.List(s.t.Context(), owner, jobs.ApprovalFilter{Status: models.ApprovalWaiting, Limit: 200})
	require.NoError(s.t, err)
	for _, approval := range waiting {
		if _, err := approvals.Decide(s.t.Context(), owner, approval.ID, jobs.Verdict{Allow: allow}); err != nil {
			require.Equal(s.t, "approval_not_waiting", problem.From(err).Code)
		}
	}
}

func (s *storm) jobs() (jobs []*models.Job) {
	require.NoError(s.t, s.db.Read(s.t.Context()).Order("id").Find(&jobs).Error)
	return jobs
}

// checkEverythingCanFinish shows that no order of calls has left anything stuck.
func (s *storm) checkEverythingCanFinish() {
	ctx, e := s.t.Context(), s.rig.Engine
	close(s.endings)
	// Git and the database are slow on a busy machine, so only a minute in which no job succeeds counts as being stuck.
	finished := map[string]bool{}
	for deadline, done := time.Now().Add(time.Minute), false; !done; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("something is stuck:\n" + s.unfinished())
		}
		done = true
		s.rig.Clock.Advance(time.Minute) // a quota's gate may stay closed for ten minutes
		s.decide(true)
		for _, id := range s.runs {
			_, _ = s.rig.Flows.Resume(ctx, owner, id) // refused unless there is something to resume
		}
		for _, job := range s.jobs() {
			if job.Status == models.JobSucceeded {
				if !finished[job.ID] {
					finished[job.ID], deadline = true, time.Now().Add(time.Minute)
				}
				continue
			}
			var err error
			if job.Status == models.JobPaused {
				_, err = e.Resume(ctx, owner, job.ID)
			} else if job.Status.Ended() {
				_, err = e.Retry(ctx, owner, job.ID, false)
			}
			done = done && err != nil && problem.From(err).Code == "invalid_retry" // its run was canceled
		}
		for _, id := range s.runs {
			run, err := s.rig.Flows.Run(ctx, owner, id)
			require.NoError(s.t, err)
			done = done && run.Status.Ended()
		}
	}
}

func (s *storm) unfinished() string {
	var lines []string
	for _, job := range s.jobs() {
		if job.Status != models.JobSucceeded {
			lines = append(lines, fmt.Sprint(job.RunID, " ", job.StepID, " ", job.Execution, " ", job.Status, " ", job.Error))
		}
	}
	return strings.Join(lines, "\n")
}

func (s *storm) checkEventsReplayToTheStoredState() {
	db := s.db.Read(s.t.Context())
	var events []models.Event
	require.NoError(s.t, db.Order("id").Find(&events).Error)
	replayed, claims := map[string]models.JobStatus{}, map[string]int{}
	for _, event := range events {
		var detail journal.Detail
		require.NoError(s.t, json.Unmarshal(event.Data, &detail))
		switch {
		case strings.HasPrefix(event.Type, "workflow."):
			replayed[detail.RunID] = models.JobStatus(detail.Status)
		case detail.Reason != "":
			next, legal := jobs.Next(replayed[event.JobID], jobs.Trigger(detail.Reason))
			require.True(s.t, legal && next == models.JobStatus(detail.Status), "%s by %s to %s", replayed[event.JobID],
				detail.Reason, detail.Status)
			if replayed[event.JobID] = next; next == models.JobRunning {
				claims[event.JobID]++
			}
		}
	}

	for _, job := range s.jobs() {
		assert.Equal(s.t, job.Status, replayed[job.ID])
		attempts, err := s.rig.Engine.Store.Attempts(s.t.Context(), job)
		require.NoError(s.t, err)
		assert.Len(s.t, attempts, claims[job.ID])
		for _, attempt := range attempts {
			assert.False(s.t, attempt.Status.Live())
		}
	}
	for _, id := range s.runs {
		run, err := s.rig.Flows.Run(s.t.Context(), owner, id)
		require.NoError(s.t, err)
		assert.Equal(s.t, run.Status, replayed[id])
		if run.Template.Worktree {
			s.checkOnlyApprovedWorkIsMerged(run)
		}
		if !run.CancelRequested {
			assert.Equal(s.t, models.JobSucceeded, run.Status)
			assert.Len(s.t, run.Jobs, 4, "each step has one job")
		}
	}
}

func (s *storm) checkOnlyApprovedWorkIsMerged(run *workflows.Run) {
	made := filepath.Join(s.workspace, "made-"+run.Inputs["name"])
	if run.Status == models.JobSucceeded {
		assert.FileExists(s.t, made)
	}
	if run.Step("d") == nil {
		assert.NoFileExists(s.t, made)
		return
	}
	for _, step := range []string{"a", "b", "c"} {
		assert.Equal(s.t, models.JobSucceeded, run.Step(step).Status)
	}
}
