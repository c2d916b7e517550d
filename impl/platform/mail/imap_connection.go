package mail

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/switchboard/switchboard/impl/platform/version"
)

// commandTimeout bounds each exchange with the IMAP server, so that a silent connection is noticed.
const commandTimeout = 2 * time.Minute

// imapConnection is one connection to an IMAP server.
type imapConnection struct {
	conn   net.Conn
	client *imapclient.Client
	// deadline closes the connection unless it is reset.
	deadline *time.Timer
	// changed receives when the server says that the folder has changed.
	changed chan struct{}
	// identified is set once the ID command has been sent.
	identified bool
}

// dialIMAP returns a connection that has not logged in.
func dialIMAP(ctx context.Context, account *Account) (*imapConnection, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	conn, err := account.dial(ctx)
	if err != nil {
		return nil, fmt.Errorf("connect to the IMAP server: %w", err)
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	c := &imapConnection{conn: conn, changed: make(chan struct{}, 1)}
	options := &imapclient.Options{
		TLSConfig:             account.tlsConfig(),
		UnilateralDataHandler: &imapclient.UnilateralDataHandler{Mailbox: c.noteChange},
	}
	if account.needsStartTLS() {
		c.client, err = imapclient.NewStartTLS(conn, options)
	} else {
		c.client = imapclient.New(conn, options)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("start TLS with the IMAP server: %w", err)
	}
	c.deadline = time.AfterFunc(commandTimeout, func() { conn.Close() })
	return c, nil
}

func (c *imapConnection) noteChange(*imapclient.UnilateralDataMailbox) {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *imapConnection) close() {
	c.deadline.Stop()
	c.conn.Close()
	c.client.Close()
}

// isRefusal reports whether the server answered NO or BAD, after which the connection can still be used.
func isRefusal(err error) bool {
	refusal, answered := errors.AsType[*imap.Error](err)
	return answered && refusal.Type != imap.StatusResponseTypeBye
}

// asLoginError marks a refusal with ErrLogin, unless the server says that its trouble will pass.
func asLoginError(err error) error {
	if refusal, answered := errors.AsType[*imap.Error](err); answered && refusal.Code != imap.ResponseCodeUnavailable {
		return fmt.Errorf("%w: %w", ErrLogin, err)
	}
	return err
}

func (c *imapConnection) login(ctx context.Context, account *Account) error {
	secret, err := account.secret(ctx)
	if err != nil {
		return err
	}
	if account.grant != nil {
		return asLoginError(c.client.Authenticate(xoauth2{account.username, secret}))
	}
	return asLoginError(c.client.Login(account.username, secret).Wait())
}

// identify sends the ID command of RFC 2971. NetEase opens no folder for a client that has not.
func (c *imapConnection) identify() {
	c.identified = true
	// A server that does not want it may refuse it. If the connection has failed, the next command says so.
	_, _ = c.client.ID(&imap.IDData{Name: "Switchboard", Version: version.String()}).Wait()
}

// open selects a folder read-only, since it may be one that people use. A refusal counts as a failed login: Microsoft
// 365 accepts any valid token, and checks only here whether it gives access to the mailbox.
func (c *imapConnection) open(folder string) (*imap.SelectData, error) {
	if c.client.Caps().Has(imap.CapID) {
		c.identify()
	}
	readOnly := &imap.SelectOptions{ReadOnly: true}
	selected, err := c.client.Select(folder, readOnly).Wait()
	if isRefusal(err) && !c.identified { // a server may want ID without listing it
		c.identify()
		if again, err := c.client.Select(folder, readOnly).Wait(); err == nil {
			return again, nil
		}
	}
	if err != nil {
		return nil, asLoginError(fmt.Errorf("open the folder %q: %w", folder, err))
	}
	return selected, nil
}

// search returns the UIDs of the matching mails, in order.
func (c *imapConnection) search(criteria *imap.SearchCriteria) ([]imap.UID, error) {
	c.deadline.Reset(commandTimeout)
	found, err := c.client.UIDSearch(criteria, nil).Wait()
	if err != nil {
		return nil, fmt.Errorf("search the folder: %w", err)
	}
	return slices.Sorted(slices.Values(found.AllUIDs())), nil
}

// The sections of a mail that are fetched. Peek leaves it unread.
var (
	headerSection = &imap.FetchItemBodySection{Peek: true, Specifier: imap.PartSpecifierHeader}
	wholeSection  = &imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: MaxSize}}
)

// fetch returns a section of each mail for which the server gives one.
func (c *imapConnection) fetch(section *imap.FetchItemBodySection, uids ...imap.UID) (map[imap.UID][]byte, error) {
	c.deadline.Reset(commandTimeout)
	options := &imap.FetchOptions{UID: true, BodySection: []*imap.FetchItemBodySection{section}}
	mails, err := c.client.Fetch(imap.UIDSetNum(uids...), options).Collect()
	if err != nil {
		return nil, fmt.Errorf("fetch mail: %w", err)
	}
	found := map[imap.UID][]byte{}
	for _, m := range mails {
		if len(m.BodySection) > 0 && m.BodySection[0].Bytes != nil {
			found[m.UID] = m.BodySection[0].Bytes
		}
	}
	return found, nil
}

// waitForChange returns when the server reports a change, or when ctx ends.
func (c *imapConnection) waitForChange(ctx context.Context) error {
	c.deadline.Reset(recheckInterval + commandTimeout)
	wait := func() {
		select {
		case <-c.changed:
		case <-c.client.Closed():
		case <-ctx.Done():
		}
	}
	if !c.client.Caps().Has(imap.CapIdle) {
		wait()
		return c.client.Noop().Wait()
	}
	idle, err := c.client.Idle()
	if isRefusal(err) { // some servers list IDLE and then refuse it
		wait()
		return c.client.Noop().Wait()
	}
	if err != nil {
		return fmt.Errorf("wait for mail: %w", err)
	}
	wait()
	if err := idle.Close(); err != nil {
		return err
	}
	return idle.Wait()
}
