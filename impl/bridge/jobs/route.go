package jobs

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// routeFor lists the profile that was asked for and those of its fallbacks that may serve the job. It is fixed when the
// job is made, while the rights of the caller's token are known.
func (e *Engine) routeFor(asked *profile.Profile, spec Spec) models.Route {
	wanted := spec.Execution == models.ExecutionInference || spec.Execution == models.ExecutionAgent && spec.Fallback
	if !wanted || spec.Origin == models.OriginProbe { // a probe is about one profile
		return nil
	}
	route := models.Route{{Profile: asked.Name, Model: spec.NativeModel}}
	for _, other := range e.profiles.Fallbacks(asked) {
		if checkStandIn(asked, other, spec) == nil {
			route = append(route, models.Choice{Profile: other.Name})
		}
	}
	if len(route) == 1 && spec.Execution == models.ExecutionInference { // an agent keeps its route, which shows that it may fall back
		return nil
	}
	return route
}

// checkStandIn refuses a profile that cannot do another's job, or that would do it with more rights or less care.
func checkStandIn(asked, other *profile.Profile, spec Spec) error {
	refuse := func(why string) error {
		return problem.New(http.StatusConflict, "invalid_move", "The profile %s cannot take the job, since %s.", other.Name, why)
	}
	if !spec.Principal.MayUse(other.Name) {
		return profileForbidden(other.Name)
	}
	if spec.Principal.ID == access.InboxID && asked.Anonymous() && !other.Anonymous() {
		return refuse("it may show its user's own details to a model that reads a stranger's message")
	}
	if spec.Execution == models.ExecutionAgent {
		spec.ReadOnly = spec.ReadOnly || asked.ReadOnly()
		bypasses := func(p *profile.Profile) bool { return p.Config.Permissions == string(worker.PermissionsBypass) }
		switch workspace := other.Config.Workspace; {
		case workspace != "" && !config.Contains(workspace, spec.Folder):
			return refuse("the job's folder is not in its workspace")
		case spec.ReadOnly:
		case other.ReadOnly():
			return refuse("it may change nothing")
		case bypasses(other) && !bypasses(asked):
			return refuse("its agents may do more unasked")
		}
	}
	return checkAbility(other, spec)
}

// specOf describes a stored job as far as checkStandIn needs, for a principal that may use one profile.
func specOf(job *models.Job, mayUse string) Spec {
	return Spec{
		Principal: access.Principal{ID: job.Principal, Profiles: []string{mayUse}}, Execution: job.Execution,
		Prompt: job.Prompt, Folder: job.Folder, ReadOnly: job.ReadOnly, Fallback: len(job.Route) > 0,
	}
}

// isStillOnRoute holds a fallback to today's configuration, which may have changed since the job was made. An agent that
// has moved already stays where it is.
func (e *Engine) isStillOnRoute(job *models.Job, name string) bool {
	if len(job.Route) == 0 || name == job.Route[0].Profile || name == job.Profile && job.Execution == models.ExecutionAgent {
		return true
	}
	asked, other := e.profiles.Named(job.Route[0].Profile), e.profiles.Named(name)
	return asked != nil && slices.Contains(e.profiles.Fallbacks(asked), other) &&
		checkStandIn(asked, other, specOf(job, name)) == nil
}

var everyTrouble = []models.Trouble{models.TroubleHeld, models.TroubleBusy, models.TroubleBroken}

// routing is what decides where a job may run.
type routing struct {
	Profile     string
	NativeModel string
	Route       models.Route
	Execution   models.Execution
	Background  bool
}

func routingOf(job *models.Job) routing {
	return routing{job.Profile, job.NativeModel, job.Route, job.Execution, job.Background}
}

// untroubled lists the profiles that have not failed the job, best first. An agent prefers the one that it is on, which
// has its session.
func (r routing) untroubled() []models.Choice {
	if len(r.Route) == 0 {
		return []models.Choice{{Profile: r.Profile, Model: r.NativeModel}}
	}
	left := slices.DeleteFunc(slices.Clone(r.Route), func(choice models.Choice) bool { return choice.Trouble != "" })
	i := slices.IndexFunc(left, func(choice models.Choice) bool { return choice.Profile == r.Profile })
	if r.Execution == models.ExecutionAgent && i > 0 {
		return slices.Concat(left[i:i+1], left[:i], left[i+1:])
	}
	return left
}

// choose returns the profile on which a queued job should start or, if there is none, the gate that it waits for. A
// profile whose trouble may have passed is better than none. If only broken ones are left, they are tried again, so that
// the job ends and does not stay queued for ever.
func (s gateSet) choose(job routing) (models.Choice, *models.Gate) {
	if chosen, _ := s.chooseUntroubled(job); chosen.Profile != "" {
		return chosen, nil
	}
	job.Route = job.Route.Without(models.TroubleHeld, models.TroubleBusy)
	if len(job.untroubled()) == 0 {
		job.Route = job.Route.Without(models.TroubleBroken)
	}
	return s.chooseUntroubled(job)
}

// chooseUntroubled returns the best untroubled profile that no gate holds or, failing that, the first of their gates to
// open. It returns neither if every profile has had trouble.
func (s gateSet) chooseUntroubled(job routing) (chosen models.Choice, first *models.Gate) {
	for _, choice := range job.untroubled() {
		p := s.profiles.Named(choice.Profile)
		gate := s.accountGate(p, choice.Model, job.Background)
		switch {
		case gate != nil:
			if first == nil || sooner(gate.Until, first.Until) {
				first = gate
			}
		case s.signedOut(p): // a waiting call tries a lapsed sign-in only as its last resort
			chosen = cmp.Or(chosen, choice)
		default:
			return choice, nil
		}
	}
	if chosen.Profile != "" {
		return chosen, nil
	}
	return chosen, first
}

// switchTo puts a job on another profile, and audits that.
func (e *Engine) switchTo(tx *models.Tx, job *models.Job, choice models.Choice, reason string) error {
	if from := e.profiles.Named(job.Profile); job.SessionID != "" && job.SessionHome == "" {
		job.SessionHome = job.Profile
		if from != nil {
			job.SessionHome = homeOf(from)
		}
	}
	detail := journal.Detail{FromProfile: job.Profile, Profile: choice.Profile, Reason: reason}
	job.Profile, job.NativeModel = choice.Profile, choice.Model
	// These change seldom and are indexed, so they are not among the columns of every save.
	if err := tx.Select("profile", "native_model", "read_only").Updates(job).Error; err != nil {
		return err
	}
	_, err := e.journal.Record(tx, job, journal.Entry{Type: journal.JobMoved, Source: journal.SourceBridge, Detail: detail})
	return err
}
