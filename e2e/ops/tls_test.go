package ops_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
)

// issue writes a new certificate and its key, and returns a client that trusts only that one.
func issue(t *testing.T, certFile, keyFile string) *http.Client {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	certificate, roots := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), x509.NewCertPool()
	require.NoError(t, os.WriteFile(certFile, certificate, 0o600))
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	roots.AppendCertsFromPEM(certificate)
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
}

func TestBothListenersServeTLSAndFollowARenewal(t *testing.T) {
	t.Parallel()
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	first, files := issue(t, certFile, keyFile), config{"cert_file": certFile, "key_file": keyFile}
	n := start(t, nil, config{"tls": files, "public_tls": files, "public_listen": "127.0.0.1:0"})
	var public []string
	harness.Eventually(t, "the banner names the public listener", func() bool {
		public = regexp.MustCompile(`public listener is on (https://\S+)`).FindStringSubmatch(n.Banner())
		return public != nil
	})
	check := func(client *http.Client) {
		for _, base := range []string{n.URL, public[1]} {
			response, err := client.Get(base + "/.well-known/agent.json")
			require.NoError(t, err)
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			assert.Contains(t, string(body), `"message_endpoint":"`+base+`/.agent/inbox"`)
		}
	}
	check(first)
	renewed := issue(t, certFile, keyFile)
	check(renewed)

	require.NoError(t, os.WriteFile(keyFile, []byte("half written"), 0o600))
	check(renewed)
	assert.Contains(t, n.Log(), "the earlier one stays")
	n.Stop()
	n.fail(keyFile, "serve", "--config", "config.yaml", "--listen", "127.0.0.1:0")
}
