package chat

import (
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/models"
)

// ignoredOptions names the options that this execution or this worker cannot honour.
func ignoredOptions(options map[string]turn.Option, execution models.Execution, target *profile.Profile) (names []string) {
	for name, option := range options {
		if execution != models.ExecutionInference || target.Ignores(option) {
			names = append(names, name)
		}
	}
	return names
}

// maxIgnored and headerSafe keep a caller's own field names from swelling or breaking the header.
const maxIgnored = 32

var headerSafe = regexp.MustCompile(`^[\w.-]{1,64}$`)

// ignoredHeader returns the value of X-Bridge-Ignored, or nil when nothing was ignored.
func ignoredHeader(lists ...[]string) *string {
	names := slices.DeleteFunc(slices.Concat(lists...), func(name string) bool { return !headerSafe.MatchString(name) })
	slices.Sort(names)
	return gateway.OrNull(strings.Join(names[:min(len(names), maxIgnored)], ", "))
}
