package chat

import (
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/gateway"
	"github.com/switchboard/switchboard/impl/profile"
	"github.com/switchboard/switchboard/impl/turn"
	"github.com/switchboard/switchboard/models"
)

// ignoredOptions names the options that are set, and that this execution or this worker cannot honour.
func ignoredOptions(body *api.ChatRequest, execution models.Execution, target *profile.Profile) (names []string) {
	cannot := target.Worker.Ignores()
	for _, option := range []struct {
		name  string
		set   bool
		needs turn.Option
	}{
		{"max_tokens", body.MaxTokens > 0, turn.OptionMaxTokens},
		{"max_completion_tokens", body.MaxCompletionTokens > 0, turn.OptionMaxTokens},
		{"temperature", body.Temperature != nil, turn.OptionTemperature},
		{"top_p", body.TopP != nil, turn.OptionTopP},
		{"stop", body.Stop != nil, ""},
		{"reasoning_effort", body.ReasoningEffort != "", ""},
	} {
		if option.set && (execution != models.ExecutionInference || slices.Contains(cannot, option.needs)) {
			names = append(names, option.name)
		}
	}
	if body.Stream && body.Bridge.Background {
		names = append(names, "stream")
	}
	return names
}

// maxIgnored and headerSafe keep a caller's own field names from swelling or breaking the header.
const maxIgnored = 32

var headerSafe = regexp.MustCompile(`^[\w.-]{1,64}$`)

// ignoredHeader is nil when nothing was ignored.
func ignoredHeader(lists ...[]string) *string {
	names := slices.DeleteFunc(slices.Concat(lists...), func(name string) bool { return !headerSafe.MatchString(name) })
	slices.Sort(names)
	return gateway.OrNull(strings.Join(names[:min(len(names), maxIgnored)], ", "))
}
