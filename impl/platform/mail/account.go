// Package mail writes, sends, fetches and reads the inbox's email. It knows nothing of the database.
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
	"strings"

	"golang.org/x/oauth2"
)

// ErrLogin marks a failure that lasts until someone mends the account's password or grant.
var ErrLogin = errors.New("the mail login failed")

// Account is a login on an SMTP or IMAP server.
type Account struct {
	URL      *url.URL // smtp, smtps, imap or imaps
	Username string
	Password string
	Tokens   oauth2.TokenSource // when set, XOAUTH2 is used in place of the password
	Roots    *x509.CertPool     // nil trusts the system's
}

var defaultPorts = map[string]string{"smtp": "587", "smtps": "465", "imap": "143", "imaps": "993"}

// dial connects, with TLS from the first byte if the scheme says so.
func (a Account) dial(ctx context.Context) (net.Conn, error) {
	address := net.JoinHostPort(a.URL.Hostname(), cmp.Or(a.URL.Port(), defaultPorts[a.URL.Scheme]))
	if a.implicitTLS() {
		return (&tls.Dialer{Config: a.tlsConfig()}).DialContext(ctx, "tcp", address)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

func (a Account) implicitTLS() bool { return strings.HasSuffix(a.URL.Scheme, "s") }

// needsStartTLS is true unless the connection is already encrypted or never leaves the machine.
// Naming a certificate authority asks for TLS even then.
func (a Account) needsStartTLS() bool {
	ip, _ := netip.ParseAddr(a.URL.Hostname())
	loopback := ip.IsLoopback() || strings.EqualFold(a.URL.Hostname(), "localhost")
	return !a.implicitTLS() && (!loopback || a.Roots != nil)
}

func (a Account) tlsConfig() *tls.Config {
	return &tls.Config{ServerName: a.URL.Hostname(), RootCAs: a.Roots, MinVersion: tls.VersionTLS12}
}

// secret returns the password, or a current access token.
func (a Account) secret() (string, error) {
	if a.Tokens == nil {
		return a.Password, nil
	}
	token, err := a.Tokens.Token()
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refused.Response.StatusCode < 500 {
		return "", fmt.Errorf("%w: the token endpoint answered %s %s", ErrLogin, refused.Response.Status, refused.ErrorCode)
	}
	if err != nil {
		return "", fmt.Errorf("get an access token: %w", err)
	}
	return token.AccessToken, nil
}
