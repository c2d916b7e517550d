// Package webhook posts signed JSON to URLs that strangers choose, and checks the signatures of what others post.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/switchboard/switchboard/impl/platform/retryafter"
)

// Timeout is how long an endpoint has to answer.
const Timeout = 15 * time.Second

// Request is one delivery.
type Request struct {
	URL    string
	ID     string // the same on every try, so that the receiver can drop repeats
	Body   []byte
	Secret string // whsec_…, for the Standard Webhooks signature; empty leaves that out
	Token  string // the receiver's bearer token, for X-AgentInbox-Signature; empty leaves that out
	// Header has any further headers, which may replace the Content-Type.
	Header http.Header
}

// Result is the outcome of one try. Err is nil when the endpoint accepted the delivery.
type Result struct {
	Status     int // 0 when there was no HTTP answer
	Err        error
	Final      bool // another try would not help
	RetryAfter time.Duration
}

// Client posts callbacks. It follows no redirect and uses no proxy, since either would get round the guard.
type Client struct{ http *http.Client }

// NewClient returns a client that dials only what guard allows.
func NewClient(guard Guard) *Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error { return guard.Check(address) }}
	return &Client{http: &http.Client{
		Timeout:       Timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:            dialer.DialContext,
			ForceAttemptHTTP2:      true,
			MaxIdleConns:           100,
			MaxIdleConnsPerHost:    perEndpoint,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: 64 << 10,
		},
	}}
}

// Post makes one try.
func (c *Client) Post(ctx context.Context, r Request) Result {
	request, err := signed(ctx, r, time.Now())
	if err != nil {
		return Result{Err: withoutURL(err), Final: true}
	}
	response, err := c.http.Do(request)
	if err != nil {
		return Result{Err: withoutURL(err), Final: errors.Is(err, ssrf.ErrProhibitedIP)}
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4<<10) // lets the connection be used again

	result := Result{Status: response.StatusCode}
	if response.StatusCode/100 != 2 {
		result.Err = fmt.Errorf("the endpoint answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
		result.Final = response.StatusCode == http.StatusGone
		result.RetryAfter = retryafter.Wait(response.Header)
	}
	return result
}

func signed(ctx context.Context, r Request, now time.Time) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	timestamp := strconv.FormatInt(now.Unix(), 10)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Switchboard")
	request.Header.Set(standardwebhooks.HeaderWebhookID, r.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, timestamp)
	maps.Copy(request.Header, r.Header)
	if r.Secret != "" {
		signer, err := standardwebhooks.NewWebhook(r.Secret)
		if err != nil {
			return nil, err
		}
		signature, err := signer.Sign(r.ID, now, r.Body)
		if err != nil {
			return nil, err
		}
		request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	}
	if r.Token != "" {
		mac := hmac.New(sha256.New, []byte(r.Token))
		mac.Write([]byte(timestamp + "."))
		mac.Write(r.Body)
		request.Header.Set("X-AgentInbox-Timestamp", timestamp)
		request.Header.Set("X-AgentInbox-Signature", hex.EncodeToString(mac.Sum(nil)))
	}
	return request, nil
}

// withoutURL keeps the URL, which often holds a secret, out of logs.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// NewSecret makes a Standard Webhooks secret.
func NewSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return SecretOf(key)
}

// SecretOf writes a key as a Standard Webhooks secret.
func SecretOf(key []byte) string { return "whsec_" + base64.StdEncoding.EncodeToString(key) }

// IsSecret reports whether a text is a Standard Webhooks secret, with or without its prefix.
func IsSecret(text string) bool {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(text, "whsec_"))
	return err == nil && len(key) >= 24
}
