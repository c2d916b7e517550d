package attachments

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/models"
)

const (
	// chunkSize is how much one write stores. Every other writer waits for it.
	chunkSize = 256 << 10
	// holdFor is how long the content of an upload outlives a server that died during it.
	holdFor = time.Hour
)

// Upload is files whose content is stored, and that wait to be attached to something. A nil Upload has no files.
type Upload struct {
	store    *Store
	id       string
	sender   string
	rows     []models.InboxAttachment
	attached bool
}

// FromSender stores the files of a new message, within its sender's quota. The caller must Close the upload.
func (s *Store) FromSender(ctx context.Context, sender string, files []api.InboxFile) (*Upload, error) {
	return s.upload(ctx, sender, files)
}

// FromStaff stores the files of a response or a mailed reply. The caller must Close the upload.
func (s *Store) FromStaff(ctx context.Context, files []api.InboxFile) (*Upload, error) {
	return s.upload(ctx, "", files)
}

func (s *Store) upload(ctx context.Context, sender string, files []api.InboxFile) (*Upload, error) {
	if len(files) == 0 {
		return nil, nil
	}
	if err := CheckLimits(files); err != nil {
		return nil, err
	}
	u := &Upload{store: s, id: rand.Text(), sender: sender}
	contents := map[string][]byte{}
	for _, file := range files {
		sum := sha256.Sum256(file.Data)
		row := models.InboxAttachment{
			ID: inbox.NewID("att_"), Sender: sender, Hash: models.Hash([]byte(sender), sum[:]),
			SHA256: fmt.Sprintf("%x", sum), Size: int64(len(file.Data)),
		}
		row.Name, row.ContentType = describe(file)
		u.rows, contents[row.Hash] = append(u.rows, row), file.Data
	}
	var missing []models.InboxAttachment
	err := s.DB.Write(ctx, func(tx *models.Tx) (err error) {
		missing, err = u.hold(tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, row := range missing {
		if err := s.writeContent(ctx, row.Hash, contents[row.Hash]); err != nil {
			u.Close(ctx)
			return nil, err
		}
	}
	return u, nil
}

// hold keeps the upload's content from being deleted, and returns the files whose content is not stored yet.
func (u *Upload) hold(tx *models.Tx) (missing []models.InboxAttachment, err error) {
	var holds []models.InboxHold
	for _, row := range u.rows {
		if slices.ContainsFunc(holds, func(other models.InboxHold) bool { return other.Hash == row.Hash }) {
			continue
		}
		holds = append(holds, models.InboxHold{Upload: u.id, Hash: row.Hash, ExpiresAt: models.Now().Add(holdFor)})
		var stored bool
		err := tx.Raw("SELECT EXISTS (SELECT 1 FROM inbox_attachments WHERE hash = ?)", row.Hash).Scan(&stored).Error
		if err != nil {
			return nil, err
		}
		if !stored {
			missing = append(missing, row)
		}
	}
	if u.sender != "" {
		if err := inbox.CheckNotBlocked(tx, u.sender); err != nil {
			return nil, err
		}
		// Only new content counts here, since this may be the repeat of a request that filled the quota.
		if err := u.store.checkQuota(tx, u.sender, missing); err != nil {
			return nil, err
		}
	}
	return missing, tx.Create(holds).Error
}

func (s *Store) writeContent(ctx context.Context, hash string, data []byte) error {
	for number := 0; number*chunkSize < len(data); number++ {
		chunk := models.InboxChunk{
			Hash: hash, Number: number, Data: data[number*chunkSize : min((number+1)*chunkSize, len(data))],
		}
		// Another upload may be storing the same content.
		err := s.DB.Write(ctx, func(tx *models.Tx) error { return models.InsertMissing(tx, []models.InboxChunk{chunk}) })
		if err != nil {
			return err
		}
	}
	return nil
}

// Files returns what will be attached.
func (u *Upload) Files() []models.InboxAttachment {
	if u == nil {
		return nil
	}
	return u.rows
}

// Fingerprint stands for the files in an idempotency key. It holds their hashes in place of their content.
func (u *Upload) Fingerprint() (files []api.InboxFile) {
	for _, row := range u.Files() {
		files = append(files, api.InboxFile{Name: row.Name, ContentType: row.ContentType, Data: []byte(row.SHA256)})
	}
	return files
}

// Attach gives the files to a message or, with the id of one, to its response or reply.
func (u *Upload) Attach(tx *models.Tx, messageID, responseID, replyID string) error {
	if u == nil {
		return nil
	}
	if u.sender != "" {
		if err := u.store.checkQuota(tx, u.sender, u.rows); err != nil {
			return err
		}
	}
	released := tx.Delete(&models.InboxHold{}, "upload = ? AND expires_at > ?", u.id, models.Now())
	if released.Error != nil {
		return released.Error
	}
	if released.RowsAffected == 0 {
		return errors.New("an upload took so long that its content may have been deleted")
	}
	for i := range u.rows {
		u.rows[i].MessageID, u.rows[i].ResponseID, u.rows[i].ReplyID = messageID, responseID, replyID
	}
	tx.AfterCommit(func() { u.attached = true })
	return tx.Create(u.rows).Error
}

// Close deletes the content of an upload that was not attached. If that fails, a later sweep does.
func (u *Upload) Close(ctx context.Context) {
	if u == nil || u.attached {
		return
	}
	ctx = context.WithoutCancel(ctx)
	err := u.store.DB.Write(ctx, func(tx *models.Tx) error {
		return tx.Model(&models.InboxHold{}).Where("upload = ?", u.id).Update("expires_at", time.Time{}).Error
	})
	if err == nil {
		_ = u.store.DB.CollectFiles(ctx)
	}
}
