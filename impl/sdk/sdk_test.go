package sdk_test

import (
	"context"
	"encoding/base64"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/client"
	"github.com/switchboard/switchboard/impl/sdk"
)

func TestMain(m *testing.M) { harness.Main(m) }

func serve(t *testing.T, reply fakemodel.Reply) (*harness.Server, *sdk.Client) {
	cli := fakemodel.New(t, fakemodel.Always(reply)).CLI(fakemodel.ScriptedWorker)
	s := harness.Serve(t, harness.Config{
		"profiles": harness.Config{"default": harness.Profile(cli)},
		"inbox":    harness.Config{"callbacks": harness.Config{"allow_networks": []string{"127.0.0.1"}}},
	})
	owner, err := sdk.New(s.URL+"/v1/", sdk.WithToken(s.OwnerToken+"\r\n"))
	require.NoError(t, err)
	return s, owner
}

func TestExamples(t *testing.T) {
	const answer = "Nile, Rhine, Indus."
	s, owner := serve(t, fakemodel.Say("Nile, ", "Rhine, Indus."))
	handler := api.InboxHandler{Profile: "default", Approve: api.InboxHandlerApproveAuto, AcceptRiskOfLeaks: true}
	_, err := owner.PutInboxActionWithResponse(t.Context(), "billing", api.InboxActionRequest{
		Description: "Charged twice", Examples: []string{"Charged twice"}, Email: "billing@example.com", Handler: handler,
	})
	require.NoError(t, err)
	sender, err := owner.CreateTokenWithResponse(t.Context(), api.TokenRequest{
		ID: "shop", Scopes: []api.Scope{api.ScopeInboxSend},
	})
	require.NoError(t, err)
	for name, value := range map[string]string{
		"SWITCHBOARD_URL": s.URL, "SWITCHBOARD_TOKEN": s.OwnerToken,
		"SITE": strings.TrimPrefix(s.URL, "http://"), "SITE_TOKEN": sender.JSON200.Token,
		"SITE_WEBHOOK_SECRET": sender.JSON200.WebhookSecret,
	} {
		t.Setenv(name, value)
	}

	assert.Equal(t, answer, printedBy(t, ExampleNew))
	assert.Equal(t, "404 model_not_found", printedBy(t, ExampleError))
	assert.Equal(t, answer, printedBy(t, ExampleClient_StreamChat))
	assert.Equal(t, "succeeded", printedBy(t, ExampleClient_AwaitJob))
	assert.Regexp(t, `(?s)job\.queued\n.*job\.succeeded$`, printedBy(t, ExampleClient_Events))
	assert.Equal(t, answer, printedBy(t, ExampleDiscover))
	assert.Equal(t, answer, printedBy(t, ExampleVerifyCallback))
}

func printedBy(t *testing.T, example func()) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	require.NoError(t, err)
	defer file.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = file
	example()
	return strings.TrimSpace(harness.FileText(t, file.Name()))
}

var hello = api.ChatRequest{Model: "default", Messages: []api.ChatMessage{sdk.Message(api.ChatMessageRoleUser, "Hello")}}

func TestAFailureInTheMiddleOfAStreamIsATypedError(t *testing.T) {
	t.Parallel()
	_, owner := serve(t, fakemodel.Reply{Text: []string{"Half", " of it"}, Hold: fakemodel.Forever})
	var last error
	for chunk, err := range owner.StreamChat(t.Context(), hello) {
		if last = err; err == nil && chunk.Choices[0].Delta.Content != nil && *chunk.Choices[0].Delta.Content == "Half" {
			jobs, err := owner.ListJobsWithResponse(t.Context(), nil)
			require.NoError(t, err)
			_, err = owner.CancelJobWithResponse(t.Context(), jobs.JSON200.Jobs[0].ID, api.Empty{})
			require.NoError(t, err)
		}
	}
	var failure *sdk.Error
	require.ErrorAs(t, last, &failure)
	assert.Equal(t, http.StatusOK, failure.Status)
	assert.Contains(t, failure.Code, "canceled")
}

func TestEventsGoOnAfterARestartWithNoGapAndNoRepeat(t *testing.T) {
	t.Parallel()
	s, owner := serve(t, fakemodel.Reply{})
	_, err := owner.PauseSchedulerWithResponse(t.Context(), api.Empty{})
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	next, stop := iter.Pull2(owner.Events(ctx, 0))
	defer stop()

	request := hello
	request.Bridge.Background = true
	for round := range 2 {
		started, err := owner.CreateChatCompletionWithResponse(ctx, nil, request)
		require.NoError(t, err)
		var event api.Event
		for event.Type != "job.queued" {
			event, err, _ = next()
			require.NoError(t, err)
		}
		assert.Equal(t, started.JSON202.ID, *event.JobID)
		if round == 0 {
			s.Restart()
		}
	}
}

