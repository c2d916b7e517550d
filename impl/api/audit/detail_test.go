package audit_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/journal"
)

// A stored detail reaches the API through its JSON, so a field that the contract lacks would be lost without a word.
func TestTheContractHasEveryFieldOfAStoredDetail(t *testing.T) {
	t.Parallel()
	names := func(of reflect.Type) (names []string) {
		for field := range of.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
		}
		return names
	}
	assert.ElementsMatch(t, append(names(reflect.TypeFor[journal.Detail]()), "input", "output"),
		names(reflect.TypeFor[api.Detail]()))
}
