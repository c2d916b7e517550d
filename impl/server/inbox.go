package server

import (
	"context"
	"net/http"

	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/system"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/ops/notify"
)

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
	var public *httpServer
	if s.cfg.PublicListen != "" {
		handler, err := s.gateway.Public().Handler(system.Handlers{DB: s.db}, inbox.Handlers{Inbox: s.inbox}, s.a2aRoutes())
		if err != nil {
			return nil, err
		}
		public = s.open(s.publicListener, handler, dropSlowClients)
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

// dropSlowClients drops slow clients, even one that trickles the body of a request that was refused unread.
func dropSlowClients(server *http.Server) {
	server.ReadTimeout, server.MaxHeaderBytes = gateway.PublicReadTimeout, 16<<10
}
