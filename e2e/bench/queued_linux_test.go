package bench

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// BenchmarkQueuedCalls prints the memory of a server on which calls of 10 MB, sent at once, wait behind a busy model.
func BenchmarkQueuedCalls(b *testing.B) {
	text := strings.Repeat(" some words", 10_000_000/11)
	for _, route := range []struct{ path, before, after string }{
		{"/v1/chat/completions", `"messages":[{"role":"user","content":"`, `"}]`},
		{"/v1/responses", `"input":"`, `"`},
		{"/v1/messages", `"messages":[{"role":"user","content":"`, `"}]`},
	} {
		for _, calls := range []int{24, 72} {
			server, release := startBehindABusyModel(b)
			idle := server.PeakMiB()
			var callers errgroup.Group
			for i := range calls {
				callers.Go(func() error {
					start := fmt.Sprint(`{"model":"bridge/default",`, route.before, i)
					return post(server, route.path, start, text, route.after+"}")
				})
			}
			harness.Eventually(b, "every call is a job", func() bool {
				jobs := harness.Decode[api.JobList](b, server.Do(server.OwnerToken, "GET", "/v1/bridge/jobs?limit=100", ""), 200)
				return len(jobs.Jobs) == calls
			})
			fmt.Printf("%d calls of 10 MB queued on %s: at most %d MiB, from %d\n", calls, route.path, server.PeakMiB(), idle)
			release()
			require.NoError(b, callers.Wait())
			server.Stop()
		}
	}
}

// startBehindABusyModel runs a server with one slot, whose model answers nothing until it is released.
func startBehindABusyModel(b *testing.B) (_ *harness.Server, release func()) {
	instant, err := url.Parse(startInstantEndpoint(b))
	require.NoError(b, err)
	released := make(chan struct{})
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			<-released
		}
		httputil.NewSingleHostReverseProxy(instant).ServeHTTP(w, r)
	}))
	b.Cleanup(busy.Close)
	server := harness.New(b, harness.Config{"profiles": harness.Config{"default": harness.Config{
		"worker": "openai", "base_url": busy.URL + "/v1", "model": "instant", "concurrency": 1,
	}}})
	server.Env = append(server.Env, "GOGC=100", "GOMEMLIMIT=off") // Go's defaults, in place of the harness's
	server.Restart()
	return server, func() { close(released) }
}

// post sends a body from its parts, so that callers can share the large one.
func post(server *harness.Server, path string, parts ...string) error {
	var body []io.Reader
	for _, part := range parts {
		body = append(body, strings.NewReader(part))
	}
	request, err := http.NewRequest(http.MethodPost, server.URL+path, io.MultiReader(body...))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+server.OwnerToken)
	response, err := keptAlive.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", path, response.Status)
	}
	return nil
}
