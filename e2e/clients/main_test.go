// Package clients_test runs other people's real clients, pinned in tools/clients, against the server.
package clients_test

import (
	"testing"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type object = map[string]any

// serve starts a server whose default profile runs one CLI on a script.
func serve(t *testing.T, worker string, script fakemodel.Script) (*harness.Server, *fakemodel.Model) {
	model := fakemodel.New(t, script)
	return harness.Start(t, harness.Config{"profiles": harness.Config{"default": harness.Profile(model.CLI(worker))}}), model
}

// pointedAt is the environment that tells Switchboard's own commands where the server is.
func pointedAt(server *harness.Server, token string) []string {
	return []string{"SWITCHBOARD_URL=" + server.URL, "SWITCHBOARD_TOKEN=" + token}
}
