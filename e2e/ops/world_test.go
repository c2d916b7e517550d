package ops_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/switchboard/switchboard/e2e/mailtest"
)

// world is a mail server and a callback endpoint, which remember the unique texts and the responses' ids that reach them.
type world struct {
	mail        *mailtest.SMTP
	callbackURL string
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
	w.mail, w.callbackURL = mailtest.StartSMTP(t), endpoint.URL
	w.mail.SetHooks(mailtest.Hooks{Content: func(raw string) error { return w.take(strings.NewReader(raw)) }})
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
		"smtp":        config{"url": "smtp://" + w.mail.Address, "from": "inbox@example.com"},
		"attachments": config{"quota_mib": 100_000},
	}}
}

// letter is a message that asks for a callback.
func (w *world) letter(subject string) string {
	return fmt.Sprintf(`{"from":{"agent":"test","callback_url":%q},"subject":%s}`, w.callbackURL, quote(subject))
}
