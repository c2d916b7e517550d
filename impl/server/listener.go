package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"github.com/switchboard/switchboard/impl/platform/problem"
)

// httpServer serves one listener.
type httpServer struct {
	http        *http.Server
	endRequests context.CancelCauseFunc
	failed      chan error
}

var errStopping = problem.New(http.StatusServiceUnavailable, "server_stopping",
	"Switchboard is stopping. Try again once it is back.")

// maxPublicConnections leaves file descriptors for the database and the main listener, whatever strangers do.
const maxPublicConnections = 10_000

func (s *server) listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", s.cfg.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --listen", err)
	}
	return s.secure(listener, s.cfg.TLS)
}

// listenInPublic returns nil unless public_listen is set.
func (s *server) listenInPublic() (net.Listener, error) {
	if s.cfg.PublicListen == "" {
		return nil, nil
	}
	listener, err := net.Listen("tcp", s.cfg.PublicListen)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address for public_listen", err)
	}
	return s.secure(netutil.LimitListener(listener, maxPublicConnections), s.cfg.PublicTLS)
}

// open serves a listener. If that fails, the whole server stops.
func (s *server) open(listener net.Listener, handler http.Handler, options ...func(*http.Server)) *httpServer {
	requests, endRequests := context.WithCancelCause(context.Background())
	d := &httpServer{endRequests: endRequests, failed: make(chan error, 1), http: &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}}
	for _, option := range options {
		option(d.http)
	}
	go func() {
		defer close(d.failed)
		if err := d.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			d.failed <- err
			s.stop()
		}
	}()
	return d
}

// close lets open requests finish until grace ends. The rest are told why they end, and then cut off.
func (d *httpServer) close(grace context.Context) error {
	if d.http.Shutdown(grace) != nil {
		d.endRequests(errStopping)
		closing, cancel := context.WithTimeout(context.WithoutCancel(grace), 2*time.Second)
		defer cancel()
		_ = d.http.Shutdown(closing) // Close deals with whatever is left
	}
	return errors.Join(d.http.Close(), <-d.failed)
}
