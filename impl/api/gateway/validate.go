package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/impl/platform/problem"
)

// bodyTimeout is how long a client may take to send its body.
const bodyTimeout = 2 * time.Minute

// validate holds the parameters and the body to the contract.
func (g *Gateway) validate(c *gin.Context) error {
	operation := g.operation(c)
	if operation == nil {
		return nil
	}
	if err := operation.CheckQuery(c.Request.URL.RawQuery); err != nil {
		return err
	}
	path := make(map[string]string, len(c.Params))
	for _, parameter := range c.Params {
		path[parameter.Key] = parameter.Value
	}
	if err := operation.ValidateParameters(c.Request, path); err != nil {
		return err
	}
	if !operation.TakesBody() {
		return nil
	}
	data, err := g.readBody(c, operation.MaxBodyBytes)
	if err != nil {
		return err
	}
	body, err := operation.ValidateBody(data)
	if err != nil {
		return err
	}
	c.Request.Body = io.NopCloser(bytes.NewReader(body.Data))
	if len(body.Unknown) > 0 {
		c.Request = c.Request.WithContext(context.WithValue(c.Request.Context(), unknownKey{}, body.Unknown))
	}
	return nil
}

type unknownKey struct{}

// UnknownFields names the top-level fields of the request's body that the contract does not describe.
func UnknownFields(ctx context.Context) []string {
	names, _ := ctx.Value(unknownKey{}).([]string)
	return names
}

func (g *Gateway) readBody(c *gin.Context, limit int64) ([]byte, error) {
	tooLarge := func() error {
		return problem.New(http.StatusRequestEntityTooLarge, "request_too_large",
			"The body is too large: the limit on this route is %.4g MiB (%d bytes).", float64(limit)/(1<<20), limit)
	}
	if c.Request.ContentLength > limit {
		return nil, tooLarge()
	}
	connection := http.NewResponseController(c.Writer)
	_ = connection.SetReadDeadline(time.Now().Add(g.bodyTimeout)) // a broken connection fails the read too
	body, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge()
	}
	if err != nil {
		return nil, problem.New(http.StatusBadRequest, "incomplete_body", "The body did not arrive whole within %s.",
			g.bodyTimeout)
	}
	// Left in place, the deadline would end a long call as if its client had gone.
	_ = connection.SetReadDeadline(time.Time{})
	return body, nil
}
