package datadir

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// folderSecrets is what the database that a restore replaces knows of secrets. One that it has used and no longer uses may
// have leaked, and must not come back. One that it has never used is newer than its own, or has nothing to do with it.
type folderSecrets struct {
	used  []models.UsedSecret
	check models.KeyCheck
	hooks []models.InboxHook
}

// readSecrets gives nothing for a database that is older than the record of used secrets, or if it fails.
func readSecrets(db *gorm.DB) (f folderSecrets, err error) {
	if !db.Migrator().HasTable(&models.UsedSecret{}) {
		return f, nil
	}
	if err := errors.Join(db.Find(&f.used).Error, db.Limit(1).Find(&f.check).Error, db.Find(&f.hooks).Error); err != nil {
		return folderSecrets{}, err
	}
	return f, nil
}

func (f folderSecrets) hasUsed(fingerprint []byte) bool {
	return slices.ContainsFunc(f.used, func(each models.UsedSecret) bool { return bytes.Equal(each.Fingerprint, fingerprint) })
}

func (f folderSecrets) hasReplaced(key *secret.Key) bool {
	return f.hasUsed(key.Fingerprint()) && f.check.Fingerprint != nil && !bytes.Equal(f.check.Fingerprint, key.Fingerprint())
}

// applyTo takes the replaced secrets out of a staged backup, whose database tx writes to.
func (f folderSecrets) applyTo(tx *models.Tx, cfg config.Config, staged string) (notes []string, err error) {
	text, err := secret.Read(filepath.Join(staged, SecretKeyFile))
	if err != nil {
		return nil, err
	}
	backupKey, err := secret.NewKey(text)
	if err != nil {
		return nil, err
	}
	key := backupKey
	present, presentErr := serverKey(cfg, false)
	switch {
	case f.hasReplaced(backupKey):
		if key, err = openKey(present, f.check); err != nil {
			return nil, errors.New("its secret key has been replaced since, and the new one is not at hand: if the server's " +
				"configuration sets secret_key, name that file with --config. If the new one is lost, restore into an empty folder")
		}
		err := errors.Join(tx.Exec("UPDATE key_checks SET fingerprint = ?", key.Fingerprint()).Error, stageKey(staged, present))
		if err != nil {
			return nil, err
		}
		notes = append(notes, "The secret key has been replaced since the backup, and stays so. "+
			"Senders that want callbacks need new tokens.")
	case cfg.SecretKey != "" && cfg.SecretKey != text:
		return nil, errors.New("the configured secret_key is not the backup's: take it out of the configuration")
	case presentErr == nil && present != text:
		notes = append(notes, "The backup's secret key takes the place of another. If it is one that leaked, replace it again.")
	}
	if err := models.InsertMissing(tx, f.used); err != nil {
		return nil, err
	}
	ofHooks, err := f.applyToHooks(tx, backupKey, key)
	return append(notes, ofHooks...), err
}

// applyToHooks gives a hook whose secret has been replaced its later one. A hook that has been deleted comes back, like all
// else that was deleted, but with a secret that nobody has.
func (f folderSecrets) applyToHooks(tx *models.Tx, backupKey, key *secret.Key) (notes []string, err error) {
	var hooks []models.InboxHook
	if err := tx.Order("name").Find(&hooks).Error; err != nil {
		return nil, err
	}
	for _, hook := range hooks {
		old, err := backupKey.Open(hook.SealedSecret)
		knownHere := err == nil && f.hasUsed(backupKey.FingerprintOf(old))
		if key == backupKey && !knownHere {
			continue
		}
		at := slices.IndexFunc(f.hooks, func(each models.InboxHook) bool {
			_, err := key.Open(each.SealedSecret)
			return each.Name == hook.Name && err == nil
		})
		if at >= 0 {
			hook.Signature, hook.SealedSecret = f.hooks[at].Signature, f.hooks[at].SealedSecret
		} else {
			fresh := webhook.NewSecret()
			if err := tx.NoteSecret(key.FingerprintOf(fresh)); err != nil {
				return nil, err
			}
			hook.SealedSecret = key.Seal(fresh)
			notes = append(notes, fmt.Sprintf("The hook %s has a new secret, since its old one was no longer in use. "+
				"`switchboard hooks set %[1]s` shows it.", hook.Name))
		}
		if err := tx.Save(&hook).Error; err != nil {
			return nil, err
		}
	}
	return notes, nil
}
