// Package inbox_test covers the inbox through the real server, with mail servers on loopback.
package inbox_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/clock"
)

func TestMain(m *testing.M) { harness.Main(m) }

type config = harness.Config

// site is a server with two actions, a sender and a member of staff.
type site struct {
	*harness.Server
	t             *testing.T
	sender, staff *harness.Client
	senderKeys    api.IssuedToken
	staffToken    string
}

var (
	billing = api.InboxActionRequest{
		Description: "Invoices, payments and refunds",
		Email:       "billing@example.com",
		AutoReply:   "We answer within a day.",
		Examples:    []string{"I was charged twice"},
		ResponseSchema: json.RawMessage(
			`{"type":"object","required":["refunded"],"properties":{"refunded":{"type":"boolean"}}}`),
	}
	quote = api.InboxActionRequest{
		Description: "Ask for a price quote",
		Email:       "sales@example.com",
		Parameters: json.RawMessage(
			`{"type":"object","required":["quantity"],"properties":{"quantity":{"type":"integer"},"colour":{"type":"string"}}}`),
	}
	from = api.InboxFrom{Agent: "shop-agent"}
)

// newSite returns a server that runs in the test's process. It takes the config's inbox keys, and then any others.
func newSite(t *testing.T, inbox config, others ...config) *site {
	t.Helper()
	return startSite(t, harness.Serve, inbox, others...)
}

// newProcessSite is newSite for a server that the test kills or measures, or that runs a real CLI.
func newProcessSite(t *testing.T, inbox config, others ...config) *site {
	t.Helper()
	return startSite(t, harness.Start, inbox, others...)
}

// restartInProcess starts a server that has been killed, on a clock that the test can advance.
func (s *site) restartInProcess() {
	s.Clock = new(clock.Clock)
	s.Restart()
}

func startSite(t *testing.T, start func(testing.TB, config) *harness.Server, inbox config, others ...config) *site {
	t.Helper()
	whole := config{"inbox": merge(config{"requests_per_minute": 100_000}, inbox), "requests_per_minute": 100_000}
	s := &site{Server: start(t, merge(whole, others...)), t: t}
	s.senderKeys = *ok(s.Owner().CreateTokenWithResponse(t.Context(), api.TokenRequest{
		ID: "shop", Scopes: []api.Scope{api.ScopeInboxSend},
	})).in(t).JSON200
	s.staffToken = s.Token("staff", api.ScopeInboxManage)
	s.sender, s.staff = s.Client(s.senderKeys.Token), s.Client(s.staffToken)
	ok(s.staff.PutInboxSettingsWithResponse(t.Context(), api.InboxSettings{
		Name: "Example Shop", DefaultEmail: "hello@example.com",
	})).in(t)
	s.putAction("billing", billing)
	s.putAction("quote", quote)
	return s
}

func merge(into config, others ...config) config {
	for _, other := range others {
		maps.Copy(into, other)
	}
	return into
}

type response interface{ StatusCode() int }

// call is the outcome of a call of the generated client.
type call[R response] struct {
	response R
	err      error
}

func ok[R response](r R, err error) call[R] { return call[R]{r, err} }

// in requires a 2xx.
func (c call[R]) in(t *testing.T) R {
	t.Helper()
	require.NoError(t, c.err)
	require.Less(t, c.response.StatusCode(), http.StatusMultipleChoices, c.body())
	return c.response
}

func (c call[R]) body() string {
	return string(reflect.ValueOf(c.response).Elem().FieldByName("Body").Bytes())
}

type refusal[R response] call[R]

func refused[R response](r R, err error) refusal[R] { return refusal[R]{r, err} }

// with requires a status, and some words in the error.
func (r refusal[R]) with(t *testing.T, status int, words string) R {
	t.Helper()
	require.NoError(t, r.err)
	require.Equal(t, status, r.response.StatusCode(), call[R](r).body())
	require.Contains(t, call[R](r).body(), words)
	return r.response
}

func (s *site) putAction(name string, action api.InboxActionRequest) {
	s.t.Helper()
	ok(s.Owner().PutInboxActionWithResponse(s.t.Context(), name, action)).in(s.t)
}

func (s *site) send(message api.InboxSendRequest) api.InboxReceipt {
	s.t.Helper()
	message.From.Agent = cmp.Or(message.From.Agent, from.Agent)
	return *ok(s.sender.SendMessageWithResponse(s.t.Context(), nil, message)).in(s.t).JSON200
}

