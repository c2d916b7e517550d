package mail

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

const (
	// stepTimeout bounds each exchange with the server, so that a silent connection is noticed.
	stepTimeout = 2 * time.Minute
	// recheck is how often the folder is read unprompted, in case the server has no IDLE or forgets to tell.
	recheck = 30 * time.Second
	batch   = 100
)

// Cursor is how far a folder has been read. With only At, reading starts at that day's mail.
type Cursor struct {
	Validity uint32
	UID      uint32
	At       time.Time // when it last moved
}

// Reader is what a Watcher reports to.
type Reader interface {
	// Wants judges a mail by its headers. Others are not even fetched.
	Wants(headers Incoming) bool
	// Read takes a whole mail. After an error, or a crash, it gets the same mail again.
	Read(ctx context.Context, raw []byte) error
	// Reached records the cursor. It is also called once on connecting.
	Reached(ctx context.Context, cursor Cursor) error
}

type watcher struct {
	client   *imapclient.Client
	reader   Reader
	cursor   Cursor
	deadline *time.Timer
}

// Watch reads new mail in a folder until ctx ends or something fails. The folder is opened
// read-only, since it may be one that people use.
func Watch(ctx context.Context, account Account, folder string, from Cursor, reader Reader) error {
	dialling, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	conn, err := account.dial(dialling)
	if err != nil {
		return fmt.Errorf("connect to the IMAP server: %w", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	w := &watcher{reader: reader, cursor: from, deadline: time.AfterFunc(stepTimeout, func() { conn.Close() })}
	defer w.deadline.Stop()

	arrived := make(chan struct{}, 1)
	options := &imapclient.Options{TLSConfig: account.tlsConfig(), UnilateralDataHandler: &imapclient.UnilateralDataHandler{
		Mailbox: func(*imapclient.UnilateralDataMailbox) {
			select {
			case arrived <- struct{}{}:
			default:
			}
		},
	}}
	if !account.needsStartTLS() {
		w.client = imapclient.New(conn, options)
	} else if w.client, err = imapclient.NewStartTLS(conn, options); err != nil {
		return fmt.Errorf("start TLS with the IMAP server: %w", err)
	}
	defer w.client.Close()
	if err := w.login(account); err != nil {
		return err
	}
	for err = w.open(ctx, folder); err == nil; {
		if err = w.catchUp(ctx); err == nil {
			err = w.wait(arrived)
		}
	}
	return err
}

func (w *watcher) login(account Account) error {
	secret, err := account.secret()
	if err != nil {
		return err
	}
	if account.Tokens != nil {
		err = w.client.Authenticate(xoauth2{account.Username, secret})
	} else {
		err = w.client.Login(account.Username, secret).Wait()
	}
	if refused, ok := errors.AsType[*imap.Error](err); ok && refused.Code != imap.ResponseCodeUnavailable {
		return fmt.Errorf("%w: %w", ErrLogin, err)
	}
	return err
}

func (w *watcher) open(ctx context.Context, folder string) error {
	box, err := w.client.Select(folder, &imap.SelectOptions{ReadOnly: true}).Wait()
	if err != nil {
		return fmt.Errorf("open the folder %q: %w", folder, err)
	}
	if w.cursor.Validity == box.UIDValidity {
		return w.reader.Reached(ctx, w.cursor)
	}
	// On the first visit, or if the server has renumbered the folder, the date is all there is to go by.
	// IMAP's dates have no time zone, hence the day to spare.
	uids, err := w.search(&imap.SearchCriteria{Since: w.cursor.At.AddDate(0, 0, -1)})
	if err != nil {
		return err
	}
	next := max(box.UIDNext, 1)
	if len(uids) > 0 {
		next = uids[0]
	}
	w.cursor.Validity = box.UIDValidity
	return w.advance(ctx, next-1)
}

func (w *watcher) search(criteria *imap.SearchCriteria) ([]imap.UID, error) {
	w.deadline.Reset(stepTimeout)
	found, err := w.client.UIDSearch(criteria, nil).Wait()
	if err != nil {
		return nil, fmt.Errorf("search the folder: %w", err)
	}
	return slices.Sorted(slices.Values(found.AllUIDs())), nil
}

func (w *watcher) advance(ctx context.Context, to imap.UID) error {
	w.cursor.UID, w.cursor.At = uint32(to), time.Now()
	return w.reader.Reached(ctx, w.cursor)
}

func (w *watcher) catchUp(ctx context.Context) error {
	last := imap.UID(w.cursor.UID)
	uids, err := w.search(&imap.SearchCriteria{UID: []imap.UIDSet{{{Start: last + 1}}}})
	if err != nil {
		return err
	}
	// A range up to "*" always includes the newest mail, however old.
	uids = slices.DeleteFunc(uids, func(uid imap.UID) bool { return uid <= last })
	for some := range slices.Chunk(uids, batch) {
		if err := w.readBatch(ctx, some); err != nil {
			return err
		}
		if err := w.advance(ctx, some[len(some)-1]); err != nil {
			return err
		}
	}
	return nil
}

func (w *watcher) readBatch(ctx context.Context, uids []imap.UID) error {
	headers, err := w.fetch(&imap.FetchItemBodySection{Peek: true, Specifier: imap.PartSpecifierHeader}, uids...)
	if err != nil {
		return err
	}
	for _, uid := range uids {
		if in, err := ParseHeaders(headers[uid]); err != nil || !w.reader.Wants(in) {
			continue
		}
		// The text comes before the attachments, so the start of an outsize mail is enough.
		whole, err := w.fetch(&imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: MaxSize}}, uid)
		if err != nil {
			return err
		}
		if err := w.reader.Read(ctx, whole[uid]); err != nil {
			return err
		}
	}
	return nil
}

func (w *watcher) fetch(section *imap.FetchItemBodySection, uids ...imap.UID) (map[imap.UID][]byte, error) {
	w.deadline.Reset(stepTimeout)
	mails, err := w.client.Fetch(imap.UIDSetNum(uids...), &imap.FetchOptions{
		UID: true, BodySection: []*imap.FetchItemBodySection{section},
	}).Collect()
	if err != nil {
		return nil, fmt.Errorf("fetch mail: %w", err)
	}
	found := map[imap.UID][]byte{}
	for _, m := range mails {
		if len(m.BodySection) > 0 {
			found[m.UID] = m.BodySection[0].Bytes
		}
	}
	return found, nil
}

func (w *watcher) wait(arrived <-chan struct{}) error {
	w.deadline.Reset(recheck + stepTimeout)
	finish := func() error { return w.client.Noop().Wait() }
	if w.client.Caps().Has(imap.CapIdle) {
		idle, err := w.client.Idle()
		if err != nil {
			return fmt.Errorf("wait for mail: %w", err)
		}
		finish = func() error { return errors.Join(idle.Close(), idle.Wait()) }
	}
	select {
	case <-arrived:
	case <-w.client.Closed():
	case <-time.After(recheck):
	}
	return finish()
}

// xoauth2 is Google's and Microsoft's SASL mechanism, which the SASL library lacks.
type xoauth2 struct{ username, token string }

func (x xoauth2) Start() (mechanism string, response []byte, err error) {
	return "XOAUTH2", []byte("user=" + x.username + "\x01auth=Bearer " + x.token + "\x01\x01"), nil
}

// Next answers an error report with an empty line, upon which the server fails the command.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }
