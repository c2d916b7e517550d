// Package mailtest has an SMTP server and an IMAP server that run inside a test, and can be made to misbehave.
package mailtest

import (
	"io"
	"log"
	"net"
	"net/mail"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
)

// Listen returns a loopback listener that is closed when the test ends.
func Listen(tb testing.TB) net.Listener {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	tb.Cleanup(func() { listener.Close() })
	return listener
}

// SMTP keeps the mail that it is sent.
type SMTP struct {
	Address string
	// Down makes it turn every mail away, as a server does that is being restarted.
	Down atomic.Bool
	// Discard makes it count mail in Discarded, in place of keeping it.
	Discard   atomic.Bool
	Discarded atomic.Int64

	mu    sync.Mutex
	mails []Mail
	hooks Hooks
}

// Mail is one mail as it arrived.
type Mail struct {
	Recipients []string
	Raw        string
}

// Hooks decide the server's answers. A nil hook accepts.
type Hooks struct {
	Recipient func(address string) error
	// Content is called before the mail is kept.
	Content func(raw string) error
	// Kept is called after the mail is kept, and before the server says so.
	Kept func()
}

// StartSMTP returns a server that needs no login.
func StartSMTP(tb testing.TB) *SMTP {
	tb.Helper()
	listener := Listen(tb)
	s := &SMTP{Address: listener.Addr().String()}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{server: s}, nil }))
	server.ErrorLog = log.New(io.Discard, "", 0) // a client that is killed just hangs up
	go func() { _ = server.Serve(listener) }()
	tb.Cleanup(func() { server.Close() })
	return s
}

// SetHooks replaces all hooks.
func (s *SMTP) SetHooks(hooks Hooks) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hooks = hooks
}

func (s *SMTP) currentHooks() Hooks {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hooks
}

// Mails returns all that have been kept, oldest first.
func (s *SMTP) Mails() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.mails)
}

// AwaitReplyAddress waits for a mail that holds a text, and returns the address to which the newest such mail is answered.
func (s *SMTP) AwaitReplyAddress(tb testing.TB, text string) (address string) {
	tb.Helper()
	require.Eventually(tb, func() bool {
		for _, kept := range s.Mails() {
			if parsed, err := mail.ReadMessage(strings.NewReader(kept.Raw)); err == nil && strings.Contains(kept.Raw, text) {
				address = strings.Trim(parsed.Header.Get("Reply-To"), "<>")
			}
		}
		return address != ""
	}, 90*time.Second, 20*time.Millisecond, "no mail holds %q", text)
	return address
}

// Refusal is an error that the server gives with exactly this code and text.
func Refusal(code int, text string) error {
	return &smtp.SMTPError{Code: code, EnhancedCode: smtp.NoEnhancedCode, Message: text}
}

type session struct {
	server     *SMTP
	recipients []string
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if s.server.Down.Load() {
		return Refusal(421, "4.3.2 Shutting down")
	}
	return nil
}

func (s *session) Rcpt(address string, _ *smtp.RcptOptions) error {
	if hook := s.server.currentHooks().Recipient; hook != nil {
		if err := hook(address); err != nil {
			return err
		}
	}
	s.recipients = append(s.recipients, address)
	return nil
}

func (s *session) Data(content io.Reader) error {
	if s.server.Discard.Load() {
		defer s.server.Discarded.Add(1)
		_, err := io.Copy(io.Discard, content)
		return err
	}
	raw, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	hooks := s.server.currentHooks()
	if hooks.Content != nil {
		if err := hooks.Content(string(raw)); err != nil {
			return err
		}
	}
	s.server.mu.Lock()
	s.server.mails = append(s.server.mails, Mail{Recipients: s.recipients, Raw: string(raw)})
	s.server.mu.Unlock()
	if hooks.Kept != nil {
		hooks.Kept()
	}
	return nil
}

func (s *session) Reset()      { s.recipients = nil }
func (*session) Logout() error { return nil }
