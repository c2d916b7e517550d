package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
)

// firstWord begins every answer that is timed.
const firstWord = "Ahoy"

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content,omitempty"`
	CallID  string `json:"tool_call_id,omitempty"`
	Calls   []any  `json:"tool_calls,omitempty"`
}

func opening(system string) []chatMessage {
	return []chatMessage{{Role: "system", Content: system}, {Role: "user", Content: "Say hello."}}
}

// endpoint is a server of chat completions: ours, or the peer.
type endpoint struct {
	url, token, model string
}

var keptAlive = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: senders}}

func (e endpoint) body(messages []chatMessage, tools ...any) string {
	return harness.JSON(harness.Config{"model": e.model, "stream": true, "messages": messages, "tools": tools})
}

// send streams an answer to its end, and gives the time to its first word and to that end.
func (e endpoint) send(body string) (first, whole time.Duration, err error) {
	request, err := http.NewRequest(http.MethodPost, e.url+"/v1/chat/completions", strings.NewReader(body))
	if err != nil {
		return 0, 0, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + e.token}, "Content-Type": {"application/json"}}
	start := time.Now()
	response, err := keptAlive.Do(request)
	if err != nil {
		return 0, 0, err
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for first == 0 && lines.Scan() {
		if bytes.Contains(lines.Bytes(), []byte(firstWord)) {
			first = time.Since(start)
		}
	}
	if first == 0 {
		return 0, 0, fmt.Errorf("no answer: %s", response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return first, time.Since(start), err
}

func (e endpoint) firstToken(b *testing.B, messages []chatMessage, tools ...any) time.Duration {
	first, _, err := e.send(e.body(messages, tools...))
	require.NoError(b, err)
	return first
}

// instantModel answers at once: with a call when it is offered the function look, and else with text.
func instantModel(b *testing.B) *fakemodel.Model {
	return fakemodel.New(b, func(request *fakemodel.Request) fakemodel.Reply {
		reply := fakemodel.Say(firstWord, " there.")
		if _, offered := request.Tool("look"); offered {
			reply.Calls = []fakemodel.Call{{ID: fmt.Sprint("call", len(request.Turns)), Name: "look", Arguments: "{}"}}
		}
		return reply
	})
}

// startOurs runs the server with the profile's default settings, unless keys say otherwise.
func startOurs(b *testing.B, cli fakemodel.CLI, keys ...harness.Config) (*harness.Server, endpoint) {
	profile := harness.Profile(cli)
	delete(profile, "spares")
	if cli.Worker == "claude" {
		profile["model"] = "sonnet"
	}
	for _, more := range keys {
		maps.Copy(profile, more)
	}
	server := harness.Start(b, harness.Config{
		"profiles": harness.Config{"default": profile}, "requests_per_minute": 10_000_000,
	})
	return server, endpoint{server.URL, server.OwnerToken, "bridge/default"}
}

// startPeer runs claude-max-api-proxy on the same pinned Claude Code.
func startPeer(b *testing.B, cli fakemodel.CLI) endpoint {
	require.NoError(b, os.Symlink(cli.Command, filepath.Join(cli.Env["PATH"], "claude")))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(b, err)
	require.NoError(b, free.Close())
	tools := filepath.Join(shared.Root(), "tools")
	peer := exec.CommandContext(b.Context(), tools+"/conda/bin/node",
		tools+"/clients/node_modules/claude-max-api-proxy/dist/server/standalone.js",
		strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
	peer.Env, peer.Dir = cli.Environ(), b.TempDir()
	require.NoError(b, peer.Start())
	b.Cleanup(func() { _ = peer.Wait() })

	e := endpoint{url: "http://" + free.Addr().String(), model: "sonnet"}
	harness.Eventually(b, "the peer answers", func() bool {
		_, _, err := e.send(e.body(opening("Be brief.")))
		return err == nil
	})
	return e
}
