//go:build integration

package console_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
)

func TestSigningIn(t *testing.T) { browse(t, "sign-in") }

func TestTheBridgePages(t *testing.T) { browse(t, "bridge") }

func TestTheInboxPages(t *testing.T) { browse(t, "inbox") }

func TestTwoColleaguesWorkOneQueue(t *testing.T) { browse(t, "queue") }

func TestClicksActOnceAndNothingTypedIsLost(t *testing.T) { browse(t, "trust") }

func TestFoldersOfRunsAndJobs(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("Hello.")))
	run(t, harness.Start(t, harness.Config{"profiles": harness.Config{"default": harness.Profile(model.CLI("claude"))}}), "folders")
}

func TestAProfileForAgentsIsNotOfferedForChat(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("Hello there.")))
	run(t, harness.Start(t, harness.Config{"profiles": harness.Config{
		"default": harness.Config{"worker": "acp", "command": "absent"},
		"local":   harness.Profile(model.CLI(fakemodel.Endpoint)),
	}}), "profiles")
}

func TestEveryPageIsAccessibleAndShowsMarkupAsText(t *testing.T) {
	browse(t, "pages")
}

// TestScreenshots saves a picture of every page in the folder that SWITCHBOARD_SCREENSHOTS names.
func TestScreenshots(t *testing.T) {
	if os.Getenv("SWITCHBOARD_SCREENSHOTS") == "" {
		t.Skip("set SWITCHBOARD_SCREENSHOTS to a folder")
	}
	run(t, serve(t), "screenshots", "STATE=empty")
	s := serve(t)
	addHistory(t, s, 9000, 1200)
	run(t, s, "screenshots", "STATE=full")
}

func browse(t *testing.T, name string) {
	t.Parallel()
	run(t, serve(t), name)
}

func serve(t *testing.T) *harness.Server {
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	model := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
		reply := answer(request, workspace)
		reply.Quota = cmp.Or(reply.Quota, &fakemodel.Quota{Used: 0.37, ResetsAt: time.Now().Add(3 * time.Hour)})
		return reply
	})
	claude, codex := model.CLI("claude"), model.CLI("codex")
	// This hub takes a moment to refuse, so that a download can be seen both to run and to fail.
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(2 * time.Second)
		http.NotFound(w, r)
	}))
	t.Cleanup(hub.Close)
	return harness.Start(t, harness.Config{
		"encoder": harness.Config{"hub": hub.URL},
		"profiles": harness.Config{
			"default": harness.Profile(claude, harness.WorkingIn(t, claude, workspace)),
			"codex":   harness.Profile(codex, harness.WorkingIn(t, codex, workspace)),
		},
		"inbox":               harness.Config{"callbacks": harness.Config{"allow_networks": []string{"127.0.0.1"}}},
		"requests_per_minute": 1_000_000,
	})
}

// answer is the fake model. The first word of a prompt chooses what it does.
func answer(request *fakemodel.Request, workspace string) fakemodel.Reply {
	var prompt string
	var results []fakemodel.Result
	for _, turn := range request.Turns {
		if results = append(results, turn.Results...); turn.Role == "user" && len(turn.Results) == 0 {
			prompt, results = turn.Texts[len(turn.Texts)-1], nil
		}
	}
	switch verb, _, _ := strings.Cut(prompt, " "); {
	case request.Contains("Offer a refund"):
		return fakemodel.Say(`{"body": "Sorry about that. The second charge is refunded.", ` +
			`"structured_data": {"refunded": true, "amount": 49.5}}`)
	case verb == "Migrate":
		return fakemodel.Reply{Text: []string{"Reading the schema", "."}, Hold: fakemodel.Forever}
	case verb == "Exhaust":
		return fakemodel.Exhausted(time.Now().Add(118 * time.Minute))
	case verb == "Summarise":
		return fakemodel.Overflow()
	case verb == "Which" && results == nil:
		return fakemodel.Use("listInboxDeliveries", `{"status": "failed"}`)
	case verb == "Which":
		return fakemodel.Say("The log says: ", results[0].Text)
	case verb == "Publish" && results == nil:
		return fakemodel.ShellOutsideSandbox("git push origin '" + strings.ReplaceAll(prompt, "'", "") + "'")
	case verb == "Choose" && results == nil:
		return fakemodel.AskUser("Which database?", "SQLite", "PostgreSQL")
	case verb == "Publish", verb == "Choose":
		return fakemodel.Say("I was told: ", results[0].Text)
	case verb == "Fix":
		return fix(request, workspace, prompt, len(results))
	default:
		return fakemodel.Say("You said: ", prompt)
	}
}

// fix is an agent's turn: it writes a file, edits it if it is Claude Code, and runs a command.
func fix(request *fakemodel.Request, workspace, prompt string, done int) fakemodel.Reply {
	file := filepath.Join(workspace, string(request.Dialect)+".go")
	steps := []fakemodel.Reply{fakemodel.WriteFile(file, "// "+prompt+"\nfunc week(day int) int {\n\treturn day / 7\n}\n")}
	if request.Dialect == fakemodel.Messages {
		edit := fakemodel.Use("Edit",
			fmt.Sprintf(`{"file_path": %q, "old_string": "day / 7", "new_string": "(day + 6) / 7"}`, file))
		edit.Text = []string{"Weeks count from one, so I will round up."}
		steps = append(steps, edit)
	}
	steps = append(steps, fakemodel.Shell("cat "+filepath.Base(file)), fakemodel.Say("Done: ", prompt))
	return steps[min(done, len(steps)-1)]
}

// run runs one file of browser tests against a server.
func run(t *testing.T, s *harness.Server, name string, env ...string) {
	chromium, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	require.NoError(t, err, "install Chromium, or name it in CHROMIUM")
	web := filepath.Join(shared.Root(), "impl", "console", "web")
	sources, err := filepath.Glob(filepath.Join(web, "tests", "*"))
	require.NoError(t, err)
	for _, source := range sources {
		require.FileExists(t, source) // Go's test cache sees only the files that this process looks at
	}

	node := exec.CommandContext(t.Context(), filepath.Join(shared.Root(), "tools", "conda", "bin", "node"),
		"--test-reporter=spec", "tests/"+name+".test.ts")
	node.Dir = web
	node.Env = append([]string{
		"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "CHROMIUM=" + chromium, "SWITCHBOARD_URL=" + s.URL,
		"SWITCHBOARD_TOKEN=" + s.OwnerToken, fmt.Sprint("SERVER_PID=", s.PID()),
		"SWITCHBOARD_SCREENSHOTS=" + os.Getenv("SWITCHBOARD_SCREENSHOTS"), "PATIENCE_MS=" + os.Getenv("PATIENCE_MS"),
	}, env...)
	output, err := node.CombinedOutput()
	t.Logf("%s", output)
	require.NoError(t, err)
	require.NotRegexp(t, `ffb_|sb[ls]_`, s.Log(), "a secret in the log")
}
