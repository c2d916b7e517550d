package replies

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/letters"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

const (
	// maxPause is the longest pause before connecting again. After a refused login it is five times as long, since
	// providers lock an account that keeps failing.
	maxPause = time.Minute
	// steadyAfter is how long a connection must have lasted for the pauses to start afresh. A good login is not enough,
	// since what follows it may fail every time.
	steadyAfter = 2 * time.Minute
	// warnAfter is the number of failures in a row at which staff are told, whatever the cause. It is about five minutes.
	warnAfter = 10
)

// WatchFolder reads replies by IMAP until ctx ends, on one node at a time. With no IMAP account it returns at once.
func (rc *Receiver) WatchFolder(ctx context.Context) {
	if rc.Mailbox.IMAP != nil {
		rc.DB.RunOnOneNode(ctx, "imap", rc.keepWatching)
	}
}

// keepWatching connects again after any failure.
func (rc *Receiver) keepWatching(ctx context.Context) {
	reader := folderReader{Receiver: rc, cursorName: rc.Mailbox.IMAP.Name() + " " + rc.Mailbox.Folder}
	watcher := &mail.Watcher{Account: rc.Mailbox.IMAP, Folder: rc.Mailbox.Folder, Reader: reader, Clock: rc.Clock}
	for failures := 1; ; failures++ {
		began := time.Now()
		err := reader.watch(ctx, watcher)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > steadyAfter {
			failures = 1
		}
		pause := min(time.Second<<min(failures-1, 6), maxPause)
		if errors.Is(err, mail.ErrLogin) {
			pause *= 5
		}
		rc.Log.Warn("cannot read replies by IMAP", "error", err, "again_in", pause)
		rc.reportOutage(ctx, err, failures)
		if !rc.Clock.Sleep(ctx, pause) {
			return
		}
	}
}

func (rc *Receiver) reportOutage(ctx context.Context, cause error, failures int) {
	notice := inbox.LoginFailed("imap", cause.Error())
	if !errors.Is(cause, mail.ErrLogin) {
		if failures < warnAfter {
			return
		}
		notice.Title = "The mailbox of inbox.imap cannot be read"
	}
	if err := rc.DB.Write(ctx, func(tx *models.Tx) error { return rc.Notifier.Notify(tx, notice) }); err != nil {
		rc.Log.Warn("cannot tell staff that replies are not being read", "error", err)
	}
}

// folderReader takes replies from an IMAP folder, which may hold a team's other mail too.
type folderReader struct {
	*Receiver
	cursorName string
}

// watch gives a new watcher the stored cursor, and runs it until its connection fails.
func (f folderReader) watch(ctx context.Context, watcher *mail.Watcher) error {
	if watcher.Cursor.MovedAt.IsZero() {
		// The day of set-up is stored before the first login, so that replies which come while that fails are read later.
		stored := models.InboxCursor{Folder: f.cursorName}
		err := f.DB.Write(ctx, func(tx *models.Tx) error {
			return tx.Attrs(models.InboxCursor{MovedAt: models.Now()}).FirstOrCreate(&stored).Error
		})
		if err != nil {
			return err
		}
		watcher.Cursor = mail.Cursor{
			Validity: stored.Validity, UID: stored.UID, MovedAt: stored.MovedAt, Skipped: stored.Skipped,
		}
	}
	return watcher.Watch(ctx)
}

func (f folderReader) SaveCursor(ctx context.Context, cursor mail.Cursor) error {
	row := models.InboxCursor{
		Folder:   f.cursorName,
		Validity: cursor.Validity,
		UID:      cursor.UID,
		MovedAt:  models.Stored(cursor.MovedAt),
		Skipped:  cursor.Skipped,
	}
	return f.DB.Write(ctx, func(tx *models.Tx) error { return tx.Save(&row).Error })
}

// Wants also asks for bounces, whose token is in their body.
func (f folderReader) Wants(headers mail.Incoming) bool {
	_, hasToken := f.Tokens.Find(headers)
	return headers.Kind != mail.Own && (hasToken || f.isForGuest(headers) || headers.Kind == mail.Bounce)
}

// Read stores nothing that belongs to no message, since that is the team's own mail.
func (f folderReader) Read(ctx context.Context, raw []byte) error {
	incoming, err := mail.Parse(raw)
	if err != nil {
		return f.keepUnparsable(ctx, raw, err)
	}
	if f.isForGuest(incoming) {
		_, err := f.Guest.Take(ctx, incoming)
		return err
	}
	r, err := f.examine(ctx, incoming)
	if err != nil {
		return err
	}
	if r.message.ID == "" {
		return nil
	}
	_, err = f.keep(ctx, r, r.judge())
	return err
}

// keepUnparsable reports a reply that another try would not make readable, such as one with too many parts.
func (f folderReader) keepUnparsable(ctx context.Context, raw []byte, cause error) error {
	rawHeaders, _, _ := bytes.Cut(bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n")), []byte("\n\n"))
	headers, _ := mail.ParseHeaders(append(rawHeaders, "\n\n"...)) // they were readable when Wants saw them
	return f.keepUnread(ctx, headers, fmt.Sprintf("It is %.300s. Read it in the mailbox.", cause))
}

func (f folderReader) Skipped(ctx context.Context, uid uint32, headers mail.Incoming, cause error) error {
	reason := letters.Redact(mail.OneLine(cause.Error()))
	f.Log.Warn("skipped a mail that cannot be read, and will try it again", "uid", uid, "error", reason)
	return f.keepUnread(ctx, headers, fmt.Sprintf(
		"The mail with the UID %d in the folder %s could not be read, and was skipped: %.300s. "+
			"It is tried again every %.0f minutes.", uid, f.Mailbox.Folder, reason, mail.RetrySkippedInterval.Minutes()))
}

// keepUnread records a mail of which at most the headers are known, so that staff see that it came.
func (f folderReader) keepUnread(ctx context.Context, headers mail.Incoming, detail string) error {
	r, err := f.examine(ctx, headers)
	if err != nil {
		return err
	}
	if r.message.ID == "" { // it may be the team's own mail, of which nothing is stored
		r = received{}
	}
	r.Text = detail // this gives the record a fingerprint of its own
	_, err = f.keep(ctx, r, &refusal{api.InboxReplyReasonEmpty, detail, staff})
	return err
}
