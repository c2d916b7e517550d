package sdk

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/client"
)

// pollEvery spares an inbox that does not hold a poll open.
const pollEvery = 3 * time.Second

// Inbox is any site's inbox, as a sender sees it.
type Inbox struct {
	api.Discovery
	// Token is the sender's token there. Register sets it.
	Token string

	client *Client
	site   *url.URL
}

// Discover reads a site's /.well-known/agent.json. The site is a host name, or any URL on it.
func Discover(ctx context.Context, site string, options ...client.ClientOption) (*Inbox, error) {
	if site = strings.TrimSpace(site); !strings.Contains(site, "://") {
		scheme := "https://"
		if IsLoopback(scheme + site) {
			scheme = "http://"
		}
		site = scheme + site
	}
	parsed, err := parseAddress(site)
	if err != nil {
		return nil, err
	}
	inbox := &Inbox{site: &url.URL{Scheme: parsed.Scheme, Host: parsed.Host}}
	if inbox.client, err = New(inbox.site.String(), options...); err != nil {
		return nil, err
	}
	found, err := inbox.client.GetDiscoveryWithResponse(ctx, nil)
	if err == nil && (found.JSON200 == nil || found.JSON200.MessageEndpoint == "") {
		err = errors.New("it names no message_endpoint")
	}
	if err != nil {
		return nil, fmt.Errorf("found no inbox at %s/.well-known/agent.json: %w", inbox.site, err)
	}
	inbox.Discovery = *found.JSON200
	return inbox, nil
}

// at sends a request to an endpoint that the site published, in place of Switchboard's own path for it.
func (i *Inbox) at(endpoint string, below ...string) client.RequestEditorFn {
	return func(_ context.Context, request *http.Request) error {
		target, err := i.site.Parse(endpoint)
		if err != nil {
			return fmt.Errorf("the site's endpoint: %w", err)
		}
		if i.site.Scheme == "https" && target.Scheme != "https" {
			return fmt.Errorf("the site's endpoint %s is not https, so nothing is sent to it", target)
		}
		if len(below) > 0 {
			target = target.JoinPath(below...)
			target.RawQuery = request.URL.RawQuery
		}
		request.URL, request.Host = target, target.Host
		return nil
	}
}

// Register gets a token from a site that lets senders register themselves. Keep the credentials: they are shown once.
func (i *Inbox) Register(ctx context.Context, who api.InboxRegisterRequest) (*api.InboxCredentials, error) {
	if i.Access.RegistrationEndpoint == "" {
		return nil, errors.New(strings.TrimSpace("this inbox does not let senders register themselves. " +
			i.Access.Instructions))
	}
	registered, err := i.client.RegisterSenderWithResponse(ctx, who, i.at(i.Access.RegistrationEndpoint))
	if err != nil {
		return nil, err
	}
	if registered.JSON201 == nil {
		return nil, unexpected(registered.HTTPResponse)
	}
	i.Token = registered.JSON201.Token
	return registered.JSON201, nil
}

// Send delivers a message. A receipt whose status is failed still means that the message is stored: do not send it again.
func (i *Inbox) Send(ctx context.Context, message api.InboxSendRequest) (*api.InboxReceipt, error) {
	sent, err := i.client.SendMessageWithResponse(ctx, nil, message, i.at(i.MessageEndpoint), bearer(i.Token))
	switch {
	case err != nil:
		return nil, err
	case sent.JSON200 != nil:
		return sent.JSON200, nil
	case sent.JSON502 != nil:
		return sent.JSON502, nil
	}
	return nil, unexpected(sent.HTTPResponse)
}

// Poll returns a message's state as it is now.
func (i *Inbox) Poll(ctx context.Context, id string) (*api.InboxPoll, error) {
	return i.poll(ctx, id, 0)
}

func (i *Inbox) poll(ctx context.Context, id string, waitSeconds int) (*api.InboxPoll, error) {
	polled, err := i.client.PollMessageWithResponse(ctx, id, &api.PollMessageParams{Wait: &waitSeconds},
		i.at(i.MessageEndpoint, url.PathEscape(id)), bearer(i.Token))
	if err != nil {
		return nil, err
	}
	if polled.JSON200 == nil {
		return nil, unexpected(polled.HTTPResponse)
	}
	return polled.JSON200, nil
}

// ErrClosed means that a message has been closed without a response.
var ErrClosed = errors.New("the message has been closed without an answer")

// Await returns a message's state once it has a response, or ErrClosed. If a follow-up was answered in its place, the state
// is that follow-up's. It keeps to the site's rate limit. Once the site has answered a poll, it also waits out a restart or an
// outage there, until the context ends.
func (i *Inbox) Await(ctx context.Context, id string) (*api.InboxPoll, error) {
	reached := false
	// The first poll does not wait, since an inbox holds open even the poll of a message that is closed.
	for wait := 0; ; wait = longPollSeconds {
		next := time.Now().Add(min(pollEvery, time.Duration(wait)*time.Second))
		polled, err := i.poll(ctx, id, wait)
		refusal, refused := errors.AsType[*Error](err)
		switch {
		case refused && refusal.Status == http.StatusTooManyRequests,
			reached && refused && refusal.Status >= http.StatusInternalServerError:
			next = next.Add(refusal.RetryAfter)
		case reached && !refused && err != nil && ctx.Err() == nil: // the connection failed, so it is made again
		case err != nil:
			return nil, err
		case polled.Response != nil:
			return polled, nil
		case polled.AnsweredIn != "":
			id = polled.AnsweredIn
		case polled.Closed:
			return nil, ErrClosed
		}
		reached = reached || err == nil
		if err := sleep(ctx, time.Until(next)); err != nil {
			return nil, err
		}
	}
}

func unexpected(response *http.Response) error {
	return &Error{
		Status:      response.StatusCode,
		ErrorDetail: api.ErrorDetail{Code: CodeUnexpected, Message: "The inbox answered " + response.Status + "."},
	}
}
