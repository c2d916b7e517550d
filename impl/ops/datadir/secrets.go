package datadir

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// keepNewSecrets keeps a restore from bringing back a secret key or a hook's secret that has been replaced since the backup,
// perhaps because it leaked. Only a later state of the backup's own database can tell of that.
func keepNewSecrets(ctx context.Context, cfg config.Config, staged string, backup *models.DB) (notes []string, err error) {
	text, err := secret.Read(filepath.Join(staged, SecretKeyFile))
	if err != nil {
		return nil, err
	}
	isLaterState := exists(Source(cfg)) && isCopyOf(ctx, backup, Source(cfg))
	if isLaterState {
		if present, err := usedKey(ctx, cfg); err == nil && present != text { // if it is lost, the backup's serves
			text = present
			notes = append(notes, "The secret key has been replaced since the backup, and stays so. "+
				"Senders that want callbacks need new tokens.")
		}
	}
	if cfg.SecretKey != "" && cfg.SecretKey != text {
		return nil, errors.New("the configured secret_key is not the backup's: take it out of the configuration")
	}
	if !isLaterState {
		return nil, nil
	}
	key, err := secret.NewKey(text)
	if err != nil {
		return nil, err
	}
	later, hasHooks := readHooks(ctx, Source(cfg))
	err = backup.Write(ctx, func(tx *models.Tx) error {
		if err := tx.Exec("UPDATE key_checks SET fingerprint = ?", key.Fingerprint()).Error; err != nil || !hasHooks {
			return err
		}
		ofHooks, err := keepHookSecrets(tx, key, later)
		notes = append(notes, ofHooks...)
		return err
	})
	return notes, errors.Join(err, stageKey(staged, text))
}

// readHooks reports false for a database that is damaged, or older than hooks.
func readHooks(ctx context.Context, file string) (hooks []models.InboxHook, ok bool) {
	db, err := models.OpenWithoutMigrating(ctx, file)
	if err != nil {
		return nil, false
	}
	defer db.Close()
	err = db.Read(ctx).Find(&hooks).Error
	return hooks, err == nil
}

// keepHookSecrets gives each hook its later secret. One that has been deleted comes back, like all else that was deleted, but
// with a secret that nobody has.
func keepHookSecrets(tx *models.Tx, key *secret.Key, later []models.InboxHook) (notes []string, err error) {
	var hooks []models.InboxHook
	if err := tx.Order("name").Find(&hooks).Error; err != nil {
		return nil, err
	}
	for _, hook := range hooks {
		at := slices.IndexFunc(later, func(each models.InboxHook) bool {
			_, err := key.Open(each.SealedSecret)
			return each.Name == hook.Name && err == nil
		})
		if at >= 0 {
			hook.Signature, hook.SealedSecret = later[at].Signature, later[at].SealedSecret
		} else {
			hook.SealedSecret = key.Seal(webhook.NewSecret())
			notes = append(notes, fmt.Sprintf("The hook %s has a new secret, since its old one was no longer in use. "+
				"`switchboard hooks set %[1]s` shows it.", hook.Name))
		}
		if err := tx.Save(&hook).Error; err != nil {
			return nil, err
		}
	}
	return notes, nil
}
