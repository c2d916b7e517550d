package models

import (
	"database/sql/driver"
	"encoding/json"
	"slices"
	"time"
)

// Route lists the profiles that may serve a job: the one that was asked for, and then its fallbacks. It is empty for a
// job that has no fallback.
type Route []Choice

// Choice is one profile on a Route.
type Choice struct {
	Profile string `json:"profile"`
	// Model is the worker's own name for the model that the caller chose. A fallback runs its own.
	Model string `json:"model,omitempty"`
	// Trouble is set once the profile has failed the job, and says for how long it is passed over.
	Trouble Trouble `json:"trouble,omitempty"`
}

// Trouble says how a profile failed a job.
type Trouble string

// The kinds of Trouble.
const (
	// TroubleHeld has closed a gate, as a spent quota does.
	TroubleHeld Trouble = "held"
	// TroubleBusy may pass too, but only another try can tell, as with an overload.
	TroubleBusy Trouble = "busy"
	// TroubleBroken would only happen again, as a missing program would.
	TroubleBroken Trouble = "broken"
)

// Wait is a trouble that may pass, and when.
type Wait struct {
	Reason  Hold   `json:"reason"`
	Code    string `json:"code"`
	Message string `json:"message"`
	// Until is nil when only the owner can end it.
	Until *time.Time `json:"until,omitempty"`
}

// Marked returns a copy in which one profile has had the trouble.
func (r Route) Marked(profile string, trouble Trouble) Route {
	r = slices.Clone(r)
	for i := range r {
		if r[i].Profile == profile {
			r[i].Trouble = trouble
		}
	}
	return r
}

// Without returns a copy in which these troubles are forgotten.
func (r Route) Without(troubles ...Trouble) Route {
	r = slices.Clone(r)
	for i := range r {
		if slices.Contains(troubles, r[i].Trouble) {
			r[i].Trouble = ""
		}
	}
	return r
}

// GormDataType tells GORM that the route is a column, and not a relation.
func (Route) GormDataType() string { return "text" }

// Value is never NULL, since the queue's index compares routes.
func (r Route) Value() (driver.Value, error) {
	if len(r) == 0 {
		return "", nil
	}
	encoded, err := json.Marshal(r)
	return string(encoded), err
}

// Scan reads what Value wrote.
func (r *Route) Scan(stored any) error {
	*r = nil
	if text, _ := stored.(string); text != "" {
		return json.Unmarshal([]byte(text), r)
	}
	return nil
}
