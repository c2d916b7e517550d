package mail

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/switchboard/switchboard/impl/platform/clock"
)

const (
	// recheckInterval is how often the folder is read unprompted, in case the server has no IDLE or fails to report mail.
	recheckInterval = 30 * time.Second
	// RetrySkippedInterval is how often the mails that could not be read are tried again.
	RetrySkippedInterval = 5 * time.Minute
	// headerBatch is how many mails' headers are fetched at once.
	headerBatch = 100
)

// Cursor is how far a folder has been read. With only MovedAt, reading starts at that day's mail.
type Cursor struct {
	Validity uint32
	UID      uint32
	MovedAt  time.Time
	// Skipped has the UIDs, up to UID, of the mails that could not be read and are still to be tried.
	Skipped []uint32
}

// Reader takes the mail that a Watcher finds.
type Reader interface {
	// Wants judges a mail by its headers. The rest of an unwanted mail is never fetched.
	Wants(headers Incoming) bool
	// Read takes a whole mail. After an error or a crash, it gets the same mail again.
	Read(ctx context.Context, raw []byte) error
	// Skipped is told once of each mail that could not be read. The headers are empty if they could not be fetched.
	Skipped(ctx context.Context, uid uint32, headers Incoming, cause error) error
	// SaveCursor records how far the folder has been read. It is also called each time the folder is opened.
	SaveCursor(ctx context.Context, cursor Cursor) error
}

// Watcher reads the new mail in an IMAP folder. A mail that cannot be read holds up no other: it is skipped, reported,
// and tried again later.
type Watcher struct {
	Account *Account
	Folder  string
	Reader  Reader
	Cursor  Cursor
	Clock   *clock.Clock

	connection *imapConnection
	// nextRetry is when the skipped mails are tried again.
	nextRetry time.Time
	// singlyUntil ends a batch of headers that could not be fetched together, and is therefore fetched one by one.
	singlyUntil imap.UID
	// suspect is the mail that was being fetched when a connection last broke.
	suspect imap.UID
}

// Watch connects, and reads mail until ctx ends or the connection fails. It may be called again after that.
func (w *Watcher) Watch(ctx context.Context) error {
	connection, err := dialIMAP(ctx, w.Account)
	if err != nil {
		return err
	}
	defer connection.close()
	defer context.AfterFunc(ctx, func() { connection.conn.Close() })()
	w.connection = connection

	if err := connection.login(ctx, w.Account); err != nil {
		return err
	}
	if err := w.openFolder(ctx); err != nil {
		return err
	}
	for {
		if err := w.readNew(ctx); err != nil {
			return err
		}
		if err := w.retrySkipped(ctx); err != nil {
			return err
		}
		if err := w.wait(ctx); err != nil {
			return err
		}
	}
}

func (w *Watcher) wait(ctx context.Context) error {
	ctx, cancel := w.Clock.WithTimeout(ctx, recheckInterval, nil)
	defer cancel()
	return w.connection.waitForChange(ctx)
}

func (w *Watcher) openFolder(ctx context.Context) error {
	folder, err := w.connection.open(w.Folder)
	if err != nil {
		return err
	}
	if w.Cursor.Validity == folder.UIDValidity {
		return w.Reader.SaveCursor(ctx, w.Cursor)
	}
	// On the first visit, or if the server has renumbered the folder, the date is all there is to go by.
	// IMAP's dates have no time zone, so the search starts a day earlier.
	recent, err := w.connection.search(&imap.SearchCriteria{Since: w.Cursor.MovedAt.AddDate(0, 0, -1)})
	if err != nil {
		return err
	}
	first := max(folder.UIDNext, 1)
	if len(recent) > 0 {
		first = recent[0]
	}
	w.Cursor = Cursor{Validity: folder.UIDValidity, UID: uint32(first - 1), MovedAt: w.Cursor.MovedAt}
	return w.Reader.SaveCursor(ctx, w.Cursor)
}

func (w *Watcher) readNew(ctx context.Context) error {
	last := imap.UID(w.Cursor.UID)
	uids, err := w.connection.search(&imap.SearchCriteria{UID: []imap.UIDSet{{{Start: last + 1}}}})
	if err != nil {
		return err
	}
	// A range up to "*" always includes the newest mail, however old it is.
	uids = slices.DeleteFunc(uids, func(uid imap.UID) bool { return uid <= last })
	for batch := range slices.Chunk(uids, headerBatch) {
		if err := w.readBatch(ctx, batch); err != nil {
			return err
		}
		w.Cursor.MovedAt = time.Now()
		if err := w.Reader.SaveCursor(ctx, w.Cursor); err != nil {
			return err
		}
	}
	return nil
}

