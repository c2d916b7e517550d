package inbox_test

import (
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/jhillyerd/enmime/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
	"github.com/switchboard/switchboard/gen/api"
)

const (
	notifySecret = "whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIz"
	accessToken  = "an-access-token"
)

// certificate returns a server's TLS settings, and a file with the authority to trust.
func certificate(t *testing.T) (*tls.Config, string) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	path := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t,
		os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return &tls.Config{Certificates: server.TLS.Certificates}, path
}

// xoauth2 is the server's side of the mechanism.
type xoauth2 func() error

func (accept xoauth2) Next(response []byte) ([]byte, bool, error) {
	if response == nil {
		return nil, false, nil
	}
	if string(response) != "user=inbox@example.com\x01auth=Bearer "+accessToken+"\x01\x01" {
		return nil, true, errors.New("wrong token")
	}
	return nil, true, accept()
}

type oauthIMAP struct{ imapserver.Session }

func (oauthIMAP) AuthenticateMechanisms() []string { return []string{"XOAUTH2"} }

func (o oauthIMAP) Authenticate(string) (sasl.Server, error) {
	return xoauth2(func() error { return o.Login("inbox@example.com", "imap-password") }), nil
}

// strictSMTP takes mail only after a login, which it offers only over TLS.
type strictSMTP struct {
	letters  chan<- letter
	loggedIn bool
}

func (*strictSMTP) AuthMechanisms() []string { return []string{sasl.Plain, "XOAUTH2"} }

func (s *strictSMTP) Auth(mechanism string) (sasl.Server, error) {
	if mechanism == "XOAUTH2" {
		return xoauth2(func() error { s.loggedIn = true; return nil }), nil
	}
	return sasl.NewPlainServer(func(_, _, password string) error {
		if s.loggedIn = password == "smtp-password"; !s.loggedIn {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *strictSMTP) Mail(string, *smtp.MailOptions) error {
	if !s.loggedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *strictSMTP) Data(r io.Reader) error {
	envelope, err := enmime.ReadEnvelope(r)
	s.letters <- letter{Envelope: envelope}
	return err
}

func (*strictSMTP) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (*strictSMTP) Reset()                               {}
func (*strictSMTP) Logout() error                        { return nil }

func startStrictSMTP(t *testing.T, scheme string, settings *tls.Config) (url string, letters chan letter) {
	letters = make(chan letter, 10)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) {
		return &strictSMTP{letters: letters}, nil
	}))
	server.TLSConfig = settings
	listener := mailtest.Listen(t)
	if scheme == "smtps" {
		listener = tls.NewListener(listener, settings)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return scheme + "://" + listener.Addr().String(), letters
}

func TestMailGoesBothWaysOverTLSWithOAuth(t *testing.T) {
	t.Parallel()
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.True(t,
			r.FormValue("refresh_token") == "refresh" ||
				r.FormValue("grant_type") == "client_credentials" && r.FormValue("scope") == "mail")
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":%q,"expires_in":3600}`, accessToken)
	}))
	defer tokens.Close()
	settings, authority := certificate(t)
	url, letters := startStrictSMTP(t, "smtps", settings)
	box := startIMAP(t, func(options *imapserver.Options) {
		plain := options.NewSession
		options.TLSConfig, options.InsecureAuth = settings, false
		options.NewSession = func(conn *imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			session, greeting, err := plain(conn)
			return oauthIMAP{session}, greeting, err
		}
	})
	account := func(url string, grant config) config {
		return config{
			"url": url, "username": "inbox@example.com", "ca_file": authority,
			"oauth2": merge(config{"token_url": tokens.URL, "client_id": "id"}, grant),
		}
	}
	s := newSite(t, config{
		"smtp": account(url, config{"refresh_token": "refresh"}),
		"imap": account("imap://"+box.Address, config{"scopes": []string{"mail"}}),
	})

	id := s.ask("Refund")
	box.Put((<-letters).reply("billing@example.com", "Done."))
	assert.Equal(t, "Done.", s.awaitResponse(id))
	assert.NotContains(t, s.Log(), accessToken)
}

func TestABrokenLoginIsToldAndMailWaitsForItsRepair(t *testing.T) {
	t.Parallel()
	settings, authority := certificate(t)
	url, letters := startStrictSMTP(t, "smtp", settings)
	hook, box := startEndpoint(t), startIMAP(t)
	s := newSite(t, config{
		"smtp": config{"url": url, "username": "inbox@example.com", "password": "stale-password", "ca_file": authority},
		"imap": config{"url": "imap://" + box.Address, "username": "inbox@example.com", "password": "stale-password"},
	}, config{"notify": config{"url": hook.URL, "secret": notifySecret}})
	id := refused(s.sender.SendMessageWithResponse(t.Context(), nil, api.InboxSendRequest{
		From: from, Subject: "Refund",
	})).with(t, http.StatusBadGateway, "failed").JSON502.ID

	var first, second api.Notification
	hook.next(notifySecret, &first)
	hook.next(notifySecret, &second)
	assert.Equal(t, api.NotificationEventMailLoginFailed, first.Event)
	assert.ElementsMatch(t, []string{"inbox.smtp", "inbox.imap"}, []string{
		strings.Fields(first.Title)[3], strings.Fields(second.Title)[3],
	})
	assert.NotContains(t, s.Log(), "stale-password")

	s.Env = append(s.Env, "SWITCHBOARD_INBOX_SMTP_PASSWORD=smtp-password")
	s.Restart()
	s.awaitRetries(id, "the mail has gone", isRouted)
	assert.Contains(t, (<-letters).Text, id)
}

func TestMailIsNotSentWithoutTheTLSThatWasAskedFor(t *testing.T) {
	t.Parallel()
	settings, authority := certificate(t)
	untrusted, _ := startStrictSMTP(t, "smtps", settings)
	for words, account := range map[string]config{
		"STARTTLS":    {"url": "smtp://" + startSMTP(t).Address, "ca_file": authority},
		"certificate": {"url": untrusted},
	} {
		s := newSite(t, config{"smtp": merge(account, config{"from": "inbox@example.com"})})
		failed := refused(s.sender.SendMessageWithResponse(t.Context(), nil, api.InboxSendRequest{
			From: from, Subject: "Refund",
		})).with(t, http.StatusBadGateway, "failed")
		assert.Contains(t, s.detail(failed.JSON502.ID).Deliveries[0].Tries[0].Error, words)
	}
}

func TestARefreshTokenThatRotatesIsStoredSealed(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	valid := "refresh-0"
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("refresh_token") != valid {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, `{"error":"invalid_grant"}`)
			return
		}
		valid += "-rotated"
		fmt.Fprintf(w, `{"access_token":%q,"refresh_token":%q,"expires_in":3600}`, accessToken, valid)
	}))
	defer tokens.Close()
	settings, authority := certificate(t)
	url, letters := startStrictSMTP(t, "smtps", settings)
	s := newSite(t, config{"smtp": config{
		"url": url, "username": "inbox@example.com", "ca_file": authority,
		"oauth2": config{"token_url": tokens.URL, "client_id": "id", "refresh_token": "refresh-0"},
	}})
	s.ask("Before the restart")
	<-letters

	s.Stop()
	checked, _ := s.Command("doctor", "--config", "config.yaml", "--data-dir", s.DataDir).CombinedOutput() // it finds no CLI
	assert.Contains(t, string(checked), "connected to "+url)
	s.Restart()
	s.ask("After the restart and the doctor")
	<-letters
	s.Stop()
	if s.Database == "" {
		assert.NotContains(t, harness.FileText(t, s.DataDir, "switchboard.db"), "-rotated")
	}
}
