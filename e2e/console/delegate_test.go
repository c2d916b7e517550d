//go:build integration

package console_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
	"github.com/switchboard/switchboard/gen/api"
)

// workScript is in the repository. It needs approval, and adds a line each time, so that a second run would show.
const workScript = `#!/bin/sh
echo "$1" >> "$1.txt"
[ "$1" = browser ] || exit 0
mkdir many && cd many && printf '\0\1' > picture.bin
n=0; while [ $((n += 1)) -le 2000 ]; do echo $n > $n; done
`

var taskWord = regexp.MustCompile(`(?s).*Work on (\w+)`)

// working is a model that runs the script with the word of the newest task. On the word "wrong" it never finishes.
func working(request *fakemodel.Request) fakemodel.Reply {
	switch task := taskWord.FindStringSubmatch(request.Last().Text()); {
	case task == nil:
		return fakemodel.Say("Done.")
	case task[1] == "wrong":
		return fakemodel.Reply{Text: []string{"Thinking", "."}, Hold: fakemodel.Forever}
	default:
		return fakemodel.ShellOutsideSandbox("./work " + task[1])
	}
}

// engineer uses a server from the command line.
type engineer struct {
	*harness.Server
	t *testing.T
}

func (e engineer) types(args ...string) string {
	e.t.Helper()
	output, err := e.Command(append(args, "--data-dir", e.DataDir)...).CombinedOutput()
	require.NoError(e.t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

func (e engineer) awaitRequest(jobID string) (id string) {
	e.t.Helper()
	harness.Eventually(e.t, "the agent asks", func() bool {
		reply := e.Do(e.OwnerToken, "GET", "/v1/bridge/approvals?status=waiting&jobId="+jobID, "")
		for _, waiting := range harness.Decode[api.ApprovalList](e.t, reply, 200).Approvals {
			id = waiting.ID
		}
		return id != ""
	})
	return id
}

func TestFiveTasksOnOneRepositoryLeaveExactlyTheTwoThatWereMerged(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		dir := gittest.New(t)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "work"), []byte(workScript), 0o700))
		start := gittest.Shell(t, dir, "git add -A; git commit -qm Ready; git rev-parse HEAD")
		model, outbox, mailbox := fakemodel.New(t, working), mailtest.StartSMTP(t), mailtest.StartIMAP(t)
		e := engineer{t: t, Server: harness.Start(t, harness.Config{
			"profiles": harness.Config{"default": harness.Profile(model.CLI(worker))},
			"notify":   harness.Config{"email": "owner@example.com", "answer_by_mail": true},
			"inbox": harness.Config{
				"smtp": harness.Config{"url": "smtp://" + outbox.Address, "from": "inbox@example.com"},
				"imap": harness.Config{
					"url": "imap://" + mailbox.Address, "username": mailtest.Username, "password": mailtest.IMAPPassword,
				},
			},
			"requests_per_minute": 1_000_000,
		})}
		give := func(word string, flags ...string) string {
			return e.types(append([]string{"run", "-d", "--worktree", "--approvals=ask", "--folder", dir, "Work on " + word},
				flags...)...)
		}
		inBrowser, denied := give("browser"), give("denied")
		before := e.awaitRequest(inBrowser)
		e.awaitRequest(denied)
		e.Kill()
		e.Restart()
		assert.NotEqual(t, before, e.awaitRequest(inBrowser))
		byMail, steered := give("mail"), give("wrong", "--allow=Bash(./work:*)")
		unasked := give("unasked", "--allow=Bash(./work:*)")

		run(t, e.Server, "delegate", "STEP=allow", "TEXT=./work browser")
		mailbox.Put(fmt.Sprintf("From: owner@example.com\r\nTo: %s\r\nSubject: Re: An agent\r\n\r\nYes\r\n",
			outbox.AwaitReplyAddress(t, "./work mail")))
		e.types("approvals", "deny", e.awaitRequest(denied), "Not now.")
		harness.Eventually(t, "an agent has taken its wrong turn", func() bool {
			return slices.ContainsFunc(model.Requests(), func(r *fakemodel.Request) bool { return r.Contains("Work on wrong") })
		})
		e.types("jobs", "follow-up", "--now", steered, "Work on right")

		for id, change := range map[string]string{
			inBrowser: "+browser", byMail: "+mail", denied: "No file has changed", steered: "+right", unasked: "+unasked",
		} {
			e.types("jobs", "result", id)
			assert.Contains(t, e.types("jobs", "diff", id[28:]), change)
		}
		run(t, e.Server, "delegate", "STEP=merge", "JOB="+inBrowser)
		e.types("jobs", "merge", byMail)
		for _, id := range []string{denied, steered, unasked} {
			e.types("jobs", "discard", id)
		}

		assert.Equal(t, "1\t0\tbrowser.txt\n1\t0\tmail.txt", gittest.Shell(t, dir, "git diff --numstat "+start+" -- . ':!many'"))
		assert.Equal(t, "2001", gittest.Shell(t, dir, "git ls-files many | wc -l"))
		assert.Equal(t, "develop\nmain", gittest.Shell(t, dir, "git status --porcelain; git branch --format='%(refname:short)'"))
		assert.Equal(t, "1", gittest.Shell(t, dir, "git worktree list | wc -l"))
		assert.NoDirExists(t, filepath.Join(dir, ".switchboard"))
	})
}
