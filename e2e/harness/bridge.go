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
	for _, keys := range more {
		maps.Copy(profile, keys)
	}
	return profile
}

// OnEachWorker runs a test once for each CLI, in parallel.
func OnEachWorker(t *testing.T, test func(t *testing.T, worker string)) {
	t.Helper()
	for _, worker := range fakemodel.Workers {
		t.Run(worker, func(t *testing.T) {
			t.Parallel()
			test(t, worker)
		})
	}
}

// OnEachKind runs a test of the conformance suite in parallel on the scripted worker and, with the build tag
// integration, on each CLI too.
func OnEachKind(t *testing.T, test func(t *testing.T, worker string)) {
	t.Helper()
	t.Run(fakemodel.ScriptedWorker, func(t *testing.T) {
		t.Parallel()
		test(t, fakemodel.ScriptedWorker)
	})
	if withCLIs {
		OnEachWorker(t, test)
	}
}
