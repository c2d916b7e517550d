// Package gateway is the way into every handler: the middleware that the contract drives, and the rendering of errors.
package gateway

import (
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/gin-gonic/gin/binding"

	"github.com/switchboard/switchboard/impl/api/contract"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

func init() {
	gin.SetMode(gin.ReleaseMode)
	binding.Validator = nil // the contract has checked the body already
}

// Gateway admits requests as the contract and the configuration say.
type Gateway struct {
	contract contract.Contract
	tokens   *access.Tokens
	log      *slog.Logger
	sites    sites

	anonymous *access.Limiter
	limits    map[string]*access.Limiter

	// Count takes each answered request, by its method and pattern.
	Count func(route string, status int, took time.Duration)
	// SenderHint says how a sender gets a token.
	SenderHint  func(baseURL string) string
	proxies     []string
	public      bool
	bodyTimeout time.Duration
	// spools has one for each listener's operations, so that strangers' uploads never hold up the owner's.
	spools map[string]*spool
}

// New returns the gateway to the operations of a contract.
func New(operations contract.Contract, tokens *access.Tokens, cfg config.Config, log *slog.Logger) *Gateway {
	// A host beats every two seconds or so, whatever the other limits are set to.
	const leastLeaseRate = 1200
	var proxies []string
	for _, proxy := range cfg.TrustedProxies {
		proxies = append(proxies, proxy.String())
	}
	return &Gateway{
		proxies:     proxies,
		bodyTimeout: bodyTimeout,
		spools: map[string]*spool{
			contract.ListenerMain: newSpool(cfg.DataDir), contract.ListenerPublic: newSpool(cfg.DataDir),
		},
		contract:  operations,
		tokens:    tokens,
		log:       log,
		sites:     newSites(cfg),
		anonymous: access.NewLimiter(cfg.AnonymousRequestsPerMinute),
		limits: map[string]*access.Limiter{
			contract.RateOrdinary: access.NewLimiter(cfg.RequestsPerMinute),
			contract.RateControl:  access.NewLimiter(cfg.RequestsPerMinute),
			contract.RateLease:    access.NewLimiter(max(cfg.RequestsPerMinute, leastLeaseRate)),
			contract.RateSender:   access.NewLimiter(cfg.Inbox.RequestsPerMinute),
		},
	}
}

// Routes is a handler package: it adds its tag's generated routes to a router.
type Routes interface{ Register(gin.IRouter) }

// Handler serves the routes behind the middleware. It fails unless they are exactly the contract's operations.
func (g *Gateway) Handler(all ...Routes) (http.Handler, error) {
	router := gin.New()
	router.ContextWithFallback = true
	router.HandleMethodNotAllowed = !g.public
	router.RedirectTrailingSlash = false // a redirect would skip the middleware
	router.RemoteIPHeaders = []string{"X-Forwarded-For"}
	if err := router.SetTrustedProxies(g.proxies); err != nil {
		return nil, err
	}

	// Cheap refusals come first: no byte of a body is read for a caller who is unknown, forbidden or too fast.
	router.Use(g.observe, step(g.checkSite), g.admit, step(g.checkPublic), step(g.validate))

	router.NoRoute(step(func(c *gin.Context) error {
		if c.Request.URL.Path == countTokensPath {
			return errNoTokenCount
		}
		return problem.New(http.StatusNotFound, "unknown_route",
			"%s %.200s is not supported. /openapi.json lists the routes that are; "+
				"an OpenAI client's base URL ends in /v1, and an Anthropic client's does not.",
			c.Request.Method, c.Request.URL.EscapedPath())
	}))
	router.NoMethod(step(func(c *gin.Context) error {
		return problem.New(http.StatusMethodNotAllowed, "method_not_allowed",
			"%s %.200s is not supported. This path takes only %s.",
			c.Request.Method, c.Request.URL.EscapedPath(), c.Writer.Header().Get("Allow"))
	}))
	for _, routes := range all {
		routes.Register(router)
	}
	return router, g.checkRoutes(router.Routes())
}

func (g *Gateway) checkRoutes(routes gin.RoutesInfo) error {
	served := map[string]bool{}
	for _, route := range routes {
		key := route.Method + " " + route.Path
		if g.contract[key] == nil && !g.public {
			return fmt.Errorf("%s is served but is not in the contract", key)
		}
		served[key] = true
	}
	for key := range g.contract {
		if !served[key] {
			return fmt.Errorf("%s is in the contract but is not served", key)
		}
	}
	return nil
}

// operation is nil when the request matches no route.
func (g *Gateway) operation(c *gin.Context) *contract.Operation {
	return g.contract[c.Request.Method+" "+c.FullPath()]
}

// step makes middleware of a check.
func step(check func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := check(c); err != nil {
			fail(c, err)
		}
	}
}

// Operation returns one of the contract's operations by its method and Gin path.
func (g *Gateway) Operation(key string) *contract.Operation { return g.contract[key] }
