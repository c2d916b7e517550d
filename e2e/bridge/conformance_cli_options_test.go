//go:build integration

package bridge_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

// documented is a row of the options in docs/completions.md.
type documented struct {
	name    string
	example json.RawMessage
	fate    map[string]string
}

// documentedOptions returns the rows by route.
func documentedOptions(t *testing.T) map[string][]documented {
	routes := map[string][]documented{}
	_, options, _ := strings.Cut(harness.FileText(t, shared.Root(), "docs/completions.md"), "\n## Options\n")
	for _, section := range strings.Split(options, "\n### ")[1:] {
		route, _, _ := strings.Cut(section, "\n")
		for _, cells := range regexp.MustCompile("(?m)^\\| `(.+?)` \\| `(.+)` \\| (\\w+) \\| (\\w+) \\|$").
			FindAllStringSubmatch(section, -1) {
			routes[route] = append(routes[route], documented{
				cells[1], json.RawMessage(cells[2]), map[string]string{"claude": cells[3], "codex": cells[4]},
			})
		}
		require.Len(t, routes[route], strings.Count(section, "\n|")-2, "every row of %s is read", route)
	}
	require.Len(t, routes, len(dialects))
	return routes
}

// with sets the options in a plain request of a route.
func with(route string, options ...documented) string {
	request := question(route, "Go on.")
	for _, option := range options {
		if outer, inner, nested := strings.Cut(option.name, "."); nested && outer != "tools" {
			request[outer] = object{inner: option.example}
		} else {
			request[outer] = option.example
		}
	}
	return harness.JSON(request)
}

func obliging(request *fakemodel.Request) fakemodel.Reply {
	switch {
	case slices.Contains(request.ToolNames(), "weigh"):
		return fakemodel.Reply{
			Calls: []fakemodel.Call{
				{Name: "weigh", Arguments: `{"box":"first"}`}, {Name: "weigh", Arguments: `{"box":"second"}`},
			},
		}
	case request.Contains("legs"):
		return fakemodel.Say("```json\n", `{"legs":8}`, "\n```")
	default:
		return fakemodel.Reply{Reasoning: "Counting.", Text: []string{"One. ", "Two."}}
	}
}

// hadItsEffect knows how each example shows, in what the model was sent or in the answer.
func hadItsEffect(option string, sent *fakemodel.Request, answer string) bool {
	has := func(text string) bool { return strings.Contains(answer, text) }
	switch option {
	case "instructions", "system":
		return strings.Contains(sent.System, "Rhyme.")
	case "tools":
		return has("first") && has("second")
	case "web_search_options", "tools.web_search", "tools.web_search_20250305":
		return len(sent.Tools) == 1
	case "tool_choice":
		return has("Two.")
	case "parallel_tool_calls":
		return has("first") && !has("second")
	case "response_format", "text.format", "output_config.format":
		return has(`"{\"legs\":8}"`)
	case "stop", "stop_sequences":
		return has(`"One. "`)
	case "reasoning_effort", "reasoning.effort", "output_config.effort":
		return sent.Effort == "low"
	case "reasoning.summary", "thinking.type":
		return has("Counting.")
	case "max_tokens", "max_completion_tokens", "max_output_tokens":
		return sent.MaxTokens == 50
	default:
		return false
	}
}

func TestTheTableOfOptionsIsTrue(t *testing.T) {
	t.Parallel()
	routes := documentedOptions(t)
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		b, model := serveModel(t, worker, obliging)
		for route, options := range routes {
			var tools documented
			var ignored []documented
			var names []string
			for _, option := range options {
				switch option.fate[worker] {
				case "ignored":
					ignored, names = append(ignored, option), append(names, option.name)
				case "refused":
					reply := b.post(route, with(route, option))
					assert.Equal(t, 400, reply.Status, "%s %s", route, option.name)
					assert.Contains(t, reply.Body, "unsupported_parameter", "%s %s", route, option.name)
				default:
					require.Equal(t, "honoured", option.fate[worker])
					body := with(route, option)
					if option.name == "tools" {
						tools = option
					} else if strings.Contains(option.name, "tool_") {
						body = with(route, tools, option)
					}
					reply := b.post(route, body)
					assert.True(t, hadItsEffect(option.name, model.Last(), reply.Body), "%s %s: %s", route, option.name,
						reply.Body)
					assert.Empty(t, reply.Header.Get("X-Bridge-Ignored"), "%s %s", route, option.name)
				}
			}
			reply := b.post(route, with(route, ignored...))
			assert.Equal(t, 200, reply.Status, reply.Body)
			assert.ElementsMatch(t, names, strings.Split(reply.Header.Get("X-Bridge-Ignored"), ", "), route)
			assert.Nil(t, model.Last().Temperature)
		}
	})
}

func TestOptionsReachTheModel(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		b, model := serveModel(t, worker, fakemodel.Always(fakemodel.Say("ok")), harness.Config{"pass_sampling": true})
		for asked, want := range map[string]string{"minimal": "low", "high": "high"} {
			b.say(ask("Hi", object{"reasoning_effort": asked, "temperature": 0.25}))
			assert.Equal(t, want, model.Last().Effort)
		}
		if worker == "claude" {
			require.NotNil(t, model.Last().Temperature)
			assert.InDelta(t, 0.25, *model.Last().Temperature, 0)
		}
	})
}

func TestTheTokenLimit(t *testing.T) {
	t.Parallel()
	b, model := serveModel(t, "claude",
		fakemodel.Always(fakemodel.Reply{Text: []string{"The first three"}, Stop: fakemodel.StopLength}))
	choice := b.complete(ask("Count.", object{"max_tokens": 5})).Choices[0]
	assert.Equal(t, "The first three", *choice.Message.Content)
	assert.Equal(t, api.FinishReasonLength, choice.FinishReason)
	assert.Equal(t, 5, model.Last().MaxTokens)

	b, _ = serveModel(t, "codex", fakemodel.Always(fakemodel.Say("All of it")))
	assert.Equal(t, "max_completion_tokens",
		b.post(completions, ask("Count.", object{"max_completion_tokens": 5})).Header.Get("X-Bridge-Ignored"))
}
