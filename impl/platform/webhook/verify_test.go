package webhook_test

import (
	"strconv"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/platform/webhook"
)

func TestGitHubsPublishedExampleVerifies(t *testing.T) {
	t.Parallel()
	const secret = "It's a Secret to Everybody"
	const signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	require.NoError(t, webhook.VerifyGitHub(secret, []byte("Hello, World!"), signature))
	require.Error(t, webhook.VerifyGitHub(secret, []byte("Hello, World?"), signature))
	require.Error(t, webhook.VerifyGitHub(secret, []byte("Hello, World!"), ""))
}

func TestSlackGetsTextWithNoMarkupAndItsURLIsMasked(t *testing.T) {
	t.Parallel()
	const address = "https://hooks.slack.com/services/T000/B000/secret"
	assert.True(t, webhook.IsSlack(address))
	assert.False(t, webhook.IsSlack("https://hooks.slack.com.example.org/services/a"))
	assert.NotContains(t, webhook.MaskURL(address), "secret")
	body, err := webhook.SlackBody("<!channel> R&D *now*")
	require.NoError(t, err)
	assert.JSONEq(t,
		`{"text": "&lt;!channel&gt; R&amp;D *now*", "mrkdwn": false, "unfurl_links": false, "unfurl_media": false}`,
		string(body))
}

func TestAURLWithAPrivateAddressIsRefusedUndialled(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"http://127.0.0.1:1/", "http://[::1]/", "http://10.0.0.1/", "ftp://example.com/"} {
		require.Error(t, webhook.Guard{}.CheckURL(address), address)
	}
	require.NoError(t, webhook.Guard{}.CheckURL("https://example.com/push"))
}

func FuzzOnlyTheRightSignatureVerifies(f *testing.F) {
	f.Add("{}", "msg_1", "v1,AAAA v1a,BBBB")
	f.Add("", "", "sha256=")
	f.Add("\xff", "a.b", "v1, ,,v1")
	f.Fuzz(func(t *testing.T, body, id, signature string) {
		secret, now := webhook.NewSecret(), time.Now()
		timestamp := strconv.FormatInt(now.Unix(), 10)
		require.Error(t, webhook.VerifyGitHub(secret, []byte(body), signature))
		require.Error(t, webhook.VerifyStandard(secret, []byte(body), id, timestamp, signature))

		// A service that is replacing its secret sends a signature for each.
		signer, err := standardwebhooks.NewWebhook(secret)
		require.NoError(t, err)
		right, err := signer.Sign("msg_"+id, now, []byte(body))
		require.NoError(t, err)
		require.NoError(t, webhook.VerifyStandard(secret, []byte(body), "msg_"+id, timestamp, signature+" "+right))
	})
}
