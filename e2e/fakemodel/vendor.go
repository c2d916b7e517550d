package fakemodel

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"
)

// With a base URL, a CLI skips its code for its own vendor: renewing the sign-in, limits by model, and paid usage.
// To run that code, the model acts as the CLI's proxy, and answers for the vendor's hosts itself. It forwards nothing.

var vendorHosts = []string{"api.anthropic.com", "platform.claude.com", "chatgpt.com", "auth.openai.com", "api.openai.com"}

// FirstParty is CLI with no base URL and a made-up sign-in file, so that the CLI believes that it talks to its vendor.
func (m *Model) FirstParty(worker string) CLI {
	m.tb.Helper()
	cli := m.CLI(worker)
	authority := m.serveVendor()
	if worker == "codex" {
		cli.Env["CODEX_CA_CERTIFICATE"] = authority
		cli.Args = []string{
			"-c", "analytics.enabled=false", "-c", "features.plugins=false", "-c", "features.apps=false",
			"-c", "features.enable_request_compression=false",
		}
		return cli
	}
	cli.Env["NODE_EXTRA_CA_CERTS"] = authority
	cli.Env["DISABLE_TELEMETRY"] = "1"
	delete(cli.Env, "ANTHROPIC_BASE_URL")
	delete(cli.Env, "CLAUDE_CODE_OAUTH_TOKEN")
	delete(cli.Env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
	account := object{"accountUuid": "account", "emailAddress": "owner@example.com", "organizationUuid": "organization"}
	m.write(filepath.Join(cli.Env["CLAUDE_CONFIG_DIR"], ".claude.json"), encode(object{"oauthAccount": account}))
	m.SignIn(cli, time.Now().AddDate(0, 1, 0))
	return cli
}

// serveVendor starts the server behind the proxy if need be, and returns the path of the certificate to trust.
func (m *Model) serveVendor() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.vendor != nil {
		return m.authority
	}
	authority, certificate, err := newCertificate()
	if err != nil {
		m.tb.Fatal(err)
	}
	m.authority = filepath.Join(m.tb.TempDir(), "authority.pem")
	m.write(m.authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority}))

	server := httptest.NewUnstartedServer(http.HandlerFunc(m.serve))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // a CLI that is ended drops its handshakes
	server.StartTLS()
	m.tb.Cleanup(func() {
		_ = server.Config.Close()
		server.Close()
	})
	m.vendor = server.Listener.Addr()
	return m.authority
}

// newCertificate makes a throwaway authority, and its certificate for the vendors' hosts.
func newCertificate() (authorityDER []byte, certificate tls.Certificate, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, certificate, err
	}
	from, until := time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	authority := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "Test authority"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	authorityDER, err = x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key)
	if err != nil {
		return nil, certificate, err
	}
	leaf := &x509.Certificate{
		SerialNumber: big.NewInt(2), Subject: pkix.Name{CommonName: "Fake vendor"}, NotBefore: from, NotAfter: until,
		DNSNames: vendorHosts, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	leafDER, err := x509.CreateCertificate(rand.Reader, leaf, authority, key.Public(), key)
	return authorityDER, tls.Certificate{Certificate: [][]byte{leafDER}, PrivateKey: key}, err
}

// tunnel answers CONNECT. Whatever host is asked for, the tunnel leads to the model's own server on loopback.
func (m *Model) tunnel(w http.ResponseWriter) {
	m.mu.Lock()
	vendor := m.vendor
	m.mu.Unlock()
	if vendor == nil {
		http.Error(w, "This proxy forwards nothing.", http.StatusForbidden)
		return
	}
	server, err := net.Dial("tcp", vendor.String())
	if err != nil {
		return // the test has ended
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, buffered)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

func (m *Model) write(path string, content []byte) {
	if err := os.WriteFile(path, content, 0o600); err != nil {
		m.tb.Fatal(err)
	}
}
