package harness

import (
	"maps"
	"testing"

	"github.com/switchboard/switchboard/e2e/fakemodel"
)

// Profile is the profile that runs a pinned CLI on a fake model, with any further keys.
// It keeps no spares, since each would cost a test half a second of processor time.
func Profile(cli fakemodel.CLI, more ...Config) Config {
	profile := Config{"worker": cli.Worker, "command": cli.Command, "args": cli.Args, "env": cli.Env, "spares": 0}
	maps.Copy(profile, cli.Keys)
	for _, keys := range more {
		maps.Copy(profile, keys)
	}
	return profile
}

// OnEachWorker runs a test once for each CLI, in parallel.
func OnEachWorker(t *testing.T, test func(t *testing.T, worker string)) {
	t.Helper()
	onEach(t, fakemodel.Workers, test)
}

// OnEachKind runs a test of the conformance suite in parallel on the scripted worker and, with the build tag
// integration, on Claude Code and Codex too. It is for what only workers with both inference and agents can do.
func OnEachKind(t *testing.T, test func(t *testing.T, worker string)) {
	t.Helper()
	onEach(t, []string{fakemodel.ScriptedWorker}, test)
	if withCLIs {
		OnEachWorker(t, test)
	}
}

// OnEachInferrer is OnEachKind for a test of model calls, which the endpoint worker passes too.
func OnEachInferrer(t *testing.T, test func(t *testing.T, worker string)) {
	t.Helper()
	OnEachKind(t, test)
	onEach(t, []string{fakemodel.Endpoint}, test)
}

// OnEachAgent is OnEachKind for a test of agent jobs, which the ACP agents pass too.
func OnEachAgent(t *testing.T, test func(t *testing.T, worker string)) {
	t.Helper()
	OnEachKind(t, test)
	if withCLIs {
		onEach(t, fakemodel.ACPAgents, test)
	}
}

func onEach(t *testing.T, workers []string, test func(t *testing.T, worker string)) {
	t.Helper()
	for _, worker := range workers {
		t.Run(worker, func(t *testing.T) {
			t.Parallel()
			test(t, worker)
		})
	}
}
