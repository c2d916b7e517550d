package datadir

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/models"
)

// A backup does not know what has happened since it was taken. This file keeps a restored database from undoing or
// repeating what must not be: revocations, new secrets, blocks, mail that has gone, and the work of agents.

// catchUp applies what the folder's present and replaced databases know to a staged backup. It returns notes for the user.
func catchUp(ctx context.Context, cfg config.Config, staged string) (notes []string, err error) {
	db, err := models.Open(ctx, filepath.Join(staged, DatabaseFile))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	var pending []string
	err = db.Read(ctx).Model(&models.InboxDelivery{}).Where("status = ?", models.DeliveryPending).Pluck("id", &pending).Error
	if err != nil {
		return nil, err
	}
	known, notes := readLaterDatabases(ctx, cfg.DataDir, pending)
	var paused int64
	err = db.Write(ctx, func(tx *models.Tx) error {
		if err := known.applyTo(tx); err != nil {
			return err
		}
		ofSecrets, err := known.secrets.applyTo(tx, cfg, staged)
		if err != nil {
			return err
		}
		notes = append(notes, ofSecrets...)
		// Sessions of the console may have been ended since, and signing in again is easy.
		if err := tx.Exec("DELETE FROM sign_ins").Error; err != nil {
			return err
		}
		if err := jobsThatWouldRun(tx).Count(&paused).Error; err != nil {
			return err
		}
		return tx.Exec("INSERT INTO restores (restored_at) VALUES (?)", models.Now()).Error
	})
	if paused > 0 {
		notes = append(notes, fmt.Sprintf("Agent jobs that were waiting will be paused, since they may have run since: %d. "+
			"`switchboard jobs list --status paused` lists them; resume or cancel each.", paused))
	}
	return notes, err
}

// laterFacts is what databases that were used after a backup know.
type laterFacts struct {
	revokedHashes []string
	deliveredIDs  []string
	mailGrants    []models.MailGrant
	blocks        []models.InboxBlock
	secrets       folderSecrets
}

// readLaterDatabases never fails, since a damaged database is the usual reason for a restore. Its notes say what could
// not be read.
func readLaterDatabases(ctx context.Context, dir string, pendingDeliveries []string) (known laterFacts, notes []string) {
	const advice = "Tokens and hooks' secrets that were revoked or replaced after the backup may work again: " +
		"check `switchboard tokens list` and `hooks list`."
	folders := []string{dir}
	entries, _ := os.ReadDir(dir) // the caller has just made a folder in it
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), replacedPrefix) {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	for _, folder := range folders {
		file := filepath.Join(folder, DatabaseFile)
		if !exists(file) {
			continue
		}
		if err := known.read(ctx, file, pendingDeliveries, folder == dir); err != nil {
			notes = append(notes, fmt.Sprintf("%s cannot be read: %v. %s", file, err, advice))
		}
	}
	if !exists(filepath.Join(dir, DatabaseFile)) || movedTo(dir) != "" {
		notes = append(notes, "The folder does not have the database that was last used. "+advice)
	}
	return known, notes
}

// read adds what one database knows. Only the newest has the refresh tokens that still work, and the secrets and
// blocks that still stand.
func (f *laterFacts) read(ctx context.Context, file string, pendingDeliveries []string, newest bool) error {
	db, err := models.OpenWithoutMigrating(ctx, file)
	if err != nil {
		return err
	}
	defer db.Close()
	if newest {
		if f.secrets, err = readSecrets(db.Read(ctx)); err != nil {
			return err
		}
	}
	var revoked []string
	if err := db.Read(ctx).Model(&models.Token{}).Where("revoked").Pluck("hash", &revoked).Error; err != nil {
		return err
	}
	f.revokedHashes = append(f.revokedHashes, revoked...)
	for ids := range slices.Chunk(pendingDeliveries, models.BatchSize) {
		var delivered []string
		err := db.Read(ctx).Model(&models.InboxDelivery{}).Where("id IN ? AND status = ?", ids, models.DeliveryDelivered).
			Pluck("id", &delivered).Error
		if err != nil {
			return err
		}
		f.deliveredIDs = append(f.deliveredIDs, delivered...)
	}
	if newest && db.Read(ctx).Migrator().HasTable(&models.InboxBlock{}) {
		if err := db.Read(ctx).Omit("seq").Order("seq").Find(&f.blocks).Error; err != nil {
			return err
		}
	}
	if newest && db.Read(ctx).Migrator().HasTable(&models.MailGrant{}) {
		return db.Read(ctx).Find(&f.mailGrants).Error
	}
	return nil
}

func (f *laterFacts) applyTo(tx *models.Tx) error {
	for hashes := range slices.Chunk(f.revokedHashes, models.BatchSize) {
		if err := tx.Exec("UPDATE tokens SET revoked = true, sealed = NULL WHERE hash IN ?", hashes).Error; err != nil {
			return err
		}
	}
	for _, id := range f.deliveredIDs {
		if err := delivery.MarkDelivered(tx, id); err != nil {
			return err
		}
	}
	if err := models.InsertMissing(tx, f.blocks); err != nil {
		return err
	}
	if len(f.mailGrants) == 0 {
		return nil
	}
	return tx.Save(f.mailGrants).Error
}

// jobsThatWouldRun are the jobs with tools that would start without anyone asking: queued ones, and those that the server
// itself has paused. A job of the model alone changes nothing, so it may run again.
func jobsThatWouldRun(tx *models.Tx) *gorm.DB {
	return tx.Model(&models.Job{}).Where("execution <> ?", models.ExecutionInference).
		Where("(status = ? OR (status = ? AND hold <> ''))", models.JobQueued, models.JobPaused)
}

// PauseRestoredJobs makes a restored database's waiting agent jobs wait for their owner. Call it before any job can
// start. It does nothing unless this is the first start since a restore.
func PauseRestoredJobs(ctx context.Context, db *models.DB, pause func(*models.Tx, *models.Job) error) error {
	return db.Write(ctx, func(tx *models.Tx) error {
		restores := tx.Exec("DELETE FROM restores")
		if restores.Error != nil {
			return restores.Error
		}
		if restores.RowsAffected == 0 {
			return nil
		}
		var jobs []*models.Job
		if err := jobsThatWouldRun(tx).Find(&jobs).Error; err != nil {
			return err
		}
		for _, job := range jobs {
			job.RetryAt = nil
			job.ErrorCode = "restored"
			job.Error = "The job was restored from a backup, and may have run since. Check that, then resume or cancel it."
			if err := pause(tx, job); err != nil {
				return err
			}
		}
		return nil
	})
}
