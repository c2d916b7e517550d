package server

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/switchboard/switchboard/gen/spec"
	"github.com/switchboard/switchboard/impl/api/admin"
	"github.com/switchboard/switchboard/impl/api/audit"
	"github.com/switchboard/switchboard/impl/api/channel"
	"github.com/switchboard/switchboard/impl/api/chat"
	"github.com/switchboard/switchboard/impl/api/console"
	"github.com/switchboard/switchboard/impl/api/contract"
	"github.com/switchboard/switchboard/impl/api/embeddings"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/jobs"
	"github.com/switchboard/switchboard/impl/api/mcp"
	"github.com/switchboard/switchboard/impl/api/operations"
	"github.com/switchboard/switchboard/impl/api/system"
	"github.com/switchboard/switchboard/impl/api/workflows"
	pages "github.com/switchboard/switchboard/impl/console"
)

// readContract takes most of a start's time, so the servers of one test process share its result.
var readContract = sync.OnceValues(spec.GetSpec)

// handler serves every route of the contract and the console, for the main listener.
func (s *server) handler() (http.Handler, error) {
	document, err := readContract()
	if err != nil {
		return nil, fmt.Errorf("read the embedded contract: %w", err)
	}
	operations, err := contract.New(document)
	if err != nil {
		return nil, err
	}
	s.gateway = gateway.New(operations, s.tokens, s.cfg, s.log)
	s.gateway.Count = s.metrics.CountRequest
	s.gateway.SenderHint = s.inbox.catalog.HowToGetToken
	tools := &mcp.Handlers{}
	api, err := s.gateway.Handler(append(slices.Concat(s.bridgeRoutes(), s.senderRoutes()),
		s.systemRoutes(),
		console.Handlers{Tokens: s.tokens},
		embeddings.New(s.stopping, s.encoders, s.bridge.profiles, s.bridge.engine),
		tools,
		s.staffRoutes(operations),
	)...)
	tools.API = api
	return pages.WithPages(api), err
}

func (s *server) bridgeRoutes() []gateway.Routes {
	b := s.bridge
	return []gateway.Routes{
		jobs.Handlers{
			Engine: b.engine, Workflows: b.workflows, Journal: b.journal, Profiles: b.profiles, Config: s.cfg,
			Supervisor: b.supervisor, Stopping: s.stopping,
		},
		chat.Handlers{
			DB: s.db, Stopping: s.stopping, Engine: b.engine, Profiles: b.profiles, Prober: b.prober,
			KeepAlive: s.cfg.KeepAlive, Started: time.Now(),
		},
		audit.Handlers{Jobs: b.engine.Store, Journal: b.journal, KeepAlive: s.cfg.KeepAlive, Stopping: s.stopping},
		workflows.Handlers{Workflows: b.workflows, Schedules: b.schedules, Supervisor: b.supervisor, Stopping: s.stopping},
		channel.Handlers{Engine: b.engine},
		operations.Handlers{
			DB: s.db, Workflows: b.workflows, Engine: b.engine, Journal: b.journal, Metrics: s.metrics,
			Messages: s.inbox.messages, Attachments: s.inbox.attachments, Retention: s.retention,
		},
		admin.Handlers{DB: s.db, Tokens: s.tokens, Engine: b.engine, Prober: b.prober, Profiles: b.profiles, Stop: s.stop},
	}
}

func (s *server) systemRoutes() system.Handlers {
	return system.Handlers{DB: s.db, CheckLease: s.bridge.engine.CheckLease}
}
