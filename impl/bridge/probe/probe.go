// Package probe finds out whether a profile can see pictures, by having it read a code that exists only in one.
package probe

import (
	"context"
	"net/http"
	"strings"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Prober starts probes and keeps their findings.
type Prober struct {
	db     *models.DB
	engine *jobs.Engine
}

// New hooks a Prober into an engine that has not started.
func New(db *models.DB, e *jobs.Engine) *Prober {
	e.OnChange(judge)
	return &Prober{db: db, engine: e}
}

// Start queues a probe, or finds the one that the key has started, and returns its job's id.
func (p *Prober) Start(
	ctx context.Context, caller access.Principal, target *profile.Profile, key idempotency.Key,
) (id string, err error) {
	probe := models.ImageProbe{Profile: target.Name, Revision: target.Revision(ctx), Code: newCode()}
	picture, err := draw(probe.Code)
	if err != nil {
		return "", err
	}
	prepared, err := p.engine.Prepare(jobs.Spec{
		Principal: caller, Profile: target.Name, Execution: models.ExecutionInference, Background: true,
		Origin: models.OriginProbe,
		Request: turn.Request{Messages: []turn.Message{{Role: turn.RoleUser, Parts: []turn.Part{
			{Text: "Reply with only the digits that this picture shows."}, {Image: picture},
		}}}},
	})
	if err != nil {
		return "", err
	}
	err = p.db.Write(ctx, func(tx *models.Tx) error {
		id, _, err = key.Once(tx, func() (string, error) {
			job, err := p.engine.Enqueue(tx, prepared)
			if err != nil {
				return "", err
			}
			probe.JobID = job.ID
			return job.ID, tx.Create(&probe).Error
		})
		return err
	})
	return id, err
}

// judge marks a probe as verified if its job has answered with the code.
func judge(tx *models.Tx, change jobs.Change) error {
	job := change.Job
	if job.Origin != models.OriginProbe || job.Status != models.JobSucceeded {
		return nil
	}
	answer, err := jobs.AnswerOf(job)
	if err != nil {
		return err
	}
	digits := strings.Join(strings.FieldsFunc(answer.Text, func(r rune) bool { return r < '0' || r > '9' }), "")
	return tx.Model(&models.ImageProbe{}).Where("job_id = ? AND code = ?", job.ID, digits).
		Update("verified_at", models.Now()).Error
}

// Probe returns a probe and its job.
func (p *Prober) Probe(
	ctx context.Context, caller access.Principal, id string,
) (probe models.ImageProbe, job *models.Job, err error) {
	// The job is read first: once it has succeeded, its probe has been judged.
	if job, err = p.engine.Store.Job(ctx, caller, id); err == nil {
		err = problem.OrNotFound(p.db.Read(ctx).Take(&probe, "job_id = ?", job.ID).Error, "image probe")
	}
	return probe, job, err
}

// Latest returns the profile's newest successful probe at its present revision. Without one, only Revision is set.
func (p *Prober) Latest(ctx context.Context, target *profile.Profile) (models.ImageProbe, error) {
	return latestVerified(p.db.Read(ctx), target.Name, target.Revision(ctx))
}

func latestVerified(db *gorm.DB, name, revision string) (models.ImageProbe, error) {
	probe := models.ImageProbe{Revision: revision}
	err := db.Order("verified_at DESC").Limit(1).
		Find(&probe, "profile = ? AND revision = ? AND verified_at IS NOT NULL", name, revision).Error
	return probe, err
}

// Demand returns a check that refuses a job unless the caller's revision is the profile's, and is verified.
func Demand(ctx context.Context, target *profile.Profile, wanted string) func(*models.Tx) error {
	revision := target.Revision(ctx)
	return func(tx *models.Tx) error {
		probe, err := latestVerified(tx.DB, target.Name, revision)
		if err == nil && (wanted != revision || probe.VerifiedAt == nil) {
			return problem.New(http.StatusConflict, "image_revision_mismatch",
				"X-Bridge-Image-Revision is not the profile's verified revision. /v1/models has the present one; "+
					"an image probe verifies it.")
		}
		return err
	}
}
