package ops_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/impl/platform/clock"
)

// limitFiles has every write past some bytes of a file fail. Unlike a small file system, it needs no privilege.
func (n node) limitFiles(bytes uint64) {
	var limit unix.Rlimit
	require.NoError(n.t, unix.Prlimit(n.PID(), unix.RLIMIT_FSIZE, nil, &limit))
	limit.Cur = min(bytes, limit.Max)
	require.NoError(n.t, unix.Prlimit(n.PID(), unix.RLIMIT_FSIZE, &limit, nil))
}

func TestAFullDiskRefusesWritesServesReadsAndPasses(t *testing.T) {
	t.Parallel()
	l := newLoad(t)
	n := startProcess(t, l.model, onSQLite, l.config())
	stop := l.run(n)
	l.awaitMore(3)
	unindexed := n.send(letter("Latest"))
	response := n.respond(unindexed, "Not yet polled.")

	n.limitFiles(0)
	n.requireUnavailable()
	assert.Contains(t, n.get("/readyz").Refused(t, 503, "not_ready").Message, "disk is full")
	for _, path := range []string{
		"/v1/bridge/jobs", messages + unindexed, "/v1/inbox/messages", "/v1/bridge/export/jobs", "/metrics",
	} {
		n.must("GET", path, "")
	}
	assert.Contains(t, n.must("GET", "/.agent/inbox/"+unindexed, "").Body, response)

	n.limitFiles(unix.RLIM_INFINITY)
	l.awaitMore(3)
	n.must("GET", "/readyz", "")
	stop()
	n.Stop()
	n.Clock = new(clock.Clock) // a mail that could not be recorded waits for its task, so the clock is moved on
	n.Restart()
	n.Clock.Advance(time.Minute)
	l.requireDone(n)
	assert.Contains(t, n.get("/v1/inbox/messages?q=latest").Body, unindexed)
	assert.NotContains(t, n.get("/v1/bridge/export/jobs").Body+n.get("/v1/inbox/export/messages").Body, "Refused")
}

// onSmallDisk runs the calling test again in a mount namespace of its own, where it gets a folder on a file system of
// 24 MiB. It returns an empty path in the outer run, once the inner one has passed.
func onSmallDisk(t *testing.T) (folder string) {
	const variable = "SWITCHBOARD_TEST_SMALL_DISK"
	if folder = os.Getenv(variable); folder != "" {
		if err := unix.Mount("tmpfs", folder, "tmpfs", 0, "size=24m"); err != nil {
			t.Skipf("a small file system cannot be mounted here: %v", err)
		}
		return folder
	}
	inner := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	inner.Env = append(os.Environ(), variable+"="+t.TempDir(), "SWITCHBOARD_TEST_DATABASE=sqlite")
	inner.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := inner.CombinedOutput()
	if inner.ProcessState == nil || strings.Contains(string(output), "--- SKIP") {
		t.Skipf("this machine gives no user namespace: %v %s", err, output)
	}
	require.NoError(t, err, "%s", output)
	return ""
}

func TestOnAFullDiskTheServerStartsSaysSoAndDeletingMakesRoom(t *testing.T) {
	t.Parallel()
	disk := onSmallDisk(t)
	if disk == "" {
		return
	}
	n := newNode(t, nil, onSQLite)
	n.DataDir = filepath.Join(disk, "data")
	n.Restart()
	large := fmt.Sprintf(`{"from":{"agent":"test"},"subject":"Large","metadata":{"filler":%q}}`,
		strings.Repeat("x", 200_000))
	var sent []string
	for range 20 {
		sent = append(sent, n.send(large))
	}
	fillDisk := func() { // as another program would
		filler, err := os.CreateTemp(disk, "filler")
		require.NoError(t, err)
		defer filler.Close()
		for err == nil {
			_, err = filler.Write(make([]byte, 4096))
		}
	}
	n.Stop()
	fillDisk()

	n.Restart()
	harness.Eventually(t, "the log says so", func() bool { return strings.Contains(n.Log(), "the disk is full") })
	assert.Contains(t, n.get("/readyz").Refused(t, 503, "not_ready").Message, "disk is full")
	fillDisk()
	n.do("POST", "/.agent/inbox", large).Refused(t, 503, "database_unavailable")

	for _, id := range sent[:10] {
		n.must("DELETE", messages+id, "")
	}
	n.must("GET", "/readyz", "")
	n.must("GET", messages+n.send(large), "")

	// The reserve is still there when the inbox has used up the room.
	harness.Eventually(t, "the disk is full again", func() bool {
		return n.do("POST", "/.agent/inbox", large).Status == 503 && n.get("/readyz").Status == 503
	})
	for _, id := range sent[10:] {
		n.must("DELETE", messages+id, "")
	}
	n.must("GET", "/readyz", "")
}
