package catalog

import (
	"context"
	"crypto/sha256"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/platform/schema"
	"github.com/switchboard/switchboard/models"
)

// maxCorrections is how many of the newest reroutes the classifier learns from.
const maxCorrections = 5000

// Snapshot is the catalog at one moment. It never changes.
type Snapshot struct {
	Settings models.InboxSettings
	// Actions are sorted by name. General is not among them.
	Actions []*Action
	General *Action
	// Corrections are the texts of the messages that staff have rerouted, by the action that they chose.
	Corrections map[string][]string

	byLowerName map[string]*Action
	// corrected has the action that staff last chose for each text, by correctionKey.
	corrected map[[sha256.Size]byte]string
}

func (c *Catalog) readSnapshot() (*Snapshot, error) {
	db := c.db.Read(context.Background())
	settings, err := readSettings(db)
	if err != nil {
		return nil, err
	}
	var rows []models.InboxAction
	if err := db.Order("name").Find(&rows).Error; err != nil {
		return nil, err
	}
	var reroutes []models.InboxReroute
	if err := db.Where("example <> ''").Order("seq DESC").Limit(maxCorrections).Find(&reroutes).Error; err != nil {
		return nil, err
	}

	general := c.generalAction(settings)
	s := &Snapshot{
		Settings:    settings,
		General:     general,
		Corrections: map[string][]string{},
		corrected:   map[[sha256.Size]byte]string{},
		byLowerName: map[string]*Action{inbox.General: general},
	}
	for _, row := range rows {
		action := newAction(row)
		s.Actions = append(s.Actions, action)
		s.byLowerName[strings.ToLower(action.Name)] = action
	}
	for _, reroute := range reroutes {
		// Only the newest correction of a text counts.
		if key := correctionKey(reroute.Example); s.corrected[key] == "" {
			s.corrected[key] = reroute.ToAction
			s.Corrections[reroute.ToAction] = append(s.Corrections[reroute.ToAction], reroute.Example)
		}
	}
	return s, nil
}

// correctionKey is the same for texts that differ only in letter case and white space.
func correctionKey(text string) [sha256.Size]byte {
	return sha256.Sum256([]byte(strings.Join(strings.Fields(strings.ToLower(text)), " ")))
}

// Corrected returns the action to which staff have rerouted the same text, if they have and it still exists.
func (s *Snapshot) Corrected(text string) (*Action, bool) {
	return s.Find(s.corrected[correctionKey(text)])
}

func (c *Catalog) generalAction(settings models.InboxSettings) *Action {
	general := generalOf(settings)
	if general.Email == "" && c.mailbox.SMTP != nil {
		general.Email = c.mailbox.From.Address
	}
	return newAction(general)
}

// Find takes an action's name in any letter case. It finds General too.
func (s *Snapshot) Find(name string) (*Action, bool) {
	action, found := s.byLowerName[strings.ToLower(strings.TrimSpace(name))]
	return action, found
}

// Named returns the action that a stored message or draft names. If that has been deleted, it returns one with no rules.
func (s *Snapshot) Named(name string) *Action {
	if action, found := s.Find(name); found {
		return action
	}
	return newAction(models.InboxAction{Name: name})
}

// Action is a stored action with its schemas, which are compiled when first needed.
type Action struct {
	models.InboxAction
	parameters, response func() (*schema.Schema, error)
}

func newAction(row models.InboxAction) *Action {
	return &Action{InboxAction: row, parameters: compileOnce(row.Parameters), response: compileOnce(row.ResponseSchema)}
}

// compileOnce returns nil for an action that has no such schema.
func compileOnce(source string) func() (*schema.Schema, error) {
	if source == "" {
		return nil
	}
	return sync.OnceValues(func() (*schema.Schema, error) { return schema.Compile([]byte(source)) })
}

// CheckParameters holds JSON to the action's schema. That may take a second, so do not call it inside a write.
func (a *Action) CheckParameters(value string) error { return validate(a.parameters, value) }

// CheckResponseData is CheckParameters for a response's structured data.
func (a *Action) CheckResponseData(value string) error { return validate(a.response, value) }

func validate(compile func() (*schema.Schema, error), value string) error {
	if compile == nil {
		return nil
	}
	compiled, err := compile()
	if err != nil {
		return err
	}
	return compiled.Validate([]byte(value))
}
