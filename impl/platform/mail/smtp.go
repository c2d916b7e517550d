package mail

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"time"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"github.com/switchboard/switchboard/impl/platform/clock"
)

const (
	// setupTimeout bounds all that comes before the mail's content: the wait for a connection, the login and the
	// addresses.
	setupTimeout = time.Minute
	// contentTimeout bounds sending the content and the wait for the server's verdict. The server usually has the mail by
	// then, so giving up early sends it twice. RFC 5321, section 4.5.3.2.6, asks for ten minutes.
	contentTimeout = 10 * time.Minute
	// SendTimeout is the longest that Send takes for a mail that is not large.
	SendTimeout = setupTimeout + contentTimeout

	// maxConnections is the most that Microsoft 365 allows one account.
	maxConnections = 3
	keepIdle       = 5 * time.Second
)

var errTooSlow = errors.New("the mail server did not answer in time")

// Sender sends mail by SMTP. A burst shares a few connections, since providers limit logins.
type Sender struct {
	account *Account
	clock   *clock.Clock
	// slots has an entry for each open connection.
	slots chan struct{}
	// idle is unbuffered: a session offers itself until it is taken or times out.
	idle chan *session
	// large is held while a large mail is sent. One at a time bounds the memory, and leaves connections for other mail.
	large chan struct{}
}

type session struct {
	conn   net.Conn
	client *smtp.Client
}

// NewSender does not connect.
func NewSender(account *Account, clock *clock.Clock) *Sender {
	return &Sender{
		account: account, clock: clock,
		slots: make(chan struct{}, maxConnections), idle: make(chan *session), large: make(chan struct{}, 1),
	}
}

// Send returns nil once the server has accepted the mail.
func (s *Sender) Send(ctx context.Context, letter Letter) error {
	message, err := letter.message()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if letter.isLarge() {
		select {
		case s.large <- struct{}{}:
			defer func() { <-s.large }()
		case <-ctx.Done():
			return fmt.Errorf("wait for another large mail: %w", context.Cause(ctx))
		}
	}
	setup, cancel := s.clock.WithTimeout(ctx, setupTimeout, errTooSlow)
	defer cancel()
	current, err := s.take(setup)
	if err != nil {
		return err
	}
	if err := current.until(setup, func() error { return current.sendAddresses(message) }); err != nil {
		s.drop(current)
		return err
	}

	content, cancel := s.clock.WithTimeout(ctx, contentTimeout, errTooSlow)
	defer cancel()
	if err := current.until(content, func() error { return current.sendContent(message) }); err != nil {
		s.drop(current)
		return err
	}
	go s.offer(current)
	return nil
}

// until runs an exchange with the server, and breaks it off by closing the connection if ctx ends first.
func (c *session) until(ctx context.Context, exchange func() error) error {
	if err := c.conn.SetDeadline(time.Time{}); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { c.conn.Close() })()
	err := exchange()
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (c *session) sendAddresses(message *gomail.Msg) error {
	from, err := message.GetSender(false)
	if err != nil {
		return err
	}
	recipients, err := message.GetRecipients()
	if err != nil {
		return err
	}
	if err := c.client.Mail(from); err != nil {
		return explainReply(stepSender, err)
	}
	for _, recipient := range recipients {
		if err := c.client.Rcpt(recipient); err != nil {
			return explainReply(stepRecipient, err)
		}
	}
	return nil
}

func (c *session) sendContent(message *gomail.Msg) error {
	content, err := c.client.Data()
	if err != nil {
		return explainReply(stepContent, err)
	}
	if _, err := message.WriteTo(content); err != nil {
		return explainReply(stepContent, err)
	}
	if err := content.Close(); err != nil {
		return explainReply(stepContent, err)
	}
	return nil
}

// Check connects and logs in, and sends nothing.
func (s *Sender) Check(ctx context.Context) error {
	ctx, cancel := s.clock.WithTimeout(ctx, setupTimeout, errTooSlow)
	defer cancel()
	current, err := s.take(ctx)
	if err != nil {
		return err
	}
	s.quit(current)
	return nil
}

// take returns a working session: an idle one if there is one, else a new one.
func (s *Sender) take(ctx context.Context) (*session, error) {
	for {
		var kept *session
		select {
		case kept = <-s.idle:
		default:
			select {
			case kept = <-s.idle:
			case s.slots <- struct{}{}:
				return s.connect(ctx)
			case <-ctx.Done():
				return nil, fmt.Errorf("wait for a connection: %w", context.Cause(ctx))
			}
		}
		if kept.alive() {
			return kept, nil
		}
		s.drop(kept)
	}
}

func (c *session) alive() bool {
	return c.conn.SetDeadline(time.Now().Add(2*time.Second)) == nil && c.client.Noop() == nil
}

// offer keeps a session open for a while, in case another mail follows.
func (s *Sender) offer(current *session) {
	select {
	case s.idle <- current:
	case <-time.After(keepIdle):
		s.quit(current)
	}
}

func (s *Sender) quit(current *session) {
	_ = current.conn.SetDeadline(time.Now().Add(time.Second))
	_ = current.client.Quit() // the connection is closed whatever the server says
	s.drop(current)
}

// drop closes a session and frees its slot.
func (s *Sender) drop(current *session) {
	if current.conn != nil {
		current.conn.Close()
	}
	<-s.slots
}

// connect fills the slot that its caller has taken, or frees it.
func (s *Sender) connect(ctx context.Context) (_ *session, err error) {
	fresh := &session{}
	defer func() {
		if err != nil {
			s.drop(fresh)
		}
	}()
	options, err := s.options(ctx)
	if err != nil {
		return nil, err
	}
	if fresh.conn, err = s.account.dial(ctx); err != nil {
		return nil, fmt.Errorf("connect to the mail server: %w", err)
	}
	dialed := func(context.Context, string, string) (net.Conn, error) { return fresh.conn, nil }
	greeter, err := gomail.NewClient(s.account.url.Hostname(), append(options, gomail.WithDialContextFunc(dialed))...)
	if err != nil {
		return nil, err
	}
	err = fresh.until(ctx, func() (err error) {
		fresh.client, err = greeter.DialToSMTPClientWithContext(ctx)
		return err
	})
	// The replies 530 to 539 are about authentication.
	if reply, ok := errors.AsType[*textproto.Error](err); ok && reply.Code/10 == 53 {
		return nil, fmt.Errorf("%w: %w", ErrLogin, err)
	}
	if err != nil {
		return nil, fmt.Errorf("greet the mail server: %w", err)
	}
	return fresh, nil
}

func (s *Sender) options(ctx context.Context) ([]gomail.Option, error) {
	policy, config := gomail.TLSMandatory, s.account.tlsConfig()
	switch {
	case s.account.implicitTLS():
		policy = gomail.NoTLS
	case !s.account.needsStartTLS():
		// A relay on this machine may insist on STARTTLS, and seldom has a certificate for "localhost".
		policy = gomail.TLSOpportunistic
		config.InsecureSkipVerify = true
	}
	options := []gomail.Option{gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(config), gomail.WithTimeout(setupTimeout)}
	if s.account.username == "" {
		return options, nil
	}
	secret, err := s.account.secret(ctx)
	if err != nil {
		return nil, err
	}
	method := gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin)
	if s.account.grant != nil {
		method = gomail.WithSMTPAuth(gomail.SMTPAuthXOAUTH2)
	}
	return append(options, method, gomail.WithUsername(s.account.username), gomail.WithPassword(secret)), nil
}
