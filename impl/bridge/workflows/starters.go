package workflows

import (
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/models"
)

// Starters returns templates to start from. One of this server's profiles writes, and one of another kind reviews.
func (r *Runner) Starters() []models.Template {
	writer, reviewer := profile.Default, profile.Default
	if preferred := r.profiles.Preferred(); preferred != nil {
		writer, reviewer = preferred.Name, preferred.Name
		if i := slices.IndexFunc(r.profiles, func(p *profile.Profile) bool { return p.Config.Worker != preferred.Config.Worker }); i >= 0 {
			reviewer = r.profiles[i].Name
		}
	}
	tests := &models.Check{Run: "make test", Retries: DefaultRetries}
	return []models.Template{{
		ID: "fix-until-green", Inputs: []string{"task"}, Worktree: true,
		Description: "Make a change, mend it until `make test` passes, and merge it if you say so.",
		Steps: []models.Step{
			{ID: "write", Profile: writer, Prompt: "{{input.task}}", Check: tests},
			{ID: "ask", Approval: "The tests pass. Merge this?\n\n{{steps.write}}"},
			{ID: "merge", Merge: true},
		},
	}, {
		ID: "cross-review", Inputs: []string{"task"}, Worktree: true,
		Description: "One CLI makes a change, the other reviews it, and the first acts on the review.",
		Steps: []models.Step{
			{ID: "write", Profile: writer, Prompt: "{{input.task}}"},
			{ID: "changes", Run: `git diff "$(git -C "$RUN_FOLDER" rev-parse HEAD)"...HEAD`},
			{ID: "review", Profile: reviewer, ReadOnly: true, Prompt: "Review this change, which is in your folder. List only " +
				"real faults, the worst first.\n\nThe task: {{input.task}}\n\n{{steps.changes}}"},
			{ID: "mend", Profile: writer, Prompt: "The task was: {{input.task}}\n\nThe work is in your folder. Mend what " +
				"this review rightly finds, and say what you left.\n\n{{steps.review}}"},
			{ID: "ask", Approval: "Merge this?\n\nThe review:\n{{steps.review}}\n\nWhat was done about it:\n{{steps.mend}}"},
			{ID: "merge", Merge: true},
		},
	}, {
		ID: "nightly-report", Inputs: []string{},
		Description: "Sum up the last day's commits and the state of the tests. Run it from a schedule.",
		Steps: []models.Step{
			{ID: "commits", Run: "git log --since=24.hours --stat"},
			{ID: "tests", Run: `make test || echo "The tests failed."`},
			{ID: "report", Profile: writer, ReadOnly: true, Prompt: "Write a short report for this project's team: what " +
				"changed, what is broken, and what needs a person.\n\nCommits:\n{{steps.commits}}\n\nTests:\n{{steps.tests}}"},
		},
	}}
}
