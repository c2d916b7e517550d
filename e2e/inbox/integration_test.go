//go:build integration

package inbox_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

func init() { workers = append(workers, fakemodel.Workers...) }

func TestTheCommandsInTheInboxsDocsRun(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, nil)
	programs := t.TempDir()
	require.NoError(t, os.Symlink(filepath.Join(shared.Root(), "tools", "bin", "jq"), filepath.Join(programs, "jq")))
	run := func(page string) string {
		shell := exec.Command("bash", "-euo", "pipefail", "-c",
			harness.Blocks(t, "docs/completions.md", "sh")[0]+strings.Join(harness.Blocks(t, "docs/"+page, "sh"), ""))
		shell.Env = []string{
			"PATH=" + programs + ":/usr/bin:/bin", "SITE=" + s.URL, "SWITCHBOARD_URL=" + s.URL,
			"SWITCHBOARD_TOKEN=" + s.OwnerToken,
		}
		output, err := shell.CombinedOutput()
		require.NoError(t, err, "%s: %s", page, output)
		return string(output)
	}
	output := run("inbox.md")
	for _, shown := range []string{
		"billing@example.com\n", "It left today.\n", "- What would 400 chairs cost?", "whsec_", `"Where is my refund?"`,
	} {
		assert.Contains(t, output, shown)
	}
	assert.Contains(t, run("inbox-classifier.md"), `"action": "billing"`)
	ok(s.Owner().PutInboxSettingsWithResponse(t.Context(), api.InboxSettings{
		Registration: api.InboxRegistration{Enabled: true},
	})).in(t)
	assert.Contains(t, run("senders.md"), `"status": "routed"`)
	ok(s.Owner().ImportInboxActionsWithBodyWithResponse(t.Context(), nil, "application/yaml",
		strings.NewReader(harness.Blocks(t, "docs/inbox-handlers.md", "yaml")[0]))).in(t)
}

// The limits that this test waits out are those of net/http, which goes by the system's time.
func TestThePublicListenerDropsSlowClientsButNotWaitingOnes(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, publicListener)
	public := s.public()
	const head = "POST /.agent/inbox HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n"
	var slow []net.Conn
	for _, start := range []string{
		head, head + "\r\n{", head + "Authorization: Bearer " + s.senderKeys.Token + "\r\n\r\n{",
	} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(public.URL, "http://"))
		require.NoError(t, err)
		defer conn.Close()
		fmt.Fprint(conn, start)
		slow = append(slow, conn)
	}
	ok(public.Client(s.senderKeys.Token).
		PollMessageWithResponse(t.Context(), s.ask("Refund"), &api.PollMessageParams{Wait: new(22)})).in(t)
	for _, conn := range slow {
		require.NoError(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
		_, err := io.ReadAll(conn)
		assert.NoError(t, err, "the server hangs up")
	}
}

func TestAnEndpointThatHangsDelaysNoOther(t *testing.T) {
	t.Parallel()
	var hanging atomic.Int32
	release := make(chan struct{})
	dead := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		hanging.Add(1)
		<-release
	}))
	defer dead.Close()
	defer close(release)
	alive := startEndpoint(t)
	s := newSite(t, loopbackCallbacks)

	const backlog = 300 // more than there are workers
	stuck := s.askWithCallback(dead.URL)
	for range backlog {
		s.respond(stuck, "Anyone there?")
	}
	harness.Eventually(t, "the endpoint hangs", func() bool { return hanging.Load() > 0 })
	s.respond(s.askWithCallback(alive.URL), "Done.")
	alive.next(s.senderKeys.WebhookSecret, new(api.InboxCallback))
	assert.Less(t, int(hanging.Load()), backlog/3, "the backlog waits its turn")
}

// startMailpit returns the address of a mail server that others wrote, and a function that reads its API.
func startMailpit(t *testing.T) (address string, get func(path string) []byte) {
	t.Helper()
	var addresses []string
	for range 2 {
		free := mailtest.Listen(t)
		addresses = append(addresses, free.Addr().String())
		free.Close()
	}
	process := exec.Command(filepath.Join(shared.Root(), "tools/bin/mailpit"),
		"--quiet", "--disable-version-check", "--smtp-disable-rdns",
		"--smtp", addresses[0], "--listen", addresses[1], "--database", filepath.Join(t.TempDir(), "db"))
	process.Env = []string{}
	require.NoError(t, process.Start(), "make tools installs Mailpit")
	t.Cleanup(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	})
	for _, address := range addresses {
		harness.Eventually(t, "Mailpit listens", func() bool {
			conn, err := net.Dial("tcp", address)
			return err == nil && conn.Close() == nil
		})
	}
	return addresses[0], func(path string) []byte {
		response, err := http.Get("http://" + addresses[1] + "/api/v1/" + path)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return body
	}
}

func TestMailpitTakesOurMailAndAReplyToItsCopyCounts(t *testing.T) {
	t.Parallel()
	address, get := startMailpit(t)
	s := newSite(t, config{"smtp": config{"url": "smtp://" + address, "from": "inbox@example.com"}})
	s.ask("An earlier mail on the same connection")
	id := s.send(api.InboxSendRequest{Action: "billing", Subject: "Größe\r\nBcc: thief@example.org", Body: "One\n.\nTwo"}).ID

	mailed := readLetter(t, string(get("message/latest/raw")))
	assert.Empty(t, mailed.GetHeader("Bcc"), "where Mailpit lists hidden recipients")
	assert.Contains(t, mailed.GetHeader("Subject"), "Größe")
	assert.Regexp(t, `One\s+\.\s+Two`, mailed.Text)
	s.handIn(mailed.reply("billing@example.com", "Done."))
	assert.Equal(t, "Done.", s.awaitResponse(id))
}
