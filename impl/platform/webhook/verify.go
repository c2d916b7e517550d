package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// VerifyGitHub checks the value of X-Hub-Signature-256, which is the HMAC of the body under the secret's own text.
func VerifyGitHub(secret string, body []byte, signature string) error {
	if signature == "" {
		return errors.New("X-Hub-Signature-256 is missing")
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	if !hmac.Equal([]byte(signature), []byte("sha256="+hex.EncodeToString(mac.Sum(nil)))) {
		return errors.New("X-Hub-Signature-256 does not match")
	}
	return nil
}

// VerifyStandard checks the three headers of Standard Webhooks. The timestamp must be within five minutes of now.
func VerifyStandard(secret string, body []byte, id, timestamp, signature string) error {
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, timestamp)
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return verifier.Verify(body, header)
}
