package gateway

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/impl/api/contract"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// bodyTimeout is how long a client may take to send its body.
const bodyTimeout = 2 * time.Minute

// SmallBody is the most that a body may have beside its files. One up to this size is read straight into memory.
const SmallBody = 1 << 20

// heldBody is a request's body in memory. It lets go of what has been read.
type heldBody struct {
	data []byte
	// leave gives back the place of a large body. It is nil for a small one.
	leave func()
}

func (b *heldBody) Read(into []byte) (int, error) {
	if len(b.data) == 0 {
		return 0, io.EOF
	}
	count := copy(into, b.data)
	b.data = b.data[count:]
	return count, nil
}

func (b *heldBody) release() {
	b.data = nil
	if b.leave != nil {
		b.leave()
		b.leave = nil
	}
}

type bodyKey struct{}

// ReleaseBody lets the next large body into memory. A handler calls it when it has dropped the files of its own request,
// and is about to wait for something. Otherwise that happens when the handler returns.
func ReleaseBody(ctx context.Context) {
	if held, ok := ctx.Value(bodyKey{}).(*heldBody); ok {
		held.release()
	}
}

func (g *Gateway) readBody(c *gin.Context, operation *contract.Operation) (*heldBody, error) {
	limit := operation.MaxBodyBytes
	if c.Request.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	body := &timedBody{
		from: http.MaxBytesReader(c.Writer, c.Request.Body, limit), connection: http.NewResponseController(c.Writer),
		timeout: g.bodyTimeout,
	}
	inMemory := limit
	if operation.CarriesFiles {
		inMemory = SmallBody
	}
	if c.Request.ContentLength > inMemory {
		return g.spools[operation.Listener].take(c.Request.Context(), nil, body)
	}
	body.startClock()
	start, err := io.ReadAll(io.LimitReader(body, inMemory+1))
	switch {
	case err != nil:
		return nil, err
	case int64(len(start)) > inMemory: // its length was not announced
		return g.spools[operation.Listener].take(c.Request.Context(), start, body)
	}
	body.stopClock()
	return &heldBody{data: start}, nil
}

func tooLarge(limit int64) error {
	return problem.New(http.StatusRequestEntityTooLarge, "request_too_large",
		"The body is too large: the limit on this route is %.4g MiB (%d bytes).", float64(limit)/(1<<20), limit)
}

// timedBody reads a body against a deadline, and words its failures for the caller.
type timedBody struct {
	from       io.Reader
	connection *http.ResponseController
	timeout    time.Duration
	// earnedPerByte is how much more time each byte that arrives is worth.
	earnedPerByte time.Duration
	deadline      time.Time
}

func (b *timedBody) startClock() { b.setDeadline(time.Now().Add(b.timeout)) }

// stopClock is needed because the deadline would end a long call as if its client had gone.
func (b *timedBody) stopClock() { b.setDeadline(time.Time{}) }

func (b *timedBody) setDeadline(deadline time.Time) {
	b.deadline = deadline
	_ = b.connection.SetReadDeadline(deadline) // a broken connection fails the read too
}

func (b *timedBody) Read(into []byte) (int, error) {
	count, err := b.from.Read(into)
	if err == nil && b.earnedPerByte > 0 {
		b.setDeadline(b.deadline.Add(time.Duration(count) * b.earnedPerByte))
	}
	if over, isOver := errors.AsType[*http.MaxBytesError](err); isOver {
		return count, tooLarge(over.Limit)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return count, problem.New(http.StatusBadRequest, "incomplete_body", "The body did not arrive whole within %s.",
			b.timeout)
	}
	return count, err
}

// CheckSmall refuses the parts of a body that are not files, if they come to more than SmallBody.
func CheckSmall(parts ...[]byte) error {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if size > SmallBody {
		return problem.New(http.StatusRequestEntityTooLarge, "request_too_large",
			"The body is too large: the limit is 1 MiB (%d bytes), not counting attachments.", SmallBody)
	}
	return nil
}
