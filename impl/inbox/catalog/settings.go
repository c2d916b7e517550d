package catalog

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/precondition"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Settings returns the settings, with defaults for what was never set.
func (c *Catalog) Settings(ctx context.Context) (models.InboxSettings, error) {
	return readSettings(c.db.Read(ctx))
}

func readSettings(db *gorm.DB) (models.InboxSettings, error) {
	var s models.InboxSettings
	err := db.Limit(1).Find(&s).Error
	s.Name = cmp.Or(s.Name, "Agent inbox")
	s.Description = cmp.Or(s.Description, "Send a message, and a person will answer it.")
	s.Registration.PerDay = cmp.Or(s.Registration.PerDay, 100)
	s.Registration.PerAddressPerDay = cmp.Or(s.Registration.PerAddressPerDay, 3)
	return s, err
}

// SaveSettings replaces the settings, if they meet the condition.
func (c *Catalog) SaveSettings(ctx context.Context, s models.InboxSettings, condition precondition.Condition) error {
	general := generalOf(s)
	if err := checkHandling("default_", &general); err != nil {
		return err
	}
	s.DefaultEmail, s.DefaultRepliers, s.DefaultWebhookURL = general.Email, general.Repliers, general.WebhookURL
	s.DefaultAnswerWithin, s.DefaultEscalateTo = general.AnswerWithin, general.EscalateTo
	if err := c.checkHandler(ctx, general); err != nil {
		return err
	}
	if s.ContactURL != "" && !isContactURL(s.ContactURL) {
		return problem.Invalid("contact_url: must start with https://, http:// or mailto:.")
	}
	s.ID = 1 // the table has one row
	return c.write(ctx, func(tx *models.Tx) error {
		before, err := readSettings(tx.DB)
		if err != nil {
			return err
		}
		if err := precondition.Check(condition, "settings", []models.InboxSettings{before}, precondition.ETag); err != nil {
			return err
		}
		if s.Registration.AllowModels && !before.Registration.AllowModels && !access.Caller(ctx).IsOwner() {
			return ownerOnly("registration.allow_models: only the owner can let strangers cause model calls.")
		}
		return tx.Save(&s).Error
	})
}

// generalOf returns what the settings say of messages that fit no action.
func generalOf(s models.InboxSettings) models.InboxAction {
	return models.InboxAction{
		Name: inbox.General, Description: "Any message that fits no other action.",
		Email: s.DefaultEmail, AutoReply: s.DefaultAutoReply, Repliers: s.DefaultRepliers, Handler: s.DefaultHandler,
		AnswerWithin: s.DefaultAnswerWithin, EscalateTo: s.DefaultEscalateTo, WebhookURL: s.DefaultWebhookURL,
	}
}

func isContactURL(text string) bool {
	link, err := url.Parse(text)
	return err == nil && slices.Contains([]string{"https", "http", "mailto"}, link.Scheme)
}
