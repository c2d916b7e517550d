// Package sdk is the Go client of Switchboard: the generated client with a token, typed errors, streams,
// and the checks that a receiver of callbacks needs. It imports nothing of the server.
package sdk

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/client"
)

// Client has a method for every operation of the contract. A refusal is returned as an *Error,
// so after a nil error the response's JSON200, or its like, is set.
type Client struct {
	*client.ClientWithResponses
	// URL is the server's address, with no slash at its end.
	URL string
}

// New returns a client of the server at address, such as http://127.0.0.1:8766.
// It also takes the base URL that an OpenAI client is given, which ends in /v1.
func New(address string, options ...client.ClientOption) (*Client, error) {
	parsed, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	address = strings.TrimSuffix(strings.TrimRight(parsed.String(), "/"), "/v1")
	generated, err := client.NewClient(address, options...)
	if err != nil {
		return nil, err
	}
	generated.Client = checked{generated.Client}
	return &Client{ClientWithResponses: &client.ClientWithResponses{ClientInterface: generated}, URL: address}, nil
}

func parseAddress(address string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fmt.Errorf("%q is not a server's address, such as http://127.0.0.1:8766", address)
	}
	return parsed, nil
}

// WithToken sends a bearer token with every request.
func WithToken(token string) client.ClientOption {
	return client.WithRequestEditorFn(bearer(token))
}

func bearer(token string) client.RequestEditorFn {
	return func(_ context.Context, request *http.Request) error {
		request.Header.Set("Authorization", "Bearer "+trim(token))
		return nil
	}
}

// trim removes what an editor or a shell leaves around a value.
func trim(text string) string { return strings.Trim(text, "\ufeff \t\r\n") }

// Message is a chat message of plain text.
func Message(role api.ChatMessageRole, text string) api.ChatMessage {
	var content api.ChatContent
	_ = content.FromChatText(text) // a string always encodes
	return api.ChatMessage{Role: role, Content: &content}
}

// AwaitJob returns a job's result once it has ended, however it ended.
func (c *Client) AwaitJob(ctx context.Context, id string) (*api.JobResult, error) {
	for {
		result, err := c.GetJobResultWithResponse(ctx, id, &api.GetJobResultParams{Wait: new(longPollSeconds)})
		if err != nil {
			return nil, err
		}
		if result.JSON200 != nil {
			return result.JSON200, nil
		}
	}
}

// longPollSeconds is short of the minute after which many proxies cut a silent connection.
const longPollSeconds = 50
