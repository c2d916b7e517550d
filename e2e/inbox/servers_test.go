package inbox_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	netmail "net/mail"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/jhillyerd/enmime/v2"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
)

// smtpServer is a mail server whose mail a test can read.
type smtpServer struct {
	*mailtest.SMTP
	t *testing.T
}

func startSMTP(t *testing.T) smtpServer { return smtpServer{mailtest.StartSMTP(t), t} }

func (m smtpServer) config() config {
	return config{"smtp": config{"url": "smtp://" + m.Address, "from": "inbox@example.com"}}
}

// knowOnly makes the server refuse every recipient but these.
func (m smtpServer) knowOnly(addresses ...string) {
	m.SetHooks(mailtest.Hooks{Recipient: func(address string) error {
		if !slices.Contains(addresses, address) {
			return mailtest.Refusal(550, "5.1.1 No such user")
		}
		return nil
	}})
}

type letter struct {
	*enmime.Envelope
	raw string
}

func readLetter(t *testing.T, raw string) letter {
	t.Helper()
	envelope, err := enmime.ReadEnvelope(strings.NewReader(raw))
	require.NoError(t, err)
	return letter{envelope, raw}
}

// all returns the mail so far, newest first.
func (m smtpServer) all() (letters []letter) {
	m.t.Helper()
	for _, kept := range slices.Backward(m.Mails()) {
		letters = append(letters, readLetter(m.t, kept.Raw))
	}
	return letters
}

// await returns a mail to an address that has some words in its text.
func (m smtpServer) await(to, words string) (found letter) {
	m.t.Helper()
	harness.Eventually(m.t, "a mail to "+to+" has "+words, func() bool {
		for _, found = range m.all() {
			if strings.Contains(found.GetHeader("To"), to) && strings.Contains(found.Text, words) {
				return true
			}
		}
		return false
	})
	return found
}

func (l letter) replyTo() string {
	address, _ := netmail.ParseAddress(l.GetHeader("Reply-To"))
	return address.Address
}

// reply is what a mail program sends when a person answers above the quote.
func (l letter) reply(author, text string) string {
	quoted := "> " + strings.ReplaceAll(strings.ReplaceAll(l.Text, "\r", ""), "\n", "\n> ")
	return rawMail(text+"\n\nOn Mon, 4 Jan 2027 at 10:00, "+l.GetHeader("From")+" wrote:\n"+quoted,
		"From: "+author, "To: "+l.replyTo(), "Subject: Re: "+l.GetHeader("Subject"),
		"In-Reply-To: "+l.GetHeader("Message-ID"))
}

// mailbox is an account on an IMAP server.
type mailbox struct{ *mailtest.IMAP }

func startIMAP(t *testing.T, changes ...func(*imapserver.Options)) mailbox {
	return mailbox{mailtest.StartIMAP(t, changes...)}
}

func (m mailbox) config() config {
	return config{
		"imap": config{"url": "imap://" + m.Address, "username": mailtest.Username, "password": mailtest.IMAPPassword},
	}
}

// endpoint takes webhooks, and answers with whatever status is set.
type endpoint struct {
	*httptest.Server
	t      *testing.T
	status atomic.Int32
	posts  chan post
}

type post struct {
	header http.Header
	body   []byte
}

var loopbackCallbacks = config{"callbacks": config{"allow_networks": []string{"127.0.0.0/8"}}}

func startEndpoint(t *testing.T) *endpoint {
	e := &endpoint{t: t, posts: make(chan post, 1000)}
	e.status.Store(http.StatusOK)
	e.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status := int(e.status.Load())
		if status == http.StatusOK {
			e.posts <- post{r.Header, body}
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(e.Close)
	return e
}

// next returns the next accepted post, once the official library has verified it, and decodes its body.
func (e *endpoint) next(secret string, body any) (p post) {
	e.t.Helper()
	select {
	case p = <-e.posts:
	case <-time.After(2 * time.Minute): // on PostgreSQL, a task that a crash left running waits a minute to be rescued
		require.FailNow(e.t, "no webhook came")
	}
	verifier, err := standardwebhooks.NewWebhook(secret)
	require.NoError(e.t, err)
	require.NoError(e.t, verifier.Verify(p.body, p.header))
	require.NoError(e.t, json.Unmarshal(p.body, body))
	return p
}
