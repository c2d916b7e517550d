package bench

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

// startInstantEndpoint is an OpenAI-compatible server that keeps nothing, and so costs far less than the fake model.
// It listens on BENCH_ENDPOINT if that is set, so that another proxy can be pointed at it beforehand.
func startInstantEndpoint(b *testing.B) string {
	const chunk = `data: {"id":"1","object":"chat.completion.chunk","model":"instant","choices":[{"index":0,%s}]%s}` + "\n\n"
	stream := fmt.Sprintf(chunk, `"delta":{"role":"assistant","content":"`+firstWord+`"}`, "") +
		fmt.Sprintf(chunk, `"delta":{"content":" there."}`, "") +
		fmt.Sprintf(chunk, `"delta":{},"finish_reason":"stop"`, `,"usage":{"prompt_tokens":9,"completion_tokens":2}`) +
		"data: [DONE]\n\n"
	listener, err := net.Listen("tcp", cmp.Or(os.Getenv("BENCH_ENDPOINT"), "127.0.0.1:0"))
	require.NoError(b, err)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, stream)
	})}
	go func() { _ = server.Serve(listener) }()
	b.Cleanup(func() { _ = server.Close() })
	return "http://" + listener.Addr().String()
}

type namedEndpoint struct {
	name string
	endpoint
}

// proxiesOf returns a bare reverse proxy, the proxy at BENCH_PROXY if there is one, and ours.
func proxiesOf(b *testing.B, base string) []namedEndpoint {
	target, err := url.Parse(base)
	require.NoError(b, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: senders}
	bare := httptest.NewServer(proxy)
	b.Cleanup(bare.Close)
	all := []namedEndpoint{{"a bare reverse proxy", endpoint{url: bare.URL, model: "instant"}}}
	if other := os.Getenv("BENCH_PROXY"); other != "" {
		all = append(all, namedEndpoint{"the other proxy", endpoint{other, os.Getenv("BENCH_PROXY_KEY"), "instant"}})
	}
	keys := harness.Config{"base_url": base + "/v1", "model": "instant", "concurrency": senders}
	_, ours := startOurs(b, fakemodel.CLI{Worker: "openai", Keys: keys})
	return append(all, namedEndpoint{"ours", ours})
}

func BenchmarkThroughAnEndpoint(b *testing.B) {
	proxies := proxiesOf(b, startInstantEndpoint(b))
	question := func() []chatMessage { return []chatMessage{{Role: "user", Content: rand.Text()}} }
	var contenders []contender
	var loads [][]func() error
	for _, p := range proxies {
		contenders = append(contenders, contender{p.name, func() time.Duration { return p.firstToken(b, question()) }})
		loads = append(loads, slices.Repeat([]func() error{func() error {
			_, _, err := p.send(p.body(question()))
			return err
		}}, senders))
	}
	race("first token, an endpoint", contenders...)
	for i, rate := range inTurns(b, loads...) {
		fmt.Printf("%s: %.0f calls a second, %d at a time\n", proxies[i].name, rate, senders)
	}
}
