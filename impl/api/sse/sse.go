// Package sse makes the body of a stream of server-sent events. The generated server reads it on the request's
// own goroutine and flushes after each read, so there is no pipe and nothing to outlive the request.
package sse

import (
	"bytes"
	"encoding/json"
	"io"
	"strconv"
)

// The values of the headers that keep a stream from being held up on its way.
var (
	CacheControl   = new("no-store")
	AccelBuffering = new("no")
)

// Stream is an io.ReadCloser of events.
type Stream struct {
	// Fill is called when everything so far has been read. It waits for more, adds it, and says whether the stream goes on.
	Fill func(*Stream) (more bool)
	// Done is called once, however the stream ends.
	Done func()

	unread bytes.Buffer
	ended  bool
	err    error
}

// Comment adds a line that clients pass over, and that keeps a quiet connection open.
func (s *Stream) Comment() { s.unread.WriteString(": keep-alive\n\n") }

// ID sets the id of the next event.
func (s *Stream) ID(id int64) { s.unread.WriteString("id: " + strconv.FormatInt(id, 10) + "\n") }

// JSON adds an event whose data is value. JSON holds no raw line break, so no text can end the event early.
func (s *Stream) JSON(value any) {
	data, err := json.Marshal(value)
	if err != nil {
		s.err = err
		return
	}
	s.Literal(string(data))
}

// Named adds an event with a name, as JSON does.
func (s *Stream) Named(name string, value any) {
	s.unread.WriteString("event: " + name + "\n")
	s.JSON(value)
}

// Empty reports whether everything that was added has been read.
func (s *Stream) Empty() bool { return s.unread.Len() == 0 }

// Literal adds an event whose data is one line.
func (s *Stream) Literal(line string) {
	s.unread.WriteString("data: ")
	s.unread.WriteString(line)
	s.unread.WriteString("\n\n")
}

func (s *Stream) Read(into []byte) (int, error) {
	for s.unread.Len() == 0 && !s.ended && s.err == nil {
		s.ended = !s.Fill(s)
	}
	if s.err != nil {
		return 0, s.err
	}
	if s.unread.Len() == 0 {
		return 0, io.EOF
	}
	return s.unread.Read(into)
}

// Close calls Done.
func (s *Stream) Close() error {
	s.Done()
	return nil
}
