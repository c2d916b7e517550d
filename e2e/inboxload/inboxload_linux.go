// Package inboxload has many senders post the largest files at once, for a test and a benchmark. It needs Linux.
package inboxload

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
	"github.com/switchboard/switchboard/gen/api"
)

const (
	// Senders is how many post at once.
	Senders = 32
	// FileSize is the most that one message may carry.
	FileSize = 15 << 20
)

// Route is a way to send a file: the text of a request before and after its content, with %d for a unique number.
type Route struct{ Name, Path, Before, After string }

// Routes are the inbox's own and A2A.
var Routes = []Route{
	{"REST", "/.agent/inbox", `{"from":{"agent":"a"},"subject":"Large %d","attachments":[{"name":"a.bin","data":"`, `"}]}`},
	{
		"A2A", "/.agent/a2a",
		`{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":{"configuration":{"returnImmediately":true},` +
			`"message":{"messageId":"m%d","role":"ROLE_USER","parts":[{"filename":"a.bin","raw":"`, `"}]}}}`,
	},
}

// Result is what one burst came to.
type Result struct {
	// Took is the time until every file was stored and mailed.
	Took time.Duration
	// Small has the time of each small message that was stored and mailed meanwhile.
	Small []time.Duration
	// IdleMiB and PeakMiB are the most memory that the server's process had held before and after.
	IdleMiB, PeakMiB int
}

// Run fails unless every message is taken.
func Run(tb testing.TB, route Route) (result Result) {
	smtp := mailtest.StartSMTP(tb)
	smtp.Discard.Store(true)
	server := harness.New(tb, harness.Config{"inbox": harness.Config{
		"requests_per_minute": 1 << 30,
		"smtp":                harness.Config{"url": "smtp://" + smtp.Address, "from": "inbox@example.com"},
	}})
	server.Env = append(server.Env, "GOGC=100", "GOMEMLIMIT=off") // Go's defaults, in place of the harness's
	server.Restart()
	content := make([]byte, FileSize)
	rand.Read(content)
	encoded := base64.StdEncoding.AppendEncode(nil, content) // no sender shares stored content with another
	var tokens []string
	for i := range Senders + 1 {
		tokens = append(tokens, server.Token(fmt.Sprint("sender-", i), api.ScopeInboxSend))
	}
	result.IdleMiB = server.PeakMiB()

	began := time.Now()
	var posting sync.WaitGroup
	defer posting.Wait()
	for i := range Senders {
		posting.Go(func() { post(tb, server, tokens[i], route, i, encoded) })
	}
	for smtp.Discarded.Load() < int64(Senders+len(result.Small)) {
		require.False(tb, tb.Failed() || time.Since(began) > 10*time.Minute, "not every large message was mailed")
		start := time.Now()
		reply := server.Do(tokens[Senders], http.MethodPost, "/.agent/inbox", `{"from":{"agent":"a"},"subject":"Small"}`)
		require.Equal(tb, http.StatusOK, reply.Status, reply.Body)
		result.Small = append(result.Small, time.Since(start))
		time.Sleep(50 * time.Millisecond)
	}
	result.Took, result.PeakMiB = time.Since(began), server.PeakMiB()
	return result
}

func post(tb testing.TB, server *harness.Server, token string, route Route, number int, encoded []byte) {
	before := fmt.Sprintf(route.Before, number)
	request := server.Request(context.WithoutCancel(tb.Context()), token, http.MethodPost, route.Path, "")
	request.Body = io.NopCloser(io.MultiReader(strings.NewReader(before), bytes.NewReader(encoded),
		strings.NewReader(route.After)))
	request.ContentLength = int64(len(before) + len(encoded) + len(route.After))
	response, err := server.HTTP().Do(request)
	if err != nil {
		tb.Error(err)
		return
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	assert.Contains(tb, string(answer), `"id":"msg_`) // a 502 has one too: the message is stored, and waits to be mailed
}
