// Package precondition makes a save conditional, so that it cannot undo a change which its author has not seen.
package precondition

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/problem"
)

// Condition is a request's If-Match and If-None-Match. The zero value allows any save.
type Condition struct {
	// Match is a list of ETags with commas between them, or "*" for any version.
	Match string
	// Absent allows the save only if nothing has the name yet.
	Absent bool
}

// From reads the two headers, each of which is nil when it was not sent.
func From(ifMatch, ifNoneMatch *string) Condition {
	condition := Condition{Absent: ifNoneMatch != nil}
	if ifMatch != nil {
		condition.Match = *ifMatch
	}
	return condition
}

// ETag names a version of a value by its JSON form, which the value must have.
func ETag[T any](value T) string {
	encoded, _ := json.Marshal(value)
	sum := sha256.Sum256(encoded)
	return fmt.Sprintf(`"%x"`, sum[:16])
}

// Check is called in the transaction that saves. stored holds what would be replaced, or is empty. what names the kind
// of thing, such as "template".
func Check[T any](c Condition, what string, stored []T, etag func(T) string) error {
	switch {
	case c.Absent && len(stored) > 0:
		return problem.New(http.StatusPreconditionFailed, "name_taken", "Another %s has this name. Choose another.", what)
	case c.Match == "" || (len(stored) > 0 && c.matches(etag(stored[0]))):
		return nil
	case len(stored) == 0:
		return problem.New(http.StatusPreconditionFailed, "edit_conflict",
			"Someone has deleted the %s since you read it.", what)
	default:
		return problem.New(http.StatusPreconditionFailed, "edit_conflict",
			"Someone has changed the %s since you read it. Read it again, then save.", what)
	}
}

func (c Condition) matches(current string) bool {
	for tag := range strings.SplitSeq(c.Match, ",") {
		// A proxy that compresses a response marks its ETag as weak, and a person may leave out the quotes.
		tag = strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`)
		if tag == "*" || tag == strings.Trim(current, `"`) {
			return true
		}
	}
	return false
}
