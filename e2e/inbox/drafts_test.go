package inbox_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// newDraftingSite gives the action quote a handler.
func newDraftingSite(t *testing.T, model *fakemodel.Model, inbox config) *site {
	s := newSite(t, inbox, profile(model.CLI(fakemodel.ScriptedWorker)))
	s.putAction("quote", withHandler(quote, api.InboxHandler{Profile: "default"}))
	return s
}

var (
	quoteRequest = api.InboxSendRequest{Action: "quote", Parameters: json.RawMessage(`{"quantity":4}`)}
	neverAnswers = fakemodel.Reply{Hold: fakemodel.Forever}
)

// inboxJobs lists the jobs that the inbox has started and that still exist.
func (s *site) inboxJobs() []api.Job {
	s.t.Helper()
	reply := s.Do(s.OwnerToken, http.MethodGet, "/v1/bridge/jobs?principal=inbox", "")
	return harness.Decode[api.JobList](s.t, reply, http.StatusOK).Jobs
}

// sendInBackground returns the id of a message whose request is still open.
func (s *site) sendInBackground(subject string) (id string, ended <-chan struct{}) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = s.sender.SendMessageWithResponse(s.t.Context(), nil, api.InboxSendRequest{From: from, Subject: subject})
	}()
	var ids []string
	harness.Eventually(s.t, "the message is stored", func() bool {
		ids = s.list(api.ListInboxMessagesParams{Status: new(api.InboxStatusClassifying)})
		return len(ids) > 0
	})
	return ids[0], done
}

func TestADraftIsWithdrawnWhenAPersonActsFirst(t *testing.T) {
	t.Parallel()
	s := newDraftingSite(t, fakemodel.New(t, fakemodel.Always(fakemodel.Say("Ten each."))), nil)
	for name, act := range map[string]func(id string){
		"a response": func(id string) { s.respond(id, "Twelve each.") },
		"a mail":     func(id string) { s.handIn(rawMail("Twelve each.", "From: sales@example.com", s.replyAddress(id))) },
		"a reroute":  func(id string) { s.reroute(id, "billing") },
	} {
		id := s.send(quoteRequest).ID
		draft := s.awaitDraft(id)
		s.reroute(id, "quote")
		require.Equal(t, api.InboxDraftStatusWaiting, s.awaitDraft(id).Status, "confirming the action changes nothing")

		act(id)
		assert.NotEmpty(t, s.awaitDraft(id).Withdrawn, name)
		refused(s.staff.ApproveInboxDraftWithResponse(t.Context(), draft.ID, api.InboxDraftEdit{})).
			with(t, http.StatusConflict, "withdrawn")
		assert.NotContains(t, harness.JSON(s.poll(id)), "Ten each.", name)
	}
}

func TestTheWorkOnADraftStopsWhenItsMessageIsAnsweredOrDeleted(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(neverAnswers))
	s := newDraftingSite(t, model, nil)
	deleted := s.send(quoteRequest).ID
	model.Await(0)
	ok(s.staff.DeleteInboxMessageWithResponse(t.Context(), deleted)).in(t)
	harness.Eventually(t, "the job is gone", func() bool { return len(s.inboxJobs()) == 0 })

	answered := s.send(quoteRequest).ID
	model.Await(1)
	s.respond(answered, "Twelve each.")
	harness.Eventually(t, "the job is canceled", func() bool { return s.inboxJobs()[0].Status == api.JobStatusCanceled })
	assert.Equal(t, api.InboxDraftStatusRejected, s.awaitDraft(answered).Status)
}

func TestDeletingAMessageDeletesTheJobsThatQuoteIt(t *testing.T) {
	t.Parallel()
	s := newDraftingSite(t, fakemodel.New(t, fakemodel.Always(fakemodel.Say("Ten each."))), nil)
	private := s.send(api.InboxSendRequest{Action: "billing", Body: "My password is hunter2.", ThreadID: "t"}).ID
	followUp := quoteRequest
	followUp.ThreadID = "t"
	later := s.send(followUp).ID
	s.awaitDraft(later)
	export := func() string { return s.Do(s.OwnerToken, http.MethodGet, "/v1/bridge/export/jobs", "").Body }
	require.Contains(t, export(), "hunter2")

	ok(s.staff.DeleteInboxMessageWithResponse(t.Context(), private)).in(t)
	assert.NotContains(t, export(), "hunter2")
	assert.Equal(t, api.InboxDraftStatusWaiting, s.awaitDraft(later).Status)
}

func TestAHandlerIsToldOfTheMessageThatAReplyStartsAThreadWith(t *testing.T) {
	t.Parallel()
	s := newDraftingSite(t, fakemodel.New(t, fakemodel.Always(fakemodel.Say("Ten each."))), nil)
	s.send(api.InboxSendRequest{Action: "billing", Body: "This one is about zebras."})
	reply := quoteRequest
	reply.ReplyTo = s.send(api.InboxSendRequest{Action: "billing", Body: "This one is about lamps."}).ID
	s.awaitDraft(s.send(reply).ID)
	jobs := s.Do(s.OwnerToken, http.MethodGet, "/v1/bridge/export/jobs", "").Body
	assert.Contains(t, jobs, "lamps")
	assert.NotContains(t, jobs, "zebras")
}

