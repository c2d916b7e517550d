package bridge_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/spec"
)

var (
	everyScope = []api.Scope{
		"read", "submit", "control", "workflows", "host", "inbox:send", "inbox:respond", "inbox:manage", "metrics",
	}
	parameter = regexp.MustCompile(`\{\w+\}`)
)

func eachOperation(document *openapi3.T, visit func(method, path string, operation *openapi3.Operation)) {
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			visit(method, path, operation)
		}
	}
}

func TestEveryOperationRefusesTheWrongCaller(t *testing.T) {
	t.Parallel()
	document, err := spec.GetSpec()
	require.NoError(t, err)
	b := serveHere(t, harness.Config{
		"default": harness.Config{"workspace": harness.Workspace(t), "agent_access": "principals"},
	},
		harness.Config{"anonymous_requests_per_minute": 10_000})
	b.post("/v1/bridge/admin/pause", "")
	b.putTemplate(nil, api.TemplateStep{ID: "a", Prompt: "x"})
	maker, stranger := b.Token("maker", everyScope...), b.Token("stranger", everyScope...)
	ids := map[string]string{
		jobs: harness.Decode[api.Job](t, b.Do(maker, "POST", completions, ask("Hi", asAgent())), 202).ID,
		runs: harness.Decode[api.WorkflowRun](t, b.Do(maker, "POST", runs, `{"templateId":"t"}`), 202).ID,
	}

	refused := func(reply harness.Reply, status int, code string) { // in either shape of error
		assert.Equal(t, status, reply.Status, reply.Body)
		assert.Contains(t, reply.Body, `code":"`+code+`"`)
	}
	var open []string
	private := 0
	eachOperation(document, func(method, path string, operation *openapi3.Operation) {
		if len(*operation.Security) == 0 {
			open = append(open, path)
			return
		}
		anywhere := parameter.ReplaceAllString(path, "1")
		refused(b.Do("", method, anywhere, ""), 401, "missing_token")
		refused(b.Do("ffb_"+strings.Repeat("A", 43), method, anywhere, ""), 401, "invalid_token")

		// Each scope of the first way in is left out in turn, together with every other way in.
		for _, needed := range (*operation.Security)[0]["token"] {
			held := slices.DeleteFunc(slices.Clone(everyScope), func(scope api.Scope) bool {
				return string(scope) == needed ||
					slices.ContainsFunc((*operation.Security)[1:], func(way openapi3.SecurityRequirement) bool {
						return slices.Contains(way["token"], string(scope))
					})
			})
			refused(b.Do(b.Token("almost", held...), method, anywhere, ""), 403, "missing_scope")
		}

		// Only the owner deletes or attaches.
		ownersOnly := method == "DELETE" || operation.OperationID == "attachJob"
		if collection, rest, named := strings.Cut(path, "/{id}"); named && ids[collection] != "" && !ownersOnly {
			private++
			target, body := collection+"/"+ids[collection]+parameter.ReplaceAllString(rest, "1"), ""
			switch operation.OperationID {
			case "sendJobMessage":
				body = `{"text":"x"}`
			case "moveJob":
				body = `{"profile":"default"}`
			}
			absent := b.Do(stranger, method,
				strings.Replace(target, ids[collection], "00000000-0000-7000-8000-000000000000", 1), body)
			assert.Equal(t, absent.Refused(t, 404, "not_found").Message, b.Do(stranger, method, target, body).
				Refused(t, 404, "not_found").Message)
		}
	})
	assert.Equal(t, 27, private)
	assert.ElementsMatch(t, []string{
		"/healthz", "/readyz", "/openapi.json", "/.well-known/agent.json", "/.well-known/agent-card.json",
		"/.agent/register", "/.agent/hooks/{name}", "/v1/console/sessions",
	}, open)
	assert.Equal(t, api.JobStatusQueued, harness.Decode[api.Job](t, b.Do(maker, "GET", jobs+"/"+ids[jobs], ""), 200).Status)
	assert.Empty(t, harness.Decode[api.WorkflowRunList](t, b.Do(stranger, "GET", runs, ""), 200).Runs)
}

func TestOurScopesAreTheReferences(t *testing.T) {
	t.Parallel()
	reference, err := openapi3.NewLoader().LoadFromFile(shared.Path(t, "contracts/bridge-openapi.json"))
	require.NoError(t, err)
	ours, err := spec.GetSpec()
	require.NoError(t, err)
	eachOperation(reference, func(method, path string, operation *openapi3.Operation) {
		want := strings.Split(operation.Extensions["x-required-scope"].(string), " + ")
		if strings.Contains(path, "/hosts/") || strings.Contains(path, "/channel/") {
			want = []string{"host"} // so that a session needs no owner's token
		}
		assert.Equal(t, &openapi3.SecurityRequirements{{"token": want}}, ours.Paths.Value(path).
			GetOperation(method).Security, path)
	})
}

func TestAReissuedTokenCannotRestartJobsOnAProfileThatItHasLost(t *testing.T) {
	t.Parallel()
	open := harness.Config{"workspace": harness.Workspace(t), "agent_access": "principals"}
	b := serveHere(t, harness.Config{"default": open, "other": harness.Config{}})
	b.post("/v1/bridge/admin/pause", "")
	b.putTemplate(nil, api.TemplateStep{ID: "a", Prompt: "x"})
	before := b.Token("tool", everyScope...)
	start := func() string { return harness.Decode[api.Job](t, b.Do(before, "POST", jobs, `{"prompt":"x"}`), 202).ID }
	paused, canceled := start(), start()
	run := harness.Decode[api.WorkflowRun](t, b.Do(before, "POST", runs, `{"templateId":"t"}`), 202).ID
	b.control(paused, "pause", 200)
	b.control(canceled, "cancel", 200)
	b.post(runs+"/"+run+"/pause", "")

	b.post("/v1/bridge/admin/tokens/revoke", `{"id":"tool"}`)
	after := harness.Decode[api.IssuedToken](t,
		b.post("/v1/bridge/admin/tokens", `{"id":"tool","profiles":["other"],"scopes":["read","submit","control"]}`),
		200).Token
	for _, path := range []string{
		jobs + "/" + paused + "/resume", jobs + "/" + canceled + "/retry", runs + "/" + run + "/resume",
	} {
		b.Do(after, "POST", path, "").Refused(t, 403, "profile_forbidden")
	}
	b.Do(after, "POST", jobs+"/"+canceled+"/messages", `{"text":"x"}`).Refused(t, 403, "profile_forbidden")
	assert.Equal(t, 200, b.Do(after, "POST", jobs+"/"+paused+"/cancel", "").Status, "it may still stop them")
}
