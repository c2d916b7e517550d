package jobs

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/history"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Spec is a job that someone wants.
type Spec struct {
	Principal access.Principal
	// Origin is models.OriginAPI when it is empty.
	Origin  models.Origin
	Profile string
	// Model is the name by which the caller asked for the profile, if it used another.
	Model string
	// NativeModel is the CLI's own name for a model, if the caller chose one.
	NativeModel string
	Execution   models.Execution
	Background  bool
	// Streaming says that the caller reads the answer as it is written, so a bad one cannot be repaired.
	Streaming bool

	// Request is for inference.
	Request turn.Request

	// The rest is for agent and channel jobs.
	Prompt   string
	Folder   string
	Worktree bool
	ReadOnly bool
	// Fallback lets an agent go on with another profile. A model call always may.
	Fallback bool
	// Asks has the agent's requests wait for a person.
	Asks   bool
	Allow  []string
	Files  []models.JobFile
	RunID  string
	StepID string
	Step   models.StepTerms
	// Branch is the one that the steps of a run share, if they do.
	Branch string
	// Node is the one to run the job, if it needs a certain node.
	Node string
	// BudgetToken is the token whose budget the job draws on, if its call has been charged already.
	BudgetToken int64
	// Variables are given to the step's command.
	Variables map[string]string

	// Check may refuse a new job. It is not asked about one that an idempotency key has made before.
	Check func(*models.Tx) error
	// Made, if set, stores what belongs to a new job, in the same commit.
	Made func(*models.Tx, *models.Job) error
}

// Prepared is a Spec that has passed every check that needs no database.
type Prepared struct {
	spec    Spec
	profile *profile.Profile
	request *history.Request
}

// Folder is the real path in which the job will work. It is empty for a job that gets a scratch folder.
func (p *Prepared) Folder() string { return p.spec.Folder }

// Prepare checks that the principal may run the job. It hashes an inference job's request, and looks at an agent's
// folder and repository, so it belongs outside a transaction.
func (e *Engine) Prepare(spec Spec) (*Prepared, error) {
	p, err := e.PrepareStep(spec)
	if err != nil {
		return nil, err
	}
	if spec.Execution == models.ExecutionInference {
		p.request, err = history.Encode(spec.Principal.ID, spec.Request)
		return p, err
	}
	if p.spec.Folder, err = workspace.Resolve(p.profile.Config.Workspace, spec.Folder); err != nil {
		return nil, err
	}
	if spec.Worktree {
		return p, workspace.CheckRepository(p.spec.Folder)
	}
	return p, nil
}

// PrepareStep is the part of Prepare that is quick enough for a transaction. It is enough for a workflow's step, whose
// folder was checked when its run began, and is checked again when the job starts.
func (e *Engine) PrepareStep(spec Spec) (*Prepared, error) {
	p := e.profiles.Named(spec.Profile)
	if p == nil {
		return nil, noSuchProfile(spec.Profile)
	}
	if !spec.Principal.MayUse(spec.Profile) {
		return nil, profileForbidden(spec.Profile)
	}
	if err := checkAbility(p, spec); err != nil {
		return nil, err
	}
	if spec.Execution != models.ExecutionInference {
		spec.Folder = workspace.Join(p.Config.Workspace, spec.Folder)
	}
	return &Prepared{spec: spec, profile: p}, nil
}

// checkAbility refuses a job that the profile's worker could not do, or may not do for this principal.
func checkAbility(p *profile.Profile, spec Spec) error {
	if spec.Execution == models.ExecutionInference {
		return p.CheckRequest(spec.Request)
	}
	if err := mayRunAgents(spec.Principal.ID, p); err != nil {
		return err
	}
	if strings.TrimSpace(spec.Prompt) == "" {
		return problem.Invalid("The prompt is empty, so the agent would have nothing to do.")
	}
	if spec.Execution != models.ExecutionAgent { // the worker has no part in it
		return nil
	}
	return cmp.Or(p.CheckTerms(spec.ReadOnly), p.CheckPrompt(spec.Prompt), checkAllow(p, spec), checkFileNames(spec.Files))
}

func checkAllow(p *profile.Profile, spec Spec) error {
	if len(spec.Allow) > 0 && (spec.ReadOnly || p.ReadOnly()) {
		return problem.Invalid("allow: the job may change nothing, so it takes no rules.")
	}
	for i, rule := range spec.Allow {
		if !config.IsAllowRule(rule) || strings.Contains(rule, "\x00") {
			return problem.Invalid("allow[%d]: a rule names its tool, as in Bash(go vet ./...) or Bash(go test:*).", i)
		}
	}
	return nil
}

// checkMayRunAgent refuses a caller who could not start an agent on a profile. One that is gone is left to the owner.
func (e *Engine) checkMayRunAgent(caller access.Principal, profileName string) error {
	p := e.profiles.Named(profileName)
	switch {
	case caller.IsOwner():
		return nil
	case p == nil || !caller.MayUse(profileName):
		return profileForbidden(profileName)
	}
	return mayRunAgents(caller.ID, p)
}

func noSuchProfile(name string) error {
	return problem.New(http.StatusNotFound, codeNoProfile, "There is no profile %.100q.", name)
}

func profileForbidden(name string) error {
	return problem.New(http.StatusForbidden, "profile_forbidden", "This token may not use the profile %s.", name)
}

// MayRunAgent reports whether a caller could start an agent job on a profile.
func MayRunAgent(caller access.Principal, p *profile.Profile) bool {
	_, unable := p.Agent()
	return unable == nil && caller.MayUse(p.Name) && mayRunAgents(caller.ID, p) == nil
}

func mayRunAgents(principal string, p *profile.Profile) error {
	if principal == access.OwnerID || p.Config.AgentAccess == config.AgentAccessPrincipals {
		return nil
	}
	return problem.New(http.StatusForbidden, "profile_forbidden",
		"An agent is as good as a shell, so only the owner may run one on the profile %s. "+
			"The owner can change that with agent_access: principals.", p.Name)
}