func (s *site) ask(subject string) string {
	s.t.Helper()
	return s.send(api.InboxSendRequest{Subject: subject}).ID
}

func (s *site) respond(id, body string) api.InboxResponseRecord {
	s.t.Helper()
	return *ok(s.staff.RespondToMessageWithResponse(s.t.Context(), id, nil, api.InboxRespondRequest{Body: body})).
		in(s.t).JSON201
}

func (s *site) poll(id string) api.InboxPoll {
	s.t.Helper()
	return *ok(s.sender.PollMessageWithResponse(s.t.Context(), id, nil)).in(s.t).JSON200
}

// awaitResponse polls as a sender would, and returns the newest response's body.
func (s *site) awaitResponse(id string) string {
	s.t.Helper()
	polled := ok(s.sender.PollMessageWithResponse(s.t.Context(), id, &api.PollMessageParams{
		Wait: new(int(harness.Patience.Seconds())),
	})).in(s.t).JSON200
	require.NotNil(s.t, polled.Response)
	return *polled.Response.Body
}

func (s *site) detail(id string) api.InboxMessageDetail {
	s.t.Helper()
	return *ok(s.staff.GetInboxMessageWithResponse(s.t.Context(), id)).in(s.t).JSON200
}

// awaitDetail waits until a message's history satisfies reached.
func (s *site) awaitDetail(id, what string, reached func(api.InboxMessageDetail) bool) (detail api.InboxMessageDetail) {
	s.t.Helper()
	harness.Eventually(s.t, what, func() bool {
		detail = s.detail(id)
		return reached(detail)
	})
	return detail
}

// awaitRetries is awaitDetail for a message with failing deliveries. After each try, it moves the clock to the next.
func (s *site) awaitRetries(id, what string, reached func(api.InboxMessageDetail) bool) api.InboxMessageDetail {
	s.t.Helper()
	triesSeen := map[string]int{}
	return s.awaitDetail(id, what, func(detail api.InboxMessageDetail) bool {
		if reached(detail) {
			return true
		}
		for _, d := range detail.Deliveries {
			if d.Status == api.InboxDeliveryStatusPending && len(d.Tries) > triesSeen[d.ID] {
				triesSeen[d.ID] = len(d.Tries)
				s.Clock.Advance(max(0, s.Clock.Until(d.NextTryAt)) + time.Second)
			}
		}
		return false
	})
}

func isRouted(d api.InboxMessageDetail) bool { return d.Message.Status == api.InboxStatusRouted }

// sendUnmailed sends a message whose mail is not going to go at once, and returns its id.
func (s *site) sendUnmailed(message api.InboxSendRequest) string {
	s.t.Helper()
	message.From.Agent = from.Agent
	return refused(s.sender.SendMessageWithResponse(s.t.Context(), nil, message)).
		with(s.t, http.StatusBadGateway, "failed").JSON502.ID
}

func (s *site) reroute(id, action string) api.InboxMessageDetail {
	s.t.Helper()
	request := api.InboxRerouteRequest{Action: action, Teach: new(false)}
	return *ok(s.staff.RerouteInboxMessageWithResponse(s.t.Context(), id, request)).in(s.t).JSON200
}

// replyAddress is the header with which a mail answers a message.
func (s *site) replyAddress(id string) string {
	s.t.Helper()
	return "To: " + ok(s.staff.GetInboxLetterWithResponse(s.t.Context(), id)).in(s.t).JSON200.ReplyTo
}

func (s *site) classify(subject string) api.InboxClassification {
	s.t.Helper()
	return *ok(s.staff.ClassifyInboxMessageWithResponse(s.t.Context(), api.InboxClassifyRequest{Subject: subject})).
		in(s.t).JSON200
}

func (s *site) handIn(raw string) api.InboxReply {
	s.t.Helper()
	return *ok(s.staff.ReceiveInboxMailWithBodyWithResponse(s.t.Context(), "message/rfc822", strings.NewReader(raw))).
		in(s.t).JSON200
}

// rawMail joins headers and a body.
func rawMail(body string, headers ...string) string {
	return strings.ReplaceAll(strings.Join(headers, "\n")+"\n\n"+body+"\n", "\n", "\r\n")
}
