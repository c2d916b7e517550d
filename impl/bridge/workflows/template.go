package workflows

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/platform/precondition"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// PutTemplate checks and stores a template, if the one that it replaces meets the condition. It fills in the profile of
// each step that names none.
func (r *Runner) PutTemplate(ctx context.Context, template models.Template, condition precondition.Condition) error {
	chooseProfiles(template.Steps)
	if err := r.check(template); err != nil {
		return err
	}
	return r.db.Write(ctx, func(tx *models.Tx) error {
		var stored []models.Template
		if err := tx.Find(&stored, "id = ?", template.ID).Error; err != nil {
			return err
		}
		if err := precondition.Check(condition, "template", stored, precondition.ETag); err != nil {
			return err
		}
		return tx.Save(&template).Error
	})
}

// chooseProfiles gives a step that needs no model the profile of the first agent, and so the same workspace.
func chooseProfiles(steps []models.Step) {
	ofFirstAgent := ""
	for i, step := range steps {
		if step.Execution() == models.ExecutionAgent {
			steps[i].Profile = cmp.Or(step.Profile, profile.Default)
			ofFirstAgent = cmp.Or(ofFirstAgent, steps[i].Profile)
		}
	}
	for i, step := range steps {
		steps[i].Profile = cmp.Or(step.Profile, ofFirstAgent, profile.Default)
	}
}

// DeleteTemplate leaves the runs of the template as they are.
func (r *Runner) DeleteTemplate(ctx context.Context, id string) error {
	return r.db.Write(ctx, func(tx *models.Tx) error {
		var schedules []string
		if err := tx.Model(&models.Schedule{}).Where("template_id = ?", id).Order("id").Pluck("id", &schedules).Error; err != nil {
			return err
		}
		if len(schedules) > 0 {
			return problem.New(http.StatusConflict, "template_in_use", "Delete the schedules that run this template first: %s.",
				strings.Join(schedules, ", "))
		}
		deleted := tx.Delete(&models.Template{}, "id = ?", id)
		if deleted.Error == nil && deleted.RowsAffected == 0 {
			return problem.NotFound("template")
		}
		return deleted.Error
	})
}

// Template returns one template.
func (r *Runner) Template(ctx context.Context, id string) (template models.Template, err error) {
	err = r.db.Read(ctx).Take(&template, "id = ?", id).Error
	return template, problem.OrNotFound(err, "template")
}

// Templates returns every template, by id.
func (r *Runner) Templates(ctx context.Context) (templates []models.Template, err error) {
	err = r.db.Read(ctx).Order("id").Find(&templates).Error
	return templates, err
}

// InvalidTemplate is the refusal of a template that could not run.
func InvalidTemplate(format string, args ...any) error {
	return problem.New(http.StatusBadRequest, "invalid_template", format, args...)
}

// CheckReadOnly refuses a template that would do more than ask agents which can change nothing.
func CheckReadOnly(template models.Template) error {
	if step := UnconfinedStep(template); step != "" {
		return problem.Invalid("handler.workflow: its step %s runs a command or merges, which needs allow_writes.", step)
	}
	return nil
}

// UnconfinedStep returns the id of a step that acts outside any CLI's permissions, with a command or a merge, or nothing.
func UnconfinedStep(template models.Template) string {
	for _, step := range template.Steps {
		if step.Run != "" || step.Check != nil || step.Merge {
			return step.ID
		}
	}
	return ""
}
