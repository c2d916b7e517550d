package harness

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/client"
)

// Client is the generated client.
type Client = client.ClientWithResponses

// HTTP returns a client that fails the test on any response outside the contract.
func (s *Server) HTTP() *http.Client {
	checked := Check(s.tb, ours(), transport)
	if s.Reference != nil {
		checked = Check(s.tb, s.Reference, checked)
	}
	return &http.Client{Transport: checked}
}

// Client returns the generated client with a token. An empty token sends none.
func (s *Server) Client(token string) *Client {
	generated, err := client.NewClientWithResponses(s.URL, client.WithHTTPClient(s.HTTP()),
		client.WithRequestEditorFn(func(_ context.Context, request *http.Request) error {
			authorize(request, token)
			return nil
		}))
	require.NoError(s.tb, err)
	return generated
}

func authorize(request *http.Request, token string) {
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
}

// Owner returns the generated client with the owner's token.
func (s *Server) Owner() *Client { return s.Client(s.OwnerToken) }

// Token creates a token for a principal with scopes and, if it has the scope to use them, every configured profile.
func (s *Server) Token(id string, scopes ...api.Scope) string {
	s.tb.Helper()
	request := api.TokenRequest{ID: id, Scopes: scopes, Profiles: []string{"default"}}
	if profiles, ok := s.Config["profiles"].(Config); ok {
		request.Profiles = nil
		for name := range profiles {
			request.Profiles = append(request.Profiles, name)
		}
	}
	created, err := s.Owner().CreateTokenWithResponse(s.tb.Context(), request)
	require.NoError(s.tb, err)
	require.NotNil(s.tb, created.JSON200, "%s", created.Body)
	return created.JSON200.Token
}

// Reply is a whole response.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Request builds a request with a token, a literal body, and headers as pairs of name and value.
func (s *Server) Request(ctx context.Context, token, method, path, body string, headers ...string) *http.Request {
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, strings.NewReader(body))
	require.NoError(s.tb, err)
	authorize(request, token)
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	return request
}

// Do sends what the generated client cannot: a literal body, or odd headers as pairs of name and value.
func (s *Server) Do(token, method, path, body string, headers ...string) Reply {
	s.tb.Helper()
	response, err := s.HTTP().Do(s.Request(s.tb.Context(), token, method, path, body, headers...))
	require.NoError(s.tb, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.tb, err)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: string(text)}
}

// Refused requires an error with this status and code, and returns it.
func (r Reply) Refused(tb testing.TB, status int, code string) api.ErrorDetail {
	tb.Helper()
	detail := Decode[api.Error](tb, r, status).Error
	require.Equal(tb, code, detail.Code, r.Body)
	return detail
}

// Decode requires a status and returns the JSON body.
func Decode[T any](tb testing.TB, reply Reply, status int) T {
	tb.Helper()
	require.Equal(tb, status, reply.Status, "%.2000s", reply.Body)
	var body T
	require.NoError(tb, json.Unmarshal([]byte(reply.Body), &body))
	return body
}

// Eventually waits for a state of another process that gives no signal. Unlike testify's, it
// calls reached on the test's own goroutine, where require may be used.
func Eventually(tb testing.TB, what string, reached func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(Patience); !reached(); time.Sleep(50 * time.Millisecond) {
		require.True(tb, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}
