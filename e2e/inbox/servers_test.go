package inbox_test

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	netmail "net/mail"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/jhillyerd/enmime/v2"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
)

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// mailpit is a real SMTP server behind a port that the test holds, so that it can be taken down and brought back.
type mailpit struct {
	t       *testing.T
	address string
	down    atomic.Bool
	api     *http.Client
}

func startMailpit(t *testing.T, args ...string) *mailpit {
	t.Helper()
	folder, err := os.MkdirTemp("", "mailpit") //nolint:usetesting // a socket's path must be short
	require.NoError(t, err)
	smtp, web := filepath.Join(folder, "smtp"), filepath.Join(folder, "web")
	process := exec.Command(filepath.Join(shared.Root(), "tools/bin/mailpit"),
		append(args, "--quiet", "--disable-version-check", "--smtp-disable-rdns",
			"--smtp", "unix:"+smtp+":600", "--listen", "unix:"+web+":600", "--database", filepath.Join(folder, "db"))...)
	process.Env = []string{}
	require.NoError(t, process.Start(), "make tools installs Mailpit")
	t.Cleanup(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
		os.RemoveAll(folder)
	})
	for _, socket := range []string{smtp, web} {
		harness.Eventually(t, "Mailpit listens", func() bool {
			conn, err := net.Dial("unix", socket)
			return err == nil && conn.Close() == nil
		})
	}
	front := listen(t)
	m := &mailpit{t: t, address: front.Addr().String(), api: &http.Client{Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", web) },
	}}}
	go func() {
		for conn, err := front.Accept(); err == nil; conn, err = front.Accept() {
			go m.forward(conn, smtp)
		}
	}()
	return m
}

func (m *mailpit) forward(client net.Conn, socket string) {
	defer client.Close()
	server, err := net.Dial("unix", socket)
	if err != nil {
		return
	}
	defer server.Close()
	if !m.down.Load() {
		go func() {
			_, _ = io.Copy(server, client)
			server.Close()
		}()
		_, _ = io.Copy(client, server)
	}
}

func (m *mailpit) config() config {
	return config{"smtp": config{"url": "smtp://" + m.address, "from": "inbox@example.com"}}
}

func (m *mailpit) get(path string) []byte {
	m.t.Helper()
	response, err := m.api.Get("http://localhost/api/v1/" + path)
	require.NoError(m.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(m.t, err)
	return body
}

type letter struct {
	*enmime.Envelope
	raw string
}

// all returns the mail so far.
func (m *mailpit) all() (letters []letter) {
	m.t.Helper()
	var list struct{ Messages []struct{ ID string } }
	require.NoError(m.t, json.Unmarshal(m.get("messages?limit=500"), &list))
	for _, message := range list.Messages {
		raw := string(m.get("message/" + message.ID + "/raw"))
		envelope, err := enmime.ReadEnvelope(strings.NewReader(raw))
		require.NoError(m.t, err)
		letters = append(letters, letter{envelope, raw})
	}
	return letters
}

// await returns a mail to an address that has some words in its text.
func (m *mailpit) await(to, words string) (found letter) {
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

// mailbox is an account on a real IMAP server.
type mailbox struct {
	*imapmemserver.User
	t       *testing.T
	address string
}

func startIMAP(t *testing.T, adapt ...func(*imapserver.Options)) *mailbox {
	t.Helper()
	user, accounts := imapmemserver.NewUser("inbox@example.com", "imap-password"), imapmemserver.New()
	require.NoError(t, user.Create("INBOX", nil))
	accounts.AddUser(user)
	options := &imapserver.Options{InsecureAuth: true,
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return accounts.NewSession(), nil, nil
		}}
	for _, change := range adapt {
		change(options)
	}
	server, listener := imapserver.New(options), listen(t)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return &mailbox{User: user, t: t, address: listener.Addr().String()}
}

func (m *mailbox) config() config {
	return config{"imap": config{"url": "imap://" + m.address, "username": "inbox@example.com", "password": "imap-password"}}
}

func (m *mailbox) put(raw string) {
	m.t.Helper()
	_, err := m.Append("INBOX", strings.NewReader(raw), &imap.AppendOptions{})
	require.NoError(m.t, err)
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
	case <-time.After(2 * harness.Patience): // a task that a crash left running waits a minute to be rescued
		require.FailNow(e.t, "no webhook came")
	}
	verifier, err := standardwebhooks.NewWebhook(secret)
	require.NoError(e.t, err)
	require.NoError(e.t, verifier.Verify(p.body, p.header))
	require.NoError(e.t, json.Unmarshal(p.body, body))
	return p
}
