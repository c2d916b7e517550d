package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Approvals holds the requests that agents put to people. The database decides each once, on whichever node the answer
// arrives, and the attempt that waits reads the outcome from there.
type Approvals struct {
	engine *Engine
	hooks  []func(*models.Tx, models.Approval) error
}

// OnWaiting adds a hook that runs in the transaction in which a request begins to wait. Hooks are added before Start.
func (s *Approvals) OnWaiting(hook func(*models.Tx, models.Approval) error) {
	s.hooks = append(s.hooks, hook)
}

// ApprovalFilter chooses a page of approvals. A zero field leaves none out.
type ApprovalFilter struct {
	Status models.ApprovalStatus
	JobID  string
	// After is the id of the last approval of the page before.
	After string
	Limit int
}

// List returns a page of the approvals that the caller may see, newest first.
func (s *Approvals) List(
	ctx context.Context, caller access.Principal, filter ApprovalFilter,
) (page []models.Approval, more bool, err error) {
	query := caller.Visible(s.engine.db.Read(ctx)).
		Where(&models.Approval{Status: filter.Status, JobID: strings.ToLower(filter.JobID)})
	if filter.After != "" {
		query = query.Where("seq < (SELECT seq FROM approvals WHERE id = ?)", filter.After)
	}
	return models.Page[models.Approval](query.Order("seq DESC"), filter.Limit)
}

// Get returns any approval.
func (s *Approvals) Get(ctx context.Context, id string) (models.Approval, error) {
	return loadApproval(s.engine.db.Read(ctx), id)
}

func loadApproval(db *gorm.DB, id string) (approval models.Approval, err error) {
	if err := db.Take(&approval, "id = ?", strings.ToLower(id)).Error; err != nil {
		return approval, problem.OrNotFound(err, "approval")
	}
	return approval, nil
}

// Verdict is what a person says to a request.
type Verdict struct {
	Allow  bool
	ForJob bool
	// Text is the answer to a question, or the reason for a denial.
	Text string
	// By is how the person is named in the audit. It is the caller's name when it is empty.
	By string
}

// Decide gives a waiting request its answer. That is as good as a shell, so it takes the right to run the job.
func (s *Approvals) Decide(
	ctx context.Context, caller access.Principal, id string, verdict Verdict,
) (approval models.Approval, err error) {
	e := s.engine
	err = e.db.Write(ctx, func(tx *models.Tx) error {
		if approval, err = loadApproval(caller.Visible(tx.DB), id); err != nil {
			return err
		}
		if err := e.checkMayRunAgent(caller, approval.Profile); err != nil {
			return err
		}
		if err := checkVerdict(approval, verdict, e.clock.Now()); err != nil {
			return err
		}
		job, err := load(tx.DB, approval.JobID)
		if err != nil {
			return err
		}
		approval.Answer, approval.DecidedBy = strings.TrimSpace(verdict.Text), cmp.Or(verdict.By, caller.ID)
		if approval.Kind == models.ApprovalStep {
			return s.decideStep(tx, job, &approval, verdict.Allow)
		}
		if !verdict.Allow {
			return s.conclude(tx, job, &approval, models.ApprovalDenied)
		}
		approval.ForJob = verdict.ForJob
		if err := s.conclude(tx, job, &approval, models.ApprovalApproved); err != nil {
			return err
		}
		return s.allowCovered(tx, job)
	})
	return approval, err
}

func checkVerdict(approval models.Approval, verdict Verdict, now time.Time) error {
	if approval.Status == models.ApprovalWaiting && now.After(approval.ExpiresAt) {
		approval.Status = models.ApprovalExpired
	}
	isQuestion, hasText := approval.Kind == models.ApprovalQuestion, strings.TrimSpace(verdict.Text) != ""
	switch {
	case approval.Status != models.ApprovalWaiting:
		return problem.New(http.StatusConflict, "approval_not_waiting", "The request is no longer waiting: it is %s.",
			approval.Status)
	case verdict.Allow && isQuestion && !hasText:
		return problem.Invalid("answer: the agent has asked a question, which needs one.")
	case verdict.Allow && !isQuestion && hasText:
		return problem.Invalid("answer: this request takes a yes or a no. To say more, deny it with a reason.")
	case verdict.ForJob && len(approval.Covers) == 0:
		return problem.Invalid("forJob: this request can be allowed only once.")
	}
	return nil
}

