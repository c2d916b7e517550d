package gateway

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/gin-gonic/gin"
)

// Original returns a handler's HTTP request, with its body to read again. It is for the routes whose
// bodies belong to another protocol, and are handed to that protocol's own library.
func Original(ctx context.Context, body []byte) *http.Request {
	request := ctx.(*gin.Context).Request
	request = request.WithContext(request.Context())
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return request
}
