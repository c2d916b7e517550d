package gateway

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// sites holds the names by which we may be reached, and the web pages that may call us.
// Checking Host stops a page whose own name has been pointed at this machine.
type sites struct {
	hosts   map[string]bool
	origins map[string]bool
}

func newSites(cfg config.Config) sites {
	// A container reaches its host as host.docker.internal, which no page's owner can register.
	s := sites{
		hosts:   map[string]bool{"localhost": true, "host.docker.internal": true, hostName(cfg.Listen): true},
		origins: map[string]bool{},
	}
	for _, host := range cfg.AllowedHosts {
		s.hosts[hostName(host)] = true
	}
	if public, err := url.Parse(cfg.Inbox.PublicURL); err == nil {
		s.hosts[hostName(public.Host)] = true
	}
	delete(s.hosts, "")
	for _, origin := range cfg.AllowedOrigins {
		s.origins[strings.ToLower(strings.TrimRight(origin, "/"))] = true
	}
	return s
}

func hostName(hostAndPort string) string {
	if host, _, err := net.SplitHostPort(hostAndPort); err == nil {
		hostAndPort = host
	}
	return strings.ToLower(strings.Trim(hostAndPort, "[]."))
}

// allowsHost takes any IP address, which is how probes and scrapers call. Unlike a name, it cannot be pointed elsewhere.
func (s sites) allowsHost(host string) bool {
	if s.hosts[host] {
		return true
	}
	_, err := netip.ParseAddr(host)
	return err == nil
}

// checkSite refuses a foreign Host or Origin, and answers the preflight of an allowed one.
func (g *Gateway) checkSite(c *gin.Context) error {
	// A load balancer's check in HTTP/1.0 has no Host. A browser always sends one.
	if host := hostName(c.Request.Host); c.Request.Host != "" && !g.sites.allowsHost(host) {
		return problem.New(http.StatusForbidden, "host_forbidden",
			"This server does not answer to the name %.255q. Its owner can add the name to allowed_hosts.", host)
	}
	if operation := g.operation(c); operation != nil && operation.AnyOrigin {
		c.Header("Access-Control-Allow-Origin", "*")
		c.Header("Access-Control-Expose-Headers", "*")
		return nil
	}
	origin := c.GetHeader("Origin")
	if _, host, _ := strings.Cut(origin, "://"); origin == "" || strings.EqualFold(host, c.Request.Host) {
		return nil
	}
	method := c.GetHeader("Access-Control-Request-Method")
	preflight := c.Request.Method == http.MethodOptions && method != ""
	wanted := g.contract[method+" "+c.Request.URL.Path]
	openToAll := preflight && wanted != nil && wanted.AnyOrigin
	if !openToAll && !g.sites.origins[strings.ToLower(origin)] {
		return problem.New(http.StatusForbidden, "origin_forbidden",
			"Pages from %.255q may not call this server. Its owner can add the origin to allowed_origins.", origin)
	}
	c.Header("Access-Control-Allow-Origin", origin)
	c.Header("Access-Control-Expose-Headers", "*")
	c.Header("Vary", "Origin")
	if preflight {
		c.Header("Access-Control-Allow-Methods", method)
		c.Header("Access-Control-Allow-Headers", c.GetHeader("Access-Control-Request-Headers"))
		c.Header("Access-Control-Max-Age", "600")
		c.AbortWithStatus(http.StatusNoContent)
	}
	return nil
}