// draft returns a request of the job's current attempt, which has yet to say what it asks.
func (s *Approvals) draft(job *models.Job, kind models.ApprovalKind, timeout time.Duration) models.Approval {
	const idLength = 24
	return models.Approval{
		ID:    models.ApprovalPrefix + strings.ToLower(rand.Text()[:idLength]),
		JobID: job.ID, AttemptID: job.AttemptID, Principal: job.Principal, Profile: job.Profile,
		Kind: kind, Status: models.ApprovalWaiting, ExpiresAt: models.Stored(s.engine.clock.Now().Add(timeout)),
	}
}

// open stores a request. It waits, unless a person has allowed its kind for the job.
func (s *Approvals) open(tx *models.Tx, job *models.Job, approval *models.Approval, input json.RawMessage) error {
	if err := tx.Create(approval).Error; err != nil {
		return err
	}
	grant, err := grantFor(tx, approval)
	if err != nil {
		return err
	}
	if grant != nil {
		approval.DecidedBy = grant.DecidedBy
		return s.conclude(tx, job, approval, models.ApprovalApproved)
	}
	if err := s.record(tx, job, approval, input); err != nil {
		return err
	}
	for _, hook := range s.hooks {
		if err := hook(tx, *approval); err != nil {
			return err
		}
	}
	s.engine.dispatcher.runAtEnd(tx) // the job has given up its slot
	return nil
}

// grantFor returns an earlier approval that allowed a request's kind, or nil unless each of its kinds has been allowed.
func grantFor(tx *models.Tx, request *models.Approval) (grant *models.Approval, err error) {
	var grants []models.Approval
	if err := tx.Find(&grants, "job_id = ? AND for_job", request.JobID).Error; err != nil {
		return nil, err
	}
	for _, kind := range request.Covers {
		i := slices.IndexFunc(grants, func(given models.Approval) bool { return slices.Contains(given.Covers, kind) })
		if i < 0 {
			return nil, nil
		}
		grant = &grants[i]
	}
	return grant, nil
}

// allowCovered approves the job's other waiting requests whose kinds have now been allowed.
func (s *Approvals) allowCovered(tx *models.Tx, job *models.Job) error {
	return eachWaiting(tx, job, func(approval *models.Approval) error {
		grant, err := grantFor(tx, approval)
		if err != nil || grant == nil {
			return err
		}
		approval.DecidedBy = grant.DecidedBy
		return s.conclude(tx, job, approval, models.ApprovalApproved)
	})
}

// withdrawAll is called when an attempt ends, and nothing is left that could use an answer.
func (s *Approvals) withdrawAll(tx *models.Tx, job *models.Job) error {
	return eachWaiting(tx, job, func(approval *models.Approval) error {
		return s.conclude(tx, job, approval, models.ApprovalWithdrawn)
	})
}

func eachWaiting(tx *models.Tx, job *models.Job, visit func(*models.Approval) error) error {
	var waiting []*models.Approval
	if err := tx.Order("seq").Find(&waiting, "job_id = ? AND status = ?", job.ID, models.ApprovalWaiting).Error; err != nil {
		return err
	}
	for _, approval := range waiting {
		if err := visit(approval); err != nil {
			return err
		}
	}
	return nil
}

func (s *Approvals) conclude(tx *models.Tx, job *models.Job, approval *models.Approval, status models.ApprovalStatus) error {
	approval.Status, approval.Detail = status, ""
	if err := tx.Save(approval).Error; err != nil {
		return err
	}
	return s.record(tx, job, approval, nil)
}

// record audits an approval's new status, and keeps the job's Asking true to it.
func (s *Approvals) record(tx *models.Tx, job *models.Job, approval *models.Approval, input json.RawMessage) error {
	entry := journal.Entry{Type: journal.JobApproval, Source: journal.SourceBridge, Input: input, Detail: journal.Detail{
		ApprovalID: approval.ID, Status: string(approval.Status), Name: approval.Tool, By: approval.DecidedBy,
		Text: cmp.Or(truncate(approval.Answer, maxDetailText), approval.Summary),
	}}
	if _, err := s.engine.journal.Record(tx, job, entry); err != nil {
		return err
	}
	err := tx.Raw("SELECT EXISTS (SELECT 1 FROM approvals WHERE job_id = ? AND status = ?)", job.ID, models.ApprovalWaiting).
		Scan(&job.Asking).Error
	if err != nil {
		return err
	}
	s.engine.signal(tx, job.ID)
	return tx.Select("asking").UpdateColumns(job).Error
}
