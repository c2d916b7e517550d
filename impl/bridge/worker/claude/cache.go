package claude

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// The provider caches a prompt only up to the places that are marked. The CLI adds its notes to the first turn that a
// process answers, and marks only what ends with them. A process that is told the same history later has the notes
// somewhere else, so it would find nothing. We therefore mark the end of the turns that we replay, before the notes.

// cacheControl is such a mark. A request may have four, of which the CLI uses three.
type cacheControl struct {
	Type string `json:"type"`
	TTL  string `json:"ttl,omitempty"`
}

// cacheMark has the lifetime that the CLI gives its own marks, since the provider refuses another between them. It is nil
// if the profile has its own say on caching.
func cacheMark(env map[string]string, signedIn bool) *cacheControl {
	for name := range env {
		if strings.Contains(name, "PROMPT_CACH") {
			return nil
		}
	}
	if signedIn {
		return &cacheControl{Type: "ephemeral", TTL: "1h"}
	}
	return &cacheControl{Type: "ephemeral"}
}

// markedPast is the conversation's past in the Messages format, with the mark at its end.
func (c *conversation) markedPast() []message {
	past := c.messages(c.past...)
	for _, m := range slices.Backward(past) {
		// The CLI takes the mark off a call.
		if last := &m.Content[len(m.Content)-1]; last.Type != "tool_use" {
			last.Cache = c.mark
			break
		}
	}
	return past
}

// unmarkedFor is how long no mark is set after the provider has refused one, as it does while the CLI shortens its own
// during paid usage.
const unmarkedFor = time.Hour

var saysBadMark = regexp.MustCompile(`(?i)cache_control|prompt cach`)

func refusesMark(err error) bool {
	failure, ok := errors.AsType[*turn.Failure](err)
	return ok && failure.Code == turn.FailRejected && saysBadMark.MatchString(failure.Message)
}
