package server

import (
	"context"
	"net/http"
	"sync"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/a2a"
	"github.com/switchboard/switchboard/impl/api/contract"
	"github.com/switchboard/switchboard/impl/api/gateway"
	inboxroutes "github.com/switchboard/switchboard/impl/api/inbox"
	"github.com/switchboard/switchboard/impl/api/inboxadmin"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/classify"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/inbox/drafts"
	"github.com/switchboard/switchboard/impl/inbox/events"
	"github.com/switchboard/switchboard/impl/inbox/hooks"
	"github.com/switchboard/switchboard/impl/inbox/intake"
	"github.com/switchboard/switchboard/impl/inbox/letters"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/inbox/precedents"
	"github.com/switchboard/switchboard/impl/inbox/queue"
	"github.com/switchboard/switchboard/impl/inbox/replies"
	"github.com/switchboard/switchboard/impl/inbox/responses"
	"github.com/switchboard/switchboard/impl/ops/notify"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// inboxParts holds the parts of the inbox.
type inboxParts struct {
	catalog     *catalog.Catalog
	messages    *messages.Store
	learner     *classify.Learner
	classifier  *classify.Classifier
	precedents  *precedents.Library
	composer    letters.Composer
	deliverer   *delivery.Deliverer
	responder   *responses.Responder
	drafter     *drafts.Drafter
	receiver    *replies.Receiver
	intake      *intake.Intake
	registrar   intake.Registrar
	attachments *attachments.Store
	queue       *queue.Queue
	hooks       *hooks.Hooks
	links       inbox.Links
	streams     a2a.Streams
}

// inboxNotifier is the notifier as the inbox sees it. Each notice is also an event, and links to its message.
type inboxNotifier struct{ notifier *notify.Notifier }

func (n inboxNotifier) Notify(tx *models.Tx, notice inbox.Notice) error {
	if err := events.Add(tx, api.InboxEventType(notice.Event), notice.About, "", ""); err != nil {
		return err
	}
	page := "deliveries"
	if notice.About != "" {
		page = "messages/" + notice.About
	}
	return n.notifier.Add(tx, notify.Notice{
		Event: notice.Event, Title: notice.Title, Detail: notice.Detail, About: notice.About, ThrottleKey: notice.ThrottleKey,
		Page: page,
	})
}

// publicURL is where senders reach the server, as far as that can be known without a request of theirs.
func (s *server) publicURL() string {
	switch {
	case s.cfg.Inbox.PublicURL != "":
		return s.cfg.Inbox.PublicURL
	case s.publicListener == nil:
		return s.ownURL()
	case s.cfg.PublicTLS.CertFile != "":
		return "https://" + s.publicListener.Addr().String()
	default:
		return "http://" + s.publicListener.Addr().String()
	}
}

// buildInbox comes before the tasks are opened.
func (s *server) buildInbox() error {
	if err := s.cfg.Inbox.Classifier.CheckProfile(s.bridge.profiles.Names()); err != nil {
		return err
	}
	mailbox, err := inbox.NewMailbox(s.cfg.Inbox, mail.NewGrants(s.db, s.key), s.clock)
	if err != nil {
		return err
	}
	notifier := notify.New(notify.Options{
		Settings: s.cfg.Notify, SMTP: mailbox.SMTP, From: mailbox.From, Tasks: s.tasks, Clock: s.clock, Log: s.log,
		DB: s.db, OwnURL: s.ownURL,
	})
	s.inbox = s.newInboxParts(mailbox, inboxNotifier{notifier},
		inbox.Links{ForSenders: s.publicURL, ForStaff: notifier.ServerURL})
	s.bridge.reportDrafts(s.inbox.drafter)
	s.bridge.reportTo(notifier)
	if s.cfg.Notify.AnswerByMail {
		s.inbox.receiver.Guest = notifier.AnswerByMail(s.bridge.engine.Approvals, mailbox, s.key)
	}
	return nil
}

func (s *server) newInboxParts(mailbox inbox.Mailbox, notifier inbox.Notifier, links inbox.Links) *inboxParts {
	cfg := s.cfg.Inbox
	bridge := inboxBridge{s.bridge}
	budget := inbox.Budget{Limits: cfg.ModelCalls, Clock: s.clock}
	replyTokens := letters.Tokens{Key: s.key}
	var guard webhook.Guard
	for _, network := range cfg.Callbacks.AllowNetworks {
		guard.Allow = append(guard.Allow, network.Prefix)
	}

	p := &inboxParts{links: links, attachments: &attachments.Store{DB: s.db, Quotas: cfg.Attachments}}
	p.catalog = catalog.New(s.db, cfg, mailbox, drafts.HandlerRules{Bridge: bridge})
	p.messages = messages.NewStore(s.stopping, s.db, s.clock, s.log)
	p.composer = letters.Composer{DB: s.db, Mailbox: mailbox, Tokens: replyTokens, Links: links, Attachments: p.attachments}
	p.registrar = intake.Registrar{DB: s.db, Catalog: p.catalog, Tokens: s.tokens, Clock: s.clock}
	p.learner = classify.NewLearner(s.db, p.catalog, s.encoders, s.clock, s.log)
	p.precedents = precedents.New(s.db, s.encoders, s.clock, s.log)
	p.classifier = &classify.Classifier{
		Config: cfg.Classifier, DB: s.db, Catalog: p.catalog, Learner: p.learner, Bridge: bridge, Budget: budget,
		Clock: s.clock, Log: s.log, Stopping: s.stopping,
	}
	p.deliverer = delivery.New(delivery.Options{
		DB: s.db, Tasks: s.tasks, Catalog: p.catalog, Composer: p.composer, SMTP: mailbox.SMTP,
		Tokens: s.tokens, Key: s.key, RenderPush: a2a.RenderPush, Links: links, Guard: guard,
		Notifier: notifier, Clock: s.clock, Log: s.log,
	})
	p.responder = &responses.Responder{
		DB: s.db, Catalog: p.catalog, Messages: p.messages, Deliverer: p.deliverer, Clock: s.clock, Log: s.log,
	}
	p.drafter = drafts.New(drafts.Options{
		DB: s.db, Tasks: s.tasks, Catalog: p.catalog, Responder: p.responder, Bridge: bridge, Budget: budget,
		Precedents: p.precedents, Notifier: notifier,
	})
	p.queue = queue.New(queue.Options{
		DB: s.db, Tasks: s.tasks, Catalog: p.catalog, Responder: p.responder, Drafter: p.drafter, Deliverer: p.deliverer,
		Notifier: notifier, Clock: s.clock,
	})
	p.receiver = &replies.Receiver{
		DB: s.db, Catalog: p.catalog, Mailbox: mailbox, Tokens: replyTokens, Responder: p.responder,
		Composer: p.composer, Attachments: p.attachments, Deliverer: p.deliverer, Notifier: notifier, Clock: s.clock,
		Log: s.log,
	}
	p.intake = intake.New(intake.Options{
		DB: s.db, Tasks: s.tasks, Catalog: p.catalog, Messages: p.messages, Classifier: p.classifier,
		Drafter: p.drafter, Deliverer: p.deliverer, Queue: p.queue, Budget: budget, Clock: s.clock,
	})
	p.hooks = &hooks.Hooks{
		DB: s.db, Key: s.key, Catalog: p.catalog, Intake: p.intake, Limiter: access.NewLimiter(cfg.RequestsPerMinute),
	}
	return p
}

// senderRoutes are served by both listeners.
func (s *server) senderRoutes() []gateway.Routes {
	p := s.inbox
	return []gateway.Routes{
		inboxroutes.Handlers{
			Catalog: p.catalog, Intake: p.intake, Registrar: p.registrar, Responder: p.responder,
			Attachments: p.attachments, Hooks: p.hooks,
		},
		a2a.Handlers{
			Catalog: p.catalog, Intake: p.intake, Messages: p.messages, Responder: p.responder, Log: s.log,
			Attachments: p.attachments, Queue: p.queue, Deliverer: p.deliverer, Streams: &p.streams,
			KeepAlive: s.cfg.KeepAlive,
			Send:      s.gateway.Operation("POST /.agent/inbox"),
		},
	}
}

func (s *server) staffRoutes(operations contract.Contract) gateway.Routes {
	p := s.inbox
	return inboxadmin.Handlers{
		Catalog: p.catalog, Classifier: p.classifier, Intake: p.intake, Registrar: p.registrar, Messages: p.messages,
		Composer: p.composer, Deliverer: p.deliverer, Receiver: p.receiver, Drafter: p.drafter, Contract: operations,
		Learner: p.learner, Precedents: p.precedents, Queue: p.queue, Hooks: p.hooks, Links: p.links,
		Events: events.NewLog(s.db), KeepAlive: s.cfg.KeepAlive, Stopping: s.stopping,
	}
}

// startInbox starts the inbox's background work and the public listener. Call stop once the server is stopping.
func (s *server) startInbox() (stop func(grace context.Context) error, err error) {
	var public *httpServer
	if s.cfg.PublicListen != "" {
		handler, err := s.gateway.Public().Handler(append(s.senderRoutes(), s.systemRoutes())...)
		if err != nil {
			return nil, err
		}
		public = s.open(s.publicListener, handler, dropSlowClients)
	}
	var background sync.WaitGroup
	background.Go(func() { s.inbox.receiver.WatchFolder(s.stopping) })
	background.Go(func() { s.inbox.messages.KeepIndexed(s.stopping) })
	background.Go(func() { s.encoders.Watch(s.stopping) })
	background.Go(func() { s.inbox.learner.Run(s.stopping) })
	background.Go(func() { s.inbox.precedents.Run(s.stopping) })
	return func(grace context.Context) error {
		background.Wait()
		if public == nil {
			return nil
		}
		return public.close(grace)
	}, nil
}

// dropSlowClients also drops one that trickles the body of a request that was refused unread.
func dropSlowClients(server *http.Server) {
	server.ReadTimeout = gateway.PublicReadTimeout
	server.MaxHeaderBytes = 16 << 10
}
