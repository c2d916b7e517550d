package inbox

import (
	"context"
	"errors"
	"time"

	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

// folderReader takes replies from an IMAP folder, which may hold a team's other mail too.
type folderReader struct {
	in     *Inbox
	cursor models.InboxCursor
	// failures counts the connections that have failed in a row.
	failures int
}

// readIMAP reads replies until ctx ends, and connects again after any failure.
func (in *Inbox) readIMAP(ctx context.Context) {
	account, folder := *in.Post.IMAP, in.Config.IMAP.Folder
	r := &folderReader{
		in: in, cursor: models.InboxCursor{Folder: account.Username + " " + account.URL.Hostname() + " " + folder},
	}
	for {
		// The day of set-up is stored before the first login, so that replies which come while that fails are read later.
		err := in.DB.Write(ctx, func(tx *models.Tx) error {
			return tx.Attrs(models.InboxCursor{MovedAt: models.Now()}).FirstOrCreate(&r.cursor).Error
		})
		if err == nil {
			err = mail.Watch(ctx, account, folder, mail.Cursor{
				Validity: r.cursor.Validity, UID: r.cursor.UID, At: r.cursor.MovedAt,
			}, r)
		}
		if ctx.Err() != nil {
			return
		}
		pause := min(time.Second<<min(r.failures, 6), time.Minute)
		r.failures++
		if errors.Is(err, mail.ErrLogin) {
			pause *= 5 // providers lock an account that keeps failing
			err = errors.Join(err, in.DB.Write(ctx, func(tx *models.Tx) error { return in.reportLogin(tx, "imap", err) }))
		}
		in.Log.Warn("cannot read replies by IMAP", "error", err, "again_in", pause)
		if !sleep(ctx, pause) {
			return
		}
	}
}

// Wants also asks for bounces, whose token is in their body.
func (r *folderReader) Wants(headers mail.Incoming) bool {
	_, found := r.in.findToken(headers)
	return headers.Kind != mail.Own && (found || headers.Kind == mail.Bounce)
}

func (r *folderReader) Read(ctx context.Context, raw []byte) error {
	incoming, err := mail.Parse(raw)
	if err != nil {
		r.in.Log.Warn("skipped a mail that cannot be read; it is still in the folder")
		return nil //nolint:nilerr // it would never become readable, and would hold up all later mail
	}
	a, err := r.in.examine(ctx, incoming)
	if err == nil && a.message.ID != "" {
		_, err = r.in.keep(ctx, a)
	}
	return err
}

func (r *folderReader) Reached(ctx context.Context, cursor mail.Cursor) error {
	r.failures = 0
	r.cursor.Validity, r.cursor.UID, r.cursor.MovedAt = cursor.Validity, cursor.UID, models.Stored(cursor.At)
	return r.in.DB.Write(ctx, func(tx *models.Tx) error { return tx.Save(&r.cursor).Error })
}
