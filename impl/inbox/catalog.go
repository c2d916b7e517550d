package inbox

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/inbox/classify"
	"github.com/switchboard/switchboard/impl/platform/schema"
	"github.com/switchboard/switchboard/models"
)

// maxCorrections is how many of the newest reroutes the classifier learns from.
const maxCorrections = 5000

// catalog is the settings and actions at one moment. It never changes; a write replaces it.
type catalog struct {
	settings models.InboxSettings
	actions  []*action // by name, without general
	general  *action
	byName   map[string]*action // in lower case, with general
	lessons  []classify.Action
	// version is higher in a catalog that has every change which this one has.
	version int64
}

// action is a stored action with its schemas, which are compiled when first needed.
type action struct {
	models.InboxAction
	checkParameters, checkResponse func(json string) error
}

func (in *Inbox) catalog() (*catalog, error) {
	current, err := (*in.loadCatalog.Load())()
	if err != nil {
		in.forgetCatalog()
	}
	return current, err
}

// forgetCatalog makes the next request read the catalog again.
func (in *Inbox) forgetCatalog() {
	version := in.catalogs.Add(1)
	load := sync.OnceValues(func() (*catalog, error) { return in.readCatalog(in.DB.Read(context.Background()), version) })
	in.loadCatalog.Store(&load)
	in.markUntidy()
}

func (in *Inbox) readCatalog(db *gorm.DB, version int64) (*catalog, error) {
	settings, err := readSettings(db)
	if err != nil {
		return nil, err
	}
	var rows []models.InboxAction
	if err := db.Order("name").Find(&rows).Error; err != nil {
		return nil, err
	}
	var corrections []models.InboxReroute
	if err := db.Where("example <> ''").Order("seq DESC").Limit(maxCorrections).Find(&corrections).Error; err != nil {
		return nil, err
	}

	general := models.InboxAction{
		Name: General, Email: settings.DefaultEmail, AutoReply: settings.DefaultAutoReply,
		Repliers: settings.DefaultRepliers,
	}
	if in.Post.SMTP != nil {
		general.Email = cmp.Or(general.Email, in.Post.From.Address)
	}
	c := &catalog{settings: settings, general: newAction(general), lessons: lessons(rows, corrections), version: version}
	c.byName = map[string]*action{General: c.general}
	for _, row := range rows {
		a := newAction(row)
		c.actions, c.byName[strings.ToLower(a.Name)] = append(c.actions, a), a
	}
	return c, nil
}

// training is the newest classifier. One is trained at a time, since that may take seconds and much memory.
type training struct {
	sync.Mutex
	model   *classify.Model
	version int64
}

// classifier returns one that has learnt all of c. A burst of changes is learnt together.
func (in *Inbox) classifier(c *catalog) *classify.Model {
	t := &in.training
	t.Lock()
	defer t.Unlock()
	if t.version < c.version {
		if newest, err := in.catalog(); err == nil && newest.version > c.version {
			c = newest
		}
		t.model, t.version = classify.Train(c.lessons), c.version
	}
	return t.model
}

func newAction(row models.InboxAction) *action {
	return &action{InboxAction: row, checkParameters: checker(row.Parameters), checkResponse: checker(row.ResponseSchema)}
}

func checker(source string) func(string) error {
	compile := sync.OnceValues(func() (*schema.Schema, error) { return schema.Compile([]byte(source)) })
	return func(json string) error {
		if source == "" {
			return nil
		}
		compiled, err := compile()
		if err != nil {
			return err
		}
		return compiled.Validate([]byte(json))
	}
}

// lessons joins each action's examples with the messages that were rerouted to it.
func lessons(actions []models.InboxAction, corrections []models.InboxReroute) []classify.Action {
	corrected := map[string][]string{}
	for _, c := range corrections {
		corrected[c.ToAction] = append(corrected[c.ToAction], c.Example)
	}
	var all []classify.Action
	for _, a := range actions {
		all = append(all, classify.Action{
			Name: a.Name, Description: a.Description, Examples: slices.Concat(a.Examples, corrected[a.Name]),
		})
	}
	if len(corrected[General]) > 0 {
		all = append(all, classify.Action{Name: General, Examples: corrected[General]})
	}
	return all
}

// find takes a name in any letter case.
func (c *catalog) find(name string) (*action, bool) {
	a, found := c.byName[strings.ToLower(strings.TrimSpace(name))]
	return a, found
}

// of returns a message's action, or one with no rules if that has since been deleted.
func (c *catalog) of(m models.InboxMessage) *action {
	if a, found := c.find(m.Action); found {
		return a
	}
	return newAction(models.InboxAction{Name: m.Action})
}