func (w *Watcher) readBatch(ctx context.Context, uids []imap.UID) error {
	var headers map[imap.UID][]byte
	if uids[0] > w.singlyUntil {
		var err error
		headers, err = w.connection.fetch(headerSection, uids...)
		if err != nil && !isRefusal(err) {
			w.singlyUntil = uids[len(uids)-1] // the next connection finds out whether one of these mails is to blame
			return err
		}
	}
	for _, uid := range uids {
		if err := w.readOrSkip(ctx, uid, headers[uid]); err != nil {
			return err
		}
		w.Cursor.UID = uint32(uid)
	}
	return nil
}

// readOrSkip returns an error only if the mail has been neither read nor skipped.
func (w *Watcher) readOrSkip(ctx context.Context, uid imap.UID, rawHeaders []byte) error {
	headers, err := w.read(ctx, uid, rawHeaders)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return err
	}
	if errors.Is(err, errNoContent) {
		present, err := w.isInFolder(uid)
		if err != nil {
			return err
		}
		if !present { // someone has just moved or deleted it
			return nil
		}
	}
	// A connection may break for any reason, so a mail is blamed only when that happens at it twice.
	broken := errors.Is(err, errConnectionBroke)
	if broken && w.suspect != uid {
		w.suspect = uid
		return err
	}
	if err := w.Reader.Skipped(ctx, uint32(uid), headers, err); err != nil {
		return err
	}
	w.Cursor.UID = uint32(uid)
	w.Cursor.Skipped = append(w.Cursor.Skipped, uint32(uid))
	w.nextRetry = w.Clock.Now().Add(RetrySkippedInterval)
	if broken {
		return err
	}
	return nil
}

// read passes a mail to the Reader if that wants it. It fetches the headers unless they are given, and returns them.
func (w *Watcher) read(ctx context.Context, uid imap.UID, rawHeaders []byte) (headers Incoming, err error) {
	if rawHeaders == nil {
		if rawHeaders, err = w.fetchOne(headerSection, uid); err != nil {
			return headers, err
		}
	}
	headers, notMail := ParseHeaders(rawHeaders)
	if notMail != nil || !w.Reader.Wants(headers) {
		return headers, nil //nolint:nilerr // what is not even a mail is not wanted
	}
	raw, err := w.fetchOne(wholeSection, uid)
	if err != nil {
		return headers, err
	}
	return headers, w.Reader.Read(ctx, raw)
}

var (
	errConnectionBroke = errors.New("the connection broke")
	errNoContent       = errors.New("the IMAP server gave no content for the mail")
)

func (w *Watcher) fetchOne(section *imap.FetchItemBodySection, uid imap.UID) ([]byte, error) {
	found, err := w.connection.fetch(section, uid)
	switch {
	case isRefusal(err):
		return nil, err
	case err != nil:
		return nil, errors.Join(errConnectionBroke, err)
	case found[uid] == nil:
		return nil, errNoContent
	default:
		return found[uid], nil
	}
}

func (w *Watcher) isInFolder(uid imap.UID) (bool, error) {
	found, err := w.connection.search(&imap.SearchCriteria{UID: []imap.UIDSet{imap.UIDSetNum(uid)}})
	return slices.Contains(found, uid), err
}

// retrySkipped tries the skipped mails again when that is due, and forgets those that have left the folder.
func (w *Watcher) retrySkipped(ctx context.Context) error {
	if len(w.Cursor.Skipped) == 0 || w.Clock.Until(w.nextRetry) > 0 {
		return nil
	}
	w.nextRetry = w.Clock.Now().Add(RetrySkippedInterval)
	for _, number := range slices.Clone(w.Cursor.Skipped) {
		uid := imap.UID(number)
		present, err := w.isInFolder(uid)
		if err != nil {
			return err
		}
		if present {
			_, err = w.read(ctx, uid, nil)
		}
		w.Cursor.Skipped = slices.DeleteFunc(w.Cursor.Skipped, func(other uint32) bool { return other == number })
		if err != nil {
			// It goes to the back, so that a mail which breaks the connection does not keep the others from their turn.
			w.Cursor.Skipped = append(w.Cursor.Skipped, number)
		}
		if errors.Is(err, errConnectionBroke) {
			return err
		}
	}
	return w.Reader.SaveCursor(ctx, w.Cursor)
}