func TestResultsThatAreNotJSONAreNotErrors(t *testing.T) {
	t.Parallel()
	_, owner := serve(t, fakemodel.Reply{})
	metrics, err := owner.GetMetricsWithResponse(t.Context())
	require.NoError(t, err)
	assert.Contains(t, string(metrics.Body), "# TYPE")
	export, err := owner.ExportJobsWithResponse(t.Context(), nil)
	require.NoError(t, err)
	assert.JSONEq(t, `{"complete": true}`, string(export.Body))
}

func TestAnotherKindOfServerIsAnError(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusOK, http.StatusBadGateway} {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "<html>Sign in to the network</html>")
		}))
		t.Cleanup(proxy.Close)
		c, err := sdk.New(proxy.URL)
		require.NoError(t, err)
		_, err = c.GetStatusWithResponse(t.Context())
		var failure *sdk.Error
		require.ErrorAs(t, err, &failure)
		assert.Equal(t, []any{status, sdk.CodeUnexpected, 7 * time.Second}, []any{
			failure.Status, failure.Code, failure.RetryAfter,
		})
	}
}

func TestTheOwnersTokenStaysOnThisMachine(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, sdk.OwnerTokenFile), []byte("ffb_owner"), 0o600))
	t.Setenv("SWITCHBOARD_TOKEN", "")
	for address, local := range map[string]bool{
		"http://localhost:1": true, "http://[::1]:1": true, "https://localhost.example": false,
	} {
		t.Setenv("SWITCHBOARD_URL", address)
		_, err := sdk.Find(folder) // it dials nothing
		assert.Equal(t, local, err == nil, "%s: %v", address, err)
	}
}

func TestASendersTokenNeverDropsFromHTTPSToHTTP(t *testing.T) {
	t.Parallel()
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, harness.JSON(api.Discovery{MessageEndpoint: "http://" + r.Host + "/inbox"}))
	}))
	defer site.Close()
	inbox, err := sdk.Discover(t.Context(), site.URL, client.WithHTTPClient(site.Client()))
	require.NoError(t, err)
	_, err = inbox.Send(t.Context(), api.InboxSendRequest{})
	require.ErrorContains(t, err, "is not https")
}

func TestTheWaitForAResponseOutlastsAnOutageOfTheSite(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]http.HandlerFunc{
		"a cut connection":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"a proxy's error page": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var polls atomic.Int32
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				w.Header().Set("Connection", "close") // or the transport would repeat a cut request by itself
				if r.URL.Path == "/.well-known/agent.json" {
					_, _ = io.WriteString(w, `{"message_endpoint": "/inbox"}`)
					return
				}
				switch polls.Add(1) {
				case 1, 3:
					outage(w, r)
				case 2:
					_, _ = io.WriteString(w, `{"id": "m"}`)
				default:
					_, _ = io.WriteString(w, `{"id": "m", "response": {"body": "It left today."}}`)
				}
			}))
			defer site.Close()
			inbox, err := sdk.Discover(t.Context(), site.URL)
			require.NoError(t, err)

			_, err = inbox.Await(t.Context(), "m")
			require.Error(t, err, "a site that has never answered a poll is not waited for")
			state, err := inbox.Await(t.Context(), "m")
			require.NoError(t, err)
			assert.Equal(t, "It left today.", *state.Response.Body)
		})
	}
}

func TestOnlyAFreshPostUnderTheSecretIsBelieved(t *testing.T) {
	t.Parallel()
	secretOf := func(key string) string { return "whsec_" + base64.StdEncoding.EncodeToString([]byte(key)) }
	const body = `{"message_id": "msg_1"}`
	post := func(key, sent string, at time.Time) *http.Request {
		signer, err := standardwebhooks.NewWebhook(secretOf(key))
		require.NoError(t, err)
		signature, err := signer.Sign("resp_1", at, []byte(body))
		require.NoError(t, err)
		request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(sent))
		request.Header = http.Header{
			"Webhook-Id": {"resp_1"}, "Webhook-Timestamp": {strconv.FormatInt(at.Unix(), 10)},
			"Webhook-Signature": {signature},
		}
		return request
	}

	callback, err := sdk.VerifyCallback(post("ours", body, time.Now()), secretOf("ours"))
	require.NoError(t, err)
	assert.Equal(t, "msg_1", callback.MessageID)
	for name, forged := range map[string]*http.Request{
		"another key":  post("theirs", body, time.Now()),
		"another body": post("ours", `{"message_id": "msg_2"}`, time.Now()),
		"an old post":  post("ours", body, time.Now().Add(-time.Hour)),
	} {
		_, err := sdk.VerifyCallback(forged, secretOf("ours"))
		require.ErrorIs(t, err, sdk.ErrForged, name)
	}
	_, err = sdk.VerifyCallback(post("ours", body, time.Now()), " ")
	require.ErrorContains(t, err, "secret is empty")
}
