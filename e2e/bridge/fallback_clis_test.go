//go:build integration

package bridge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/models/modelstest"
)

func TestAHundredCallsAndAnAgentGoFromClaudeToCodex(t *testing.T) {
	t.Parallel()
	testOutlivingAQuota(t, "claude", "codex")
}

func TestABudgetIsExactAcrossNodes(t *testing.T) {
	t.Parallel()
	model, database := fakemodel.New(t, greeting), modelstest.PostgresURL(t)
	node := func(name string) bridge {
		return serveHere(t, harness.Config{"default": harness.Profile(model.CLI(scripted))},
			harness.Config{"database": database, "node": name, "secret_key": strings.Repeat("k", 32)})
	}
	a, b := node("a"), node("b")
	token := a.budgeted("loop", api.Budget{Calls: 10, Per: "month"})
	assert.Equal(t, map[int]int{200: 10, 429: 30}, burst(token, 40, a.Server, b.Server))
	assert.EqualValues(t, 10, b.usage(token, "").Total.Calls)
}