func TestDeletingAMessageLeavesItsHandlersWorkToTheOwner(t *testing.T) {
	t.Parallel()
	repository := gittest.New(t)
	model := fakemodel.New(t, fakemodel.Sequence(neverAnswers, fakemodel.Shell("echo half > fix.txt"), neverAnswers))
	s := newSite(t, nil,
		profile(model.CLI(fakemodel.ScriptedWorker), config{"workspace": repository, "agent_access": "principals"}))
	ok(s.Owner().PutTemplateWithResponse(t.Context(), "fix", api.Template{
		ID: "fix", Inputs: []string{"message"},
		Steps: []api.TemplateStep{{ID: "a", Prompt: "{{input.message}}", Worktree: true}},
	})).in(t)
	s.putAction("quote", withHandler(quote, api.InboxHandler{Workflow: "fix", AllowWrites: true}))
	deleteDuringCall := func(call int) {
		id := s.send(quoteRequest).ID
		model.Await(call)
		ok(s.staff.DeleteInboxMessageWithResponse(t.Context(), id)).in(t)
	}
	awaitNoJobs := func() {
		harness.Eventually(t, "the run is gone", func() bool {
			s.Clock.Advance(time.Minute)
			return len(s.inboxJobs()) == 0
		})
	}

	deleteDuringCall(0)
	awaitNoJobs()
	assert.NotContains(t, gittest.Shell(t, repository, "git worktree list"), "\n", "an empty worktree goes with its run")

	deleteDuringCall(2)
	s.Clock.Advance(time.Hour)
	jobs := s.inboxJobs()
	require.Len(t, jobs, 1, "the job stays, since it says where the work is")
	written := filepath.Join(jobs[0].Worktree.Path, "fix.txt")
	require.FileExists(t, written)
	require.Equal(t, http.StatusOK, s.Do(s.OwnerToken, http.MethodPost, "/v1/bridge/jobs/"+jobs[0].ID+"/keep", "").Status)
	awaitNoJobs()
	assert.FileExists(t, written)
}

// slowClassifier never classifies, and writes drafts at once.
func slowClassifier(request *fakemodel.Request) fakemodel.Reply {
	if strings.Contains(request.System, "You sort") {
		return neverAnswers
	}
	return fakemodel.Say("Ten each.")
}

// withModel has a model classify the messages that the built-in classifier is unsure of.
var withModel = config{"classifier": config{"profile": "default", "timeout": "40s"}}

func TestAMessageThatIsConfirmedWhileItIsClassifiedGetsItsDraftAndOneMail(t *testing.T) {
	t.Parallel()
	smtp, model := startSMTP(t), fakemodel.New(t, slowClassifier)
	s := newDraftingSite(t, model, merge(smtp.config(), withModel))
	// With two actions that are alike, the built-in classifier chooses one and is unsure.
	s.putAction("quotes", withHandler(quote, api.InboxHandler{Profile: "default"}))
	id, ended := s.sendInBackground(quote.Description)
	model.Await(0)
	s.reroute(id, s.detail(id).Message.Action)
	assert.Equal(t, "Ten each.", s.awaitDraft(id).Body)
	s.awaitDetail(id, "the mail has gone", isRouted)

	s.Clock.Advance(time.Minute)
	<-ended
	detail := s.detail(id)
	assert.Len(t, detail.Drafts, 1)
	assert.Len(t, detail.Deliveries, 1)
}

func TestAMessageCanBeDeletedWhileItIsClassified(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, slowClassifier)
	s := newDraftingSite(t, model, withModel)
	id, ended := s.sendInBackground(vague)
	model.Await(0)
	ok(s.staff.DeleteInboxMessageWithResponse(t.Context(), id)).in(t)
	<-ended
	harness.Eventually(t, "the job is gone", func() bool { return len(s.inboxJobs()) == 0 })
}

func TestACrashDuringClassificationLosesNothing(t *testing.T) {
	t.Parallel()
	smtp, model := startSMTP(t), fakemodel.New(t, slowClassifier)
	s := newProcessSite(t, merge(smtp.config(), withModel), profile(model.CLI(fakemodel.ScriptedWorker)))
	id, ended := s.sendInBackground(vague)
	model.Await(0)
	assert.Empty(t, s.detail(id).Deliveries)
	s.Kill()
	<-ended

	s.restartInProcess()
	s.Clock.Advance(time.Minute)
	smtp.await("hello@example.com", id)
	assert.Equal(t, api.InboxMethodBuiltin, s.awaitDetail(id, "the mail is logged", isRouted).Message.Method)
}

func TestAMessageStartsNoCommandUnlessItsHandlerAllowsWrites(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("Ten each.")))
	s := newSite(t, nil, profile(model.CLI(fakemodel.ScriptedWorker), config{"workspace": dir, "agent_access": "principals"}))
	putTemplate := func(step api.TemplateStep) {
		step.ID = "a"
		ok(s.Owner().PutTemplateWithResponse(t.Context(), "look", api.Template{ID: "look", Steps: []api.TemplateStep{step}})).in(t)
	}
	putTemplate(api.TemplateStep{Prompt: "Look."})
	action := withHandler(quote, api.InboxHandler{Workflow: "look"})
	s.putAction("quote", action)

	for _, step := range []api.TemplateStep{{Prompt: "Look.", Check: api.StepCheck{Run: "touch ran"}}, {Run: "touch ran; echo Ran."}} {
		putTemplate(step)
		assert.Contains(t, s.Do(s.OwnerToken, http.MethodPut, "/v1/inbox/actions/quote", harness.JSON(action)).Body, "allow_writes")
		id := s.send(quoteRequest).ID
		harness.Eventually(t, "the draft has failed", func() bool {
			return strings.Contains(s.Do(s.OwnerToken, http.MethodGet, "/v1/inbox/messages/"+id, "").Body, "allow_writes")
		})
		assert.NoFileExists(t, filepath.Join(dir, "ran"))
	}
	action.Handler.AllowWrites = true
	s.putAction("quote", action)
	assert.Equal(t, "Ran.", s.awaitDraft(s.send(quoteRequest).ID).Body)
}
