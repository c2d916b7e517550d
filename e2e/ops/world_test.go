package ops_test

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
)

// world is a mail server and a callback endpoint, which remember the unique texts and the responses' ids that reach them.
type world struct {
	smtpAddress, callbackURL string
	// callbackStatus is the endpoint's answer. Only with 200 does it take a callback.
	callbackStatus atomic.Int32
	seen           sync.Map
}

func newWorld(t *testing.T) *world {
	w := &world{}
	w.callbackStatus.Store(http.StatusOK)
	endpoint := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if status := int(w.callbackStatus.Load()); status != http.StatusOK {
			out.WriteHeader(status)
		} else if w.take(r.Body) != nil {
			out.WriteHeader(http.StatusBadRequest)
		}
	}))
	t.Cleanup(endpoint.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	mail := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return mailSession{w}, nil }))
	mail.ErrorLog = log.New(io.Discard, "", 0) // a killed server hangs up
	go func() { _ = mail.Serve(listener) }()
	t.Cleanup(func() { mail.Close() })
	w.smtpAddress, w.callbackURL = listener.Addr().String(), endpoint.URL
	return w
}

var marks = regexp.MustCompile(`work-\d+-unique|resp_\w+`)

func (w *world) take(content io.Reader) error {
	text, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	for _, mark := range marks.FindAllString(string(text), -1) {
		w.seen.Store(mark, true)
	}
	return nil
}

func (w *world) arrived(mark string) bool {
	_, seen := w.seen.Load(mark)
	return seen
}

func (w *world) config() config {
	return config{"inbox": config{
		"requests_per_minute": 1 << 30, "callbacks": config{"allow_networks": []string{"127.0.0.0/8"}},
		"smtp": config{"url": "smtp://" + w.smtpAddress, "from": "inbox@example.com"},
	}}
}

// letter is a message that asks for a callback.
func (w *world) letter(subject string) string {
	return fmt.Sprintf(`{"from":{"agent":"test","callback_url":%q},"subject":%s}`, w.callbackURL, quote(subject))
}

type mailSession struct{ *world }

func (mailSession) Mail(string, *smtp.MailOptions) error { return nil }
func (mailSession) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (s mailSession) Data(content io.Reader) error       { return s.take(content) }
func (mailSession) Reset()                               {}
func (mailSession) Logout() error                        { return nil }
