package inbox

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Settings returns the settings, with defaults for what was never set.
func (in *Inbox) Settings(ctx context.Context) (models.InboxSettings, error) {
	return readSettings(in.DB.Read(ctx))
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

// SaveSettings replaces the settings.
func (in *Inbox) SaveSettings(ctx context.Context, s models.InboxSettings) (err error) {
	if s.DefaultEmail != "" {
		if s.DefaultEmail, err = bareAddress("default_email", s.DefaultEmail); err != nil {
			return err
		}
	}
	if s.DefaultRepliers, err = tidyRepliers("default_repliers", s.DefaultRepliers); err != nil {
		return err
	}
	if link, err := url.Parse(s.ContactURL); s.ContactURL != "" &&
		(err != nil || !slices.Contains([]string{"https", "http", "mailto"}, link.Scheme)) {
		return problem.Invalid("contact_url: must start with https://, http:// or mailto:.")
	}
	s.ID = 1
	return in.changeCatalog(ctx, func(tx *models.Tx) error {
		before, err := readSettings(tx.DB)
		if err != nil {
			return err
		}
		if s.Registration.AllowModels && !before.Registration.AllowModels && !access.Caller(ctx).IsOwner() {
			return ownerOnly("registration.allow_models: only the owner can let strangers cause model calls.")
		}
		return tx.Save(&s).Error
	})
}

// changeCatalog is Write for the settings, the actions and the corrections.
func (in *Inbox) changeCatalog(ctx context.Context, change func(*models.Tx) error) error {
	return in.DB.Write(ctx, func(tx *models.Tx) error {
		tx.Publish(topicCatalog, models.AnyKey)
		return change(tx)
	})
}

func ownerOnly(message string) error {
	return problem.New(http.StatusForbidden, "missing_scope", "%s", message)
}
