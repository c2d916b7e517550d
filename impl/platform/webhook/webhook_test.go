package webhook_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/platform/webhook"
)

var loopback = webhook.Guard{Allow: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}}

func post(t *testing.T, guard webhook.Guard, handler http.HandlerFunc) webhook.Result {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	return webhook.NewClient(guard).Post(t.Context(), webhook.Request{
		URL: server.URL + "/hook?key=hidden", ID: "resp_1", Body: []byte(`{}`), Secret: webhook.NewSecret(),
	})
}

func TestTheGuardAllowsOnlyPublicAndListedAddresses(t *testing.T) {
	t.Parallel()
	for _, address := range []string{
		"127.0.0.1:80", "0.0.0.0:80", "10.1.2.3:443", "172.16.0.1:443", "192.168.1.1:443", "169.254.169.254:80",
		"100.64.0.1:80",
		"224.0.0.1:80", "[::1]:80", "[::]:80", "[fe80::1%eth0]:80", "[fd00::1]:80", "[::ffff:10.0.0.1]:80",
		"[64:ff9b::a00:1]:80", "[2002:a00:1::]:80",
	} {
		require.ErrorContains(t, webhook.Guard{}.Check(address), "allow_networks", address)
		require.NoError(t, webhook.Anywhere.Check(address), address)
	}
	require.NoError(t, webhook.Guard{}.Check("93.184.216.34:8443"))
	require.NoError(t, webhook.Guard{}.Check("[2606:2800:220:1::1]:443"))
	require.NoError(t, loopback.Check("[::ffff:127.0.0.1]:80"))
	require.Error(t, loopback.Check("10.0.0.1:80"))
}

func TestARefusedAddressIsNeverReachedOrTriedAgain(t *testing.T) {
	t.Parallel()
	result := post(t, webhook.Guard{}, func(http.ResponseWriter, *http.Request) { t.Error("the endpoint was reached") })
	require.ErrorContains(t, result.Err, "not public")
	assert.NotContains(t, result.Err.Error(), "hidden")
	_, again := result.Next(1)
	assert.False(t, again)
}

func TestARedirectIsAFailure(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	result := post(t, loopback, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	require.ErrorContains(t, result.Err, "307")
	assert.EqualValues(t, 1, calls.Load())
}

func TestTheEndpointCanSlowOrStopTheTries(t *testing.T) {
	t.Parallel()
	answer := func(status int, retryAfter string) (time.Duration, bool) {
		return post(t, loopback, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(status)
		}).Next(1)
	}
	wait, _ := answer(http.StatusTooManyRequests, "90")
	assert.Equal(t, 90*time.Second, wait)
	wait, _ = answer(http.StatusServiceUnavailable, "999999999")
	assert.Equal(t, time.Hour, wait)
	_, again := answer(http.StatusGone, "")
	assert.False(t, again)
}

func TestTriesGoOnForMoreThanADay(t *testing.T) {
	t.Parallel()
	var total time.Duration
	for try := 1; ; try++ {
		wait, again := webhook.Result{}.Next(try)
		if !again {
			break
		}
		total += wait
	}
	assert.Greater(t, total, 27*time.Hour)
	assert.Less(t, total, 32*time.Hour)
}

func TestABusyEndpointLeavesRoomForOthers(t *testing.T) {
	t.Parallel()
	var limiter webhook.Limiter
	fill := func(sender, pattern string) (entered int, leave func()) {
		for ; ; entered++ {
			next, ok := limiter.Acquire(sender, fmt.Sprintf(pattern, entered))
			if !ok {
				return entered, leave
			}
			leave = next
		}
	}
	entered, leave := fill("a", "http://127.0.0.1/dead?n=%d")
	assert.Equal(t, 8, entered)
	leave()
	entered, _ = fill("a", "http://127.0.0.1/dead?n=%d")
	assert.Equal(t, 1, entered)
	entered, _ = fill("a", "http://127.0.0.1/%d")
	assert.Equal(t, 24, entered)
	entered, _ = fill("b", "http://127.0.0.1/%d")
	assert.Equal(t, 32, entered)
}

func TestAURLIsShownWithoutItsSecrets(t *testing.T) {
	t.Parallel()
	for raw, shown := range map[string]string{
		"https://example.com/hook?order=7":               "https://example.com/hook?order=7",
		"http://bot:p%40ss@example.com/":                 "http://bot:xxxxx@example.com/",
		"https://a-token@example.com/":                   "https://xxxxx@example.com/",
		"https://a-token:@example.com/":                  "https://xxxxx@example.com/",
		"https://example.com/?order=7&api_key=abc":       "https://example.com/?order=7&api_key=xxxxx",
		"https://example.com/?t=0123456789abcdef0123456": "https://example.com/?t=xxxxx",
	} {
		assert.Equal(t, shown, webhook.MaskURL(raw))
	}
}
