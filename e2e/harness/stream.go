package harness

import (
	"bufio"
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Stream is an open stream of server-sent events.
type Stream struct {
	Header http.Header
	// Close hangs up.
	Close context.CancelFunc

	tb    testing.TB
	lines *bufio.Scanner
}

// Frame is one event or, when Comment is set, one comment.
type Frame struct {
	ID, Name, Data string
	Comment        bool
}

// Open sends a request as Do does, and requires a stream in answer.
func (s *Server) Open(token, method, path, body string, headers ...string) *Stream {
	s.tb.Helper()
	ctx, cancel := context.WithTimeout(s.tb.Context(), Patience)
	response, err := s.HTTP().Do(s.Request(ctx, token, method, path, body, headers...)) //nolint:bodyclose // the context's end closes it
	s.tb.Cleanup(cancel)
	require.NoError(s.tb, err)
	stream := &Stream{Header: response.Header, Close: cancel, tb: s.tb, lines: bufio.NewScanner(response.Body)}
	stream.lines.Buffer(nil, 64<<20)
	if response.Header.Get("Content-Type") != "text/event-stream" {
		stream.lines.Scan()
		require.FailNow(s.tb, "no stream", "%s %s", response.Status, stream.lines.Text())
	}
	return stream
}

// Next returns the next frame, or false at the end of the stream.
func (s *Stream) Next() (frame Frame, ok bool) {
	s.tb.Helper()
	for s.lines.Scan() {
		switch field, value, _ := strings.Cut(s.lines.Text(), ": "); {
		case s.lines.Text() == "":
			require.False(s.tb, frame.Comment && frame.Data != "", "a comment inside an event")
			return frame, true
		case field == "":
			frame.Comment = true
		case field == "id":
			frame.ID = value
		case field == "event":
			frame.Name = value
		default:
			require.Equal(s.tb, "data", field)
			frame.Data += value
		}
	}
	require.NoError(s.tb, s.lines.Err())
	require.Zero(s.tb, frame, "the stream ended inside an event")
	return frame, false
}

// Event returns the next frame that is not a comment, and requires that there is one.
func (s *Stream) Event() Frame {
	s.tb.Helper()
	for {
		frame, ok := s.Next()
		require.True(s.tb, ok, "the stream has ended")
		if !frame.Comment {
			return frame
		}
	}
}

// Rest returns every event that is left, without the comments.
func (s *Stream) Rest() (events []Frame) {
	s.tb.Helper()
	for frame, ok := s.Next(); ok; frame, ok = s.Next() {
		if !frame.Comment {
			events = append(events, frame)
		}
	}
	return events
}
