// Package inbox takes messages from other people's agents, routes them to email, and returns the answers.
// It also serves the Inbox tag: the routes that those agents use.
//
// A message is stored before anything else happens to it, and whatever must leave is a delivery,
// stored with a task that goes on trying after a failure or a crash.
package inbox

import (
	"context"
	"crypto/rand"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/switchboard/switchboard/impl/ops/notify"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// General is the action of a message that fits no other.
const General = "general"

const (
	topicMessage models.Topic = "message" // by id: its status has changed, or it has a response
	topicCatalog models.Topic = "catalog"
)

// Parts are what the inbox is built on.
type Parts struct {
	Config   config.Inbox
	Post     Post
	Bridge   Bridge
	DB       *models.DB
	Key      *secret.Key
	Tokens   *access.Tokens
	Tasks    *tasks.Runner
	Notifier *notify.Notifier
	Log      *slog.Logger
	// Stopping ends when the server begins to stop, and waiting polls with it.
	Stopping context.Context
}

// Inbox is safe for concurrent use.
type Inbox struct {
	Parts
	callbacks *webhook.Client
	lanes     webhook.Lanes

	loadCatalog atomic.Pointer[func() (*catalog, error)]
	catalogs    atomic.Int64
	training    training
	changes     wake.Signals // by message id
	untidy      chan struct{}
}

// New registers the inbox's tasks, so it comes before the Runner is opened.
func New(parts Parts) *Inbox {
	var guard webhook.Guard
	for _, network := range parts.Config.Callbacks.AllowNetworks {
		guard.Allow = append(guard.Allow, network.Prefix)
	}
	in := &Inbox{Parts: parts, callbacks: webhook.NewClient(guard), untidy: make(chan struct{}, 1)}
	in.forgetCatalog()
	in.DB.Listen(topicMessage, in.changes.Send)
	in.DB.Listen(topicCatalog, func(string) { in.forgetCatalog() })
	in.Tasks.Queue(mailQueue, mailWorkers)
	in.Tasks.Queue(callbackQueue, callbackWorkers)
	tasks.Handle(in.Tasks, in.work)
	return in
}

// Run does the inbox's background work until ctx ends.
func (in *Inbox) Run(ctx context.Context) {
	var running sync.WaitGroup
	if in.Post.IMAP != nil {
		running.Go(func() { in.DB.RunOnOneNode(ctx, "imap", in.readIMAP) })
	}
	in.tidy(ctx)
	running.Wait()
}

// tidy indexes messages and trains the classifier soon after a change, so that no request has to.
func (in *Inbox) tidy(ctx context.Context) {
	for {
		select {
		case <-in.untidy:
		case <-ctx.Done():
			return
		}
		if !sleep(ctx, time.Second) { // lets a burst of changes gather
			return
		}
		if current, err := in.catalog(); err == nil {
			go in.classifier(current) // cannot be interrupted, and must not hold up a stop
		}
		if err := in.DB.IndexMessages(ctx); err != nil && ctx.Err() == nil {
			in.Log.Error("index the inbox's messages", "error", err)
		}
	}
}

func (in *Inbox) markUntidy() {
	select {
	case in.untidy <- struct{}{}:
	default:
	}
}

// sleep reports whether the whole time passed.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

// idLength gives 120 random bits. Ids are in lower case because some mail programs would make them so.
const idLength = 24

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:idLength]) }
