package server

import (
	"context"
	"fmt"
	"net"
	"net/http"

	"golang.org/x/net/netutil"

	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/system"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/ops/notify"
)

// maxPublicConnections leaves file descriptors for the database and the main listener, whatever strangers do.
const maxPublicConnections = 10_000

// buildInbox comes before the tasks are opened.
func (s *server) buildInbox() error {
	post, err := inbox.NewPost(s.cfg.Inbox)
	if err != nil {
		return err
	}
	if err := s.cfg.Inbox.Classifier.CheckProfile(s.bridge.profiles.Names()); err != nil {
		return err
	}
	notifier := notify.New(s.cfg.Notify, post.SMTP, post.From, s.tasks, s.log)
	s.inbox = inbox.New(inbox.Parts{
		Config: s.cfg.Inbox, Post: post, Bridge: inboxBridge{s.bridge}, DB: s.db, Key: s.key, Tokens: s.tokens,
		Tasks: s.tasks, Notifier: notifier, Log: s.log, Stopping: s.stopping,
	})
	s.bridge.reportDrafts(s.inbox)
	s.bridge.reportTo(notifier)
	return nil
}

// startInbox starts the inbox's background work and the public listener. Its stop comes once the server is stopping.
func (s *server) startInbox() (stop func(grace context.Context) error, err error) {
	var public *door
	if s.cfg.PublicListen != "" {
		handler, err := s.gateway.Public().Handler(system.Handlers{DB: s.db}, inbox.Handlers{Inbox: s.inbox}, s.a2aRoutes())
		if err != nil {
			return nil, err
		}
		listener, err := net.Listen("tcp", s.cfg.PublicListen)
		if err != nil {
			return nil, fmt.Errorf("%w: choose another address for public_listen", err)
		}
		if listener, err = s.secure(netutil.LimitListener(listener, maxPublicConnections), s.cfg.PublicTLS); err != nil {
			return nil, err
		}
		s.publicAddress = listener.Addr()
		public = s.open(listener, handler, impatient)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.inbox.Run(s.stopping)
	}()
	return func(grace context.Context) error {
		<-done
		if public == nil {
			return nil
		}
		return public.close(grace)
	}, nil
}

// impatient drops slow clients, even one that trickles the body of a request that was refused unread.
func impatient(server *http.Server) {
	server.ReadTimeout, server.MaxHeaderBytes = gateway.PublicReadTimeout, 16<<10
}
