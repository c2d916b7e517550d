// Package mail sends mail by SMTP, fetches it by IMAP, and reads it as a mail program would show it.
package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/config"
)

// ErrLogin marks a failure that lasts until someone repairs the account's password, grant or permissions.
var ErrLogin = errors.New("the mail login failed")

// Account is a login on an SMTP or IMAP server.
type Account struct {
	url      *url.URL // smtp, smtps, imap or imaps
	username string
	password string
	grant    *grant         // when set, XOAUTH2 is used in place of the password
	roots    *x509.CertPool // nil trusts the system's certificate authorities
}

// NewAccount does not connect. It returns nil if the settings name no server.
func NewAccount(settings config.MailAccount, grants *Grants) (*Account, error) {
	if settings.URL == "" {
		return nil, nil
	}
	server, err := url.Parse(settings.URL)
	if err != nil {
		return nil, err
	}
	account := &Account{url: server, username: settings.Username, password: settings.Password}
	if settings.OAuth2.TokenURL != "" {
		account.grant = grants.grantFor(settings.OAuth2)
	}
	if settings.CAFile == "" {
		return account, nil
	}
	pem, err := os.ReadFile(settings.CAFile)
	if err != nil {
		return nil, err
	}
	account.roots = x509.NewCertPool()
	if !account.roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", settings.CAFile)
	}
	return account, nil
}

// Name tells this account from others. It holds no secret.
func (a *Account) Name() string { return a.username + " " + a.url.Hostname() }

var defaultPorts = map[string]string{"smtp": "587", "smtps": "465", "imap": "143", "imaps": "993"}

// dial connects, with TLS from the first byte if the scheme says so.
func (a *Account) dial(ctx context.Context) (net.Conn, error) {
	address := net.JoinHostPort(a.url.Hostname(), cmp.Or(a.url.Port(), defaultPorts[a.url.Scheme]))
	if a.implicitTLS() {
		return (&tls.Dialer{Config: a.tlsConfig()}).DialContext(ctx, "tcp", address)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

func (a *Account) implicitTLS() bool { return strings.HasSuffix(a.url.Scheme, "s") }

// needsStartTLS is true unless the connection is already encrypted or never leaves the machine.
// Naming a certificate authority asks for TLS even on this machine.
func (a *Account) needsStartTLS() bool {
	ip, _ := netip.ParseAddr(a.url.Hostname())
	loopback := ip.IsLoopback() || strings.EqualFold(a.url.Hostname(), "localhost")
	return !a.implicitTLS() && (!loopback || a.roots != nil)
}

func (a *Account) tlsConfig() *tls.Config {
	return &tls.Config{ServerName: a.url.Hostname(), RootCAs: a.roots, MinVersion: tls.VersionTLS12}
}

// secret returns the password, or a current access token.
func (a *Account) secret(ctx context.Context) (string, error) {
	if a.grant == nil {
		return a.password, nil
	}
	return a.grant.accessToken(ctx)
}
