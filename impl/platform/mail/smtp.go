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
)

const (
	// SendTimeout bounds one try, the wait for a connection included.
	SendTimeout = 15 * time.Second
	// connections is the most that Microsoft 365 allows one account.
	connections = 3
	keepIdle    = 5 * time.Second
)

// ErrRefused marks a mail that the server turned down for good.
var ErrRefused = errors.New("the mail server refused the mail")

// Sender sends mail by SMTP. A burst shares a few connections, since providers limit logins.
type Sender struct {
	account Account
	slots   chan struct{}
	idle    chan *session // unbuffered: a session offers itself until it is taken or times out
}

type session struct {
	conn   net.Conn
	client *gomail.Client
	smtp   *smtp.Client
}

// NewSender does not connect.
func NewSender(account Account) *Sender {
	return &Sender{account: account, slots: make(chan struct{}, connections), idle: make(chan *session)}
}

// Send returns nil once the server has accepted the mail.
func (s *Sender) Send(ctx context.Context, letter Letter) error {
	message, err := letter.message()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	ctx, cancel := context.WithTimeout(ctx, SendTimeout)
	defer cancel()
	current, err := s.take(ctx)
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { current.conn.Close() })
	err = current.client.SendWithSMTPClient(current.smtp, message)
	if open := stop(); open && err == nil {
		go s.offer(current)
		return nil
	}
	s.drop(current)
	if message.IsDelivered() {
		return nil // only the clean-up after it failed
	}
	if failed, ok := errors.AsType[*gomail.SendError](err); ok && failed.ErrorCode() >= 500 &&
		failed.Reason != gomail.ErrSMTPMailFrom {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return err
}

// Check connects and logs in, and sends nothing.
func (s *Sender) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, SendTimeout)
	defer cancel()
	current, err := s.take(ctx)
	if err == nil {
		s.quit(current)
	}
	return err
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
				return nil, fmt.Errorf("wait for a connection to the mail server: %w", ctx.Err())
			}
		}
		if kept.conn.SetDeadline(time.Now().Add(2*time.Second)) == nil && kept.smtp.Noop() == nil {
			return kept, nil
		}
		s.drop(kept)
	}
}

func (s *Sender) offer(current *session) {
	select {
	case s.idle <- current:
	case <-time.After(keepIdle):
		s.quit(current)
	}
}

func (s *Sender) quit(current *session) {
	_ = current.conn.SetDeadline(time.Now().Add(time.Second))
	_ = current.smtp.Quit() // a courtesy
	s.drop(current)
}

func (s *Sender) drop(current *session) {
	if current.conn != nil {
		current.conn.Close()
	}
	<-s.slots
}

// connect fills the slot that its caller has taken, or gives it back.
func (s *Sender) connect(ctx context.Context) (_ *session, err error) {
	fresh := &session{}
	defer func() {
		if err != nil {
			s.drop(fresh)
		}
	}()
	options, err := s.options()
	if err != nil {
		return nil, err
	}
	if fresh.conn, err = s.account.dial(ctx); err != nil {
		return nil, fmt.Errorf("connect to the mail server: %w", err)
	}
	defer context.AfterFunc(ctx, func() { fresh.conn.Close() })()
	options = append(options,
		gomail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return fresh.conn, nil }))
	if fresh.client, err = gomail.NewClient(s.account.URL.Hostname(), options...); err != nil {
		return nil, err
	}
	fresh.smtp, err = fresh.client.DialToSMTPClientWithContext(ctx)
	if reply, ok := errors.AsType[*textproto.Error](err); ok && reply.Code/10 == 53 {
		return nil, fmt.Errorf("%w: %w", ErrLogin, err)
	}
	if err != nil {
		return nil, fmt.Errorf("greet the mail server: %w", err)
	}
	return fresh, nil
}

func (s *Sender) options() ([]gomail.Option, error) {
	policy, config := gomail.TLSMandatory, s.account.tlsConfig()
	switch {
	case s.account.implicitTLS():
		policy = gomail.NoTLS
	case !s.account.needsStartTLS():
		// A relay on this machine may insist on STARTTLS, and seldom has a certificate for "localhost".
		policy, config.InsecureSkipVerify = gomail.TLSOpportunistic, true
	}
	options := []gomail.Option{
		gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(config), gomail.WithTimeout(SendTimeout),
		gomail.WithoutNoop(), gomail.WithoutRset(),
	}
	if s.account.Username == "" {
		return options, nil
	}
	secret, err := s.account.secret()
	if err != nil {
		return nil, err
	}
	method := gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin)
	if s.account.Tokens != nil {
		method = gomail.WithSMTPAuth(gomail.SMTPAuthXOAUTH2)
	}
	return append(options, method, gomail.WithUsername(s.account.Username), gomail.WithPassword(secret)), nil
}
