package gateway

import (
	"context"
	"io"

	"github.com/gin-gonic/gin"
)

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
	held, err := g.readBody(c, operation)
	if err != nil {
		return err
	}
	defer held.release()
	body, err := operation.ValidateBody(held.data)
	if err != nil {
		return err
	}
	held.data = body.Data
	ctx := context.WithValue(c.Request.Context(), bodyKey{}, held)
	if len(body.Unknown) > 0 {
		ctx = context.WithValue(ctx, unknownKey{}, body.Unknown)
	}
	c.Request = c.Request.WithContext(ctx)
	c.Request.Body = io.NopCloser(held)
	c.Next()
	return nil
}

type unknownKey struct{}

// UnknownFields names the top-level fields of the request's body that the contract does not describe.
func UnknownFields(ctx context.Context) []string {
	names, _ := ctx.Value(unknownKey{}).([]string)
	return names
}
