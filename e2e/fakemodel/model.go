// Package fakemodel is a scriptable model on loopback for the real CLIs to call. It speaks the streams of Anthropic
// Messages, OpenAI Responses, Chat Completions and Gemini, and one script serves them all:
//
//	model := fakemodel.New(t, fakemodel.Sequence(
//		fakemodel.Use("weigh", `{"box":"a"}`),
//		fakemodel.Say("It weighs ", "12 kg."),
//	))
//	cli := model.CLI("claude") // a profile's command, args and env
package fakemodel

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// awaitTimeout is how long Await waits. It is generous because a CLI starts slowly on a busy machine.
const awaitTimeout = 2 * time.Minute

// Script decides the reply to a request. It may be called concurrently, and may block.
type Script func(*Request) Reply

// Always gives every request the same reply.
func Always(reply Reply) Script { return func(*Request) Reply { return reply } }

// Sequence gives the replies in order, and the last one to every further request.
func Sequence(replies ...Reply) Script {
	return func(r *Request) Reply { return replies[min(r.Number, len(replies)-1)] }
}

// Model is a running fake model. It stops when the test ends.
type Model struct {
	// URL has no path.
	URL string
	// NoSocket refuses WebSockets, as some proxies do. Set it before the first request.
	NoSocket bool
	// OnRenewal, if set, is called when a CLI has spent its refresh token, and before it gets the new one.
	OnRenewal func()

	tb     testing.TB
	script Script
	limits atomic.Pointer[Quota]

	mu       sync.Mutex
	requests []*Request
	arrived  chan struct{} // closed and replaced at each request
	// vendor is the address behind the proxy, and authority the path of its certificate. See FirstParty.
	vendor    net.Addr
	authority string
}

// New starts a model that answers by the script.
func New(tb testing.TB, script Script) *Model {
	tb.Helper()
	m := &Model{tb: tb, script: script, arrived: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	tb.Cleanup(func() {
		_ = server.Config.Close() // releases held replies, for which Close would wait
		server.Close()
	})
	m.URL = server.URL
	return m
}

// Requests returns the requests so far, oldest first.
func (m *Model) Requests() []*Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Last returns the newest request, and fails the test if there is none.
func (m *Model) Last() *Request {
	m.tb.Helper()
	requests := m.Requests()
	if len(requests) == 0 {
		m.tb.Fatal("the model was never called")
	}
	return requests[len(requests)-1]
}

// Await returns the request with that number, counted from zero, once it has arrived.
func (m *Model) Await(number int) *Request {
	m.tb.Helper()
	timeout := time.After(awaitTimeout)
	for {
		m.mu.Lock()
		requests, arrived := m.requests, m.arrived
		m.mu.Unlock()
		if number < len(requests) {
			return requests[number]
		}
		select {
		case <-arrived:
		case <-timeout:
			m.tb.Fatalf("request %d never reached the model", number)
		}
	}
}

func (m *Model) record(r *Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r.Number = len(m.requests)
	m.requests = append(m.requests, r)
	close(m.arrived)
	m.arrived = make(chan struct{})
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		m.tunnel(w)
		return
	}
	if m.serveAccount(w, r) || serveSearch(w, r) {
		return
	}
	request := &Request{Host: r.Host, Header: r.Header, aborted: make(chan struct{})}
	parse, answer := parseMessages, answerMessages
	switch {
	case r.Header.Get("Authorization") == "" && r.Header.Get("X-Api-Key")+r.Header.Get("X-Goog-Api-Key") == "":
		http.Error(w, `{"error": {"message": "Missing bearer authentication in header"}}`, http.StatusUnauthorized)
		return
	case r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/messages"):
	case r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/responses"):
		parse, answer = parseResponses, answerResponses
	case serveEndpoint(w, r):
		return
	case r.Method == http.MethodPost && r.URL.Path == EndpointPath+"/chat/completions":
		parse, answer = parseChat, answerChat
	case r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, ":streamGenerateContent"):
		request.Model = strings.TrimSuffix(path.Base(r.URL.Path), ":streamGenerateContent")
		parse, answer = parseGemini, answerGemini
	case r.URL.Path == ScriptedPath:
		parse, answer = parseScripted, answerScripted
	case r.Header.Get("Upgrade") == "websocket" && r.TLS != nil:
		w.WriteHeader(http.StatusUpgradeRequired) // Codex then uses HTTP at once
		return
	case r.Header.Get("Upgrade") == "websocket" && !m.NoSocket:
		m.serveSocket(w, r)
		return
	default:
		http.NotFound(w, r)
		return
	}
	body, err := readBody(r)
	if err != nil {
		return
	}
	request.Body = body
	m.answer(&stream{w: w, left: r.Context().Done(), request: request}, parse, answer)
}

func readBody(r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(r.Body)
	}
	unzipped, err := gzip.NewReader(r.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unzipped)
}

func (m *Model) answer(out *stream, parse func(*Request) error, write func(*stream, Reply)) {
	if err := parse(out.request); err != nil {
		m.tb.Errorf("the fake model cannot read a request: %v", err)
		panic(http.ErrAbortHandler)
	}
	if out.request.Dialect == Messages {
		if why := out.request.badMarks(); why != "" {
			m.tb.Errorf("the provider would refuse this request: %s", why)
		}
	}
	m.record(out.request)
	write(out, m.script(out.request).complete(out.request))
}

// encode leaves the characters of HTML as a CLI does.
func encode(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes())
}

// object is an outgoing JSON object. The streams have too many shapes, each used once, to name.
type object = map[string]any

// stream writes one reply.
type stream struct {
	w http.ResponseWriter
	// socket, if there is one, takes the place of w.
	socket  *socket
	left    <-chan struct{}
	request *Request
}

func (s *stream) json(status int, body object) {
	s.w.Header().Set("Content-Type", "application/json")
	s.w.WriteHeader(status)
	_ = json.NewEncoder(s.w).Encode(body)
}

func (s *stream) header(name string, value any) { s.w.Header().Set(name, fmt.Sprint(value)) }

func (s *stream) refuse(e *Error, detail object) {
	if e.RetryAfter > 0 {
		s.header("Retry-After", int(e.RetryAfter.Seconds()))
	}
	if s.socket == nil {
		s.json(e.Status, object{"type": "error", "error": detail})
		return
	}
	headers := object{}
	for name := range s.w.Header() {
		headers[name] = s.w.Header().Get(name)
	}
	s.event("error", object{"status": e.Status, "error": detail, "headers": headers})
}

func (s *stream) event(name string, data object) {
	data["type"] = name
	if s.socket != nil {
		s.socket.send(data)
		return
	}
	s.header("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(s.w, "event: %s\ndata: %s\n\n", name, encode(data))
	_ = http.NewResponseController(s.w).Flush()
}

// text sends the reply's text through delta, and holds or cuts the stream after the first piece.
func (s *stream) text(reply Reply, delta func(string)) {
	first := min(1, len(reply.Text))
	for _, piece := range reply.Text[:first] {
		delta(piece)
	}
	if reply.Hold != nil {
		select {
		case <-reply.Hold:
		case <-s.left:
			close(s.request.aborted)
			panic(http.ErrAbortHandler)
		}
	}
	if reply.Cut {
		panic(http.ErrAbortHandler)
	}
	for _, piece := range reply.Text[first:] {
		delta(piece)
	}
}
