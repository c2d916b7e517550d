package gateway

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/impl/api/contract"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// writeTimeout drops a client that has stopped reading.
const writeTimeout = time.Minute

// Request is what a handler may know of its request beyond the contract's parameters.
type Request struct {
	ID string
	// Address is the caller's IP address.
	Address string
	// Peer is the other end of the connection, as "host:port". Behind a proxy it is the proxy's.
	Peer string
	// BaseURL is the scheme and host by which the caller reached us.
	BaseURL string

	anthropicErrors bool
}

type requestKey struct{}

// RequestOf returns the request that ctx belongs to.
func RequestOf(ctx context.Context) Request {
	request, _ := ctx.Value(requestKey{}).(Request)
	return request
}

// observe gives the request its id, turns a panic into a 500, and logs the outcome.
func (g *Gateway) observe(c *gin.Context) {
	started := time.Now()
	request := Request{ID: "req_" + rand.Text(), Peer: c.Request.RemoteAddr, Address: c.ClientIP(), BaseURL: "http://" + c.Request.Host}
	if c.Request.TLS != nil {
		request.BaseURL = "https://" + c.Request.Host
	}
	operation := g.operation(c)
	request.anthropicErrors = c.Request.URL.Path == countTokensPath
	if operation != nil {
		request.anthropicErrors = operation.Errors == contract.ErrorsAnthropic
	}
	c.Request = c.Request.WithContext(context.WithValue(c.Request.Context(), requestKey{}, request))
	c.Header("X-Request-Id", request.ID)
	c.Header("X-Content-Type-Options", "nosniff")
	c.Writer = deadlineWriter{c.Writer, http.NewResponseController(c.Writer)}

	defer func() {
		if cause := recover(); cause != nil {
			fail(c, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
		g.logRequest(c, request, time.Since(started))
		g.count(c, time.Since(started))
	}()
	c.Next()
}

// count adds a request to the metrics. It leaves out the method of a request that matched no route, since its caller
// may have made it up.
func (g *Gateway) count(c *gin.Context, took time.Duration) {
	route := c.FullPath()
	if route != "" {
		route = c.Request.Method + " " + route
	}
	g.Count(route, c.Writer.Status(), took)
}

// logRequest names the route's pattern and the error's code: a path, a query or a message could hold a secret.
func (g *Gateway) logRequest(c *gin.Context, request Request, took time.Duration) {
	level := slog.LevelInfo
	if operation := g.operation(c); operation != nil && operation.Rate == contract.RateNone {
		level = slog.LevelDebug
	}
	attributes := []slog.Attr{
		slog.String("request_id", request.ID),
		slog.String("method", c.Request.Method),
		slog.String("route", c.FullPath()),
		slog.Int("status", c.Writer.Status()),
		slog.Duration("took", took),
	}
	if principal := access.Caller(c).ID; principal != "" {
		attributes = append(attributes, slog.String("principal", principal))
	}
	if job := c.Writer.Header().Get(jobHeader); job != "" {
		attributes = append(attributes, slog.String("job", job))
	}
	if last := c.Errors.Last(); last != nil {
		failure := problem.From(last.Err)
		attributes = append(attributes, slog.String("code", failure.Code))
		if failure.Cause != nil {
			level = slog.LevelError
			attributes = append(attributes, slog.Any("cause", failure.Cause))
		}
	}
	g.log.LogAttrs(c, level, "request", attributes...)
}

// deadlineWriter gives each write its own deadline, since a stream may rightly last for hours.
type deadlineWriter struct {
	gin.ResponseWriter
	connection *http.ResponseController
}

func (w deadlineWriter) Write(data []byte) (int, error) {
	_ = w.connection.SetWriteDeadline(time.Now().Add(writeTimeout)) // a broken connection fails the write too
	return w.ResponseWriter.Write(data)
}

func (w deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
