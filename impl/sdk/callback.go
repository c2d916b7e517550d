package sdk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/switchboard/switchboard/gen/api"
)

// maxCallbackBytes is above the largest response that an inbox stores, even with every character escaped.
const maxCallbackBytes = 8 << 20

// ErrForged means that a post was not signed with the secret, or was signed more than five minutes ago.
var ErrForged = errors.New("the post's signature does not hold")

// VerifyCallback reads a response that an inbox has posted, under the webhook secret that came with the sender's token.
// A callback may come more than once: its ResponseID tells repeats apart.
func VerifyCallback(request *http.Request, secret string) (api.InboxCallback, error) {
	return verify[api.InboxCallback](request, secret)
}

// VerifyNotification reads a post to the owner's notify.url, under notify.secret.
func VerifyNotification(request *http.Request, secret string) (api.Notification, error) {
	return verify[api.Notification](request, secret)
}

// VerifyMessage reads a message that an action has posted to its webhook_url, under the action's webhook_secret.
// A message may come more than once: its ID tells repeats apart.
func VerifyMessage(request *http.Request, secret string) (api.InboxMessagePost, error) {
	return verify[api.InboxMessagePost](request, secret)
}

func verify[T any](request *http.Request, secret string) (posted T, err error) {
	if trim(secret) == "" { // anyone can sign with an empty key
		return posted, errors.New("the webhook secret is empty")
	}
	verifier, err := standardwebhooks.NewWebhook(trim(secret))
	if err != nil {
		return posted, fmt.Errorf("the webhook secret: %w", err)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, request.Body, maxCallbackBytes))
	if err != nil {
		return posted, err
	}
	if err := verifier.Verify(body, request.Header); err != nil {
		return posted, fmt.Errorf("%w: %w", ErrForged, err)
	}
	err = json.Unmarshal(body, &posted)
	return posted, err
}
