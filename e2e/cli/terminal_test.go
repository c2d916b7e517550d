package cli_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

func TestRunAsksThePersonAtTheTerminal(t *testing.T) {
	t.Parallel()
	dir := harness.Workspace(t)
	model := fakemodel.New(t, fakemodel.Sequence(
		fakemodel.ShellOutsideSandbox("touch one"), fakemodel.ShellOutsideSandbox("touch two"),
		fakemodel.ShellOutsideSandbox("touch three"), fakemodel.AskUser("Which colour?", "Red", "Blue"), fakemodel.Say("All done."),
	))
	s := harness.Start(t, harness.Config{"profiles": harness.Config{"default": harness.Profile(model.CLI(fakemodel.ScriptedWorker))}})
	screen := harness.InTerminal(t, s.Command("run", "--data-dir", s.DataDir, "--folder", dir, "Make them."))
	screen.Type("y\n") // typed ahead, so it is no answer
	answer := func(request, line string) {
		screen.Await(request)
		time.Sleep(time.Second) // as long as a person takes to read
		screen.Type(line + "\n")
	}
	answer("command: touch one", "No, not that one")
	answer("command: touch two", "A")
	answer("Type your answer", "Green")
	screen.Await("All done.")

	assert.NoFileExists(t, filepath.Join(dir, "one"))
	assert.FileExists(t, filepath.Join(dir, "three"))
	assert.True(t, model.Last().Contains("not that one"))
	assert.Equal(t, "Green", model.Last().Last().Results[0].Text)
}

func TestARunAsksThePersonAtTheTerminal(t *testing.T) {
	t.Parallel()
	cli := fakemodel.New(t, answer).CLI(fakemodel.ScriptedWorker)
	s := harness.Start(t, harness.Config{"profiles": harness.Config{"default": harness.Profile(cli)}})
	s.Do(s.OwnerToken, "PUT", "/v1/bridge/admin/templates/t",
		`{"id": "t", "steps": [{"id": "ask", "approval": "Ship it?"}, {"id": "ship", "run": "echo Shipped."}]}`)
	screen := harness.InTerminal(t, s.Command("workflows", "run", "t", "--data-dir", s.DataDir, "--folder", ""))
	assert.Contains(t, screen.Await("Type y to go on"), "Ship it?")
	time.Sleep(time.Second) // as long as a person takes to read
	screen.Type("y\n")
	screen.Await("Shipped.")
}
