// Package notify tells the owner, by mail or signed webhook, of what would otherwise go unseen.
package notify

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	netmail "net/mail"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

const (
	queue = "notify"
	// attempts are enough for a day.
	attempts = 14
	// quiet is how long a notice silences others with its Once.
	quiet = time.Hour
)

// Notice is one thing to tell.
type Notice struct {
	Event  api.NotificationEvent
	Title  string
	Detail string
	// About is the id of the message or job, or the name of the profile.
	About string
	// Once names a fault that keeps recurring, which is then told once an hour.
	Once string
}

// Notifier sends notices as the configuration says.
type Notifier struct {
	settings config.Notify
	smtp     *mail.Sender
	from     netmail.Address
	webhooks *webhook.Client
	tasks    *tasks.Runner
	log      *slog.Logger

	// told is used only in AfterCommit and transactions, which all run on the database's one writer.
	told *simplelru.LRU[string, time.Time]
}

// New registers the Notifier's task. smtp may be nil when settings name no mail address.
func New(settings config.Notify, smtp *mail.Sender, from netmail.Address, runner *tasks.Runner, log *slog.Logger) *Notifier {
	told, _ := simplelru.NewLRU[string, time.Time](1000, nil) // fails only for a size below one
	n := &Notifier{
		settings: settings, smtp: smtp, from: from, webhooks: webhook.NewClient(webhook.Anywhere), tasks: runner,
		log: log, told: told,
	}
	if settings.Email != "" || settings.URL != "" {
		runner.Queue(queue, 4)
	}
	tasks.Handle(runner, n.send)
	return n
}

// Add queues a notice in the transaction that causes it. With nobody to tell it does nothing.
func (n *Notifier) Add(tx *models.Tx, notice Notice) error {
	if len(n.settings.Events) > 0 && !slices.Contains(n.settings.Events, string(notice.Event)) {
		return nil
	}
	if notice.Once != "" {
		key := string(notice.Event) + " " + notice.Once
		if at, told := n.told.Get(key); told && time.Since(at) < quiet {
			return nil
		}
		tx.AfterCommit(func() { n.told.Add(key, time.Now()) })
	}
	notice.Detail = strings.ReplaceAll(notice.Detail, "\x00", "") // River keeps arguments as jsonb, which cannot hold it
	notice.Title = strings.ReplaceAll(notice.Title, "\x00", "")
	body := api.Notification{
		ID: "ntf_" + strings.ToLower(rand.Text()), Event: notice.Event, Title: notice.Title, Detail: notice.Detail,
		About: notice.About, CreatedAt: models.Now(),
	}
	for byMail, target := range map[bool]string{true: n.settings.Email, false: n.settings.URL} {
		if target == "" {
			continue
		}
		if _, err := n.tasks.Add(tx, task{Notification: body, ByMail: byMail}, &river.InsertOpts{
			Queue: queue, MaxAttempts: attempts,
		}); err != nil {
			return err
		}
	}
	return nil
}

type task struct {
	Notification api.Notification `json:"notification"`
	ByMail       bool             `json:"by_mail"`
}

func (task) Kind() string { return "notify" }

// send leaves retries to River, whose pauses grow with the fourth power of the attempt.
func (n *Notifier) send(ctx context.Context, job *river.Job[task]) error {
	notification := job.Args.Notification
	var result webhook.Result
	switch {
	case job.Args.ByMail && n.settings.Email != "":
		result.Err = n.smtp.Send(ctx, mail.Letter{
			From: n.from, To: n.settings.Email, ID: notification.ID + "@" + mail.Domain(n.from.Address),
			Date:    notification.CreatedAt,
			Subject: "Switchboard: " + notification.Title, Text: notification.Title + "\n\n" + notification.Detail + "\n",
		})
	case !job.Args.ByMail && n.settings.URL != "":
		body, err := json.Marshal(notification)
		if err != nil {
			return err
		}
		result = n.webhooks.Post(ctx, webhook.Request{
			URL: n.settings.URL, ID: notification.ID, Body: body, Secret: n.settings.Secret,
		})
	default: // another node may take the next attempt
		result.Err = errors.New("the server that took it has other notify settings than the one that made it")
	}
	if result.Err != nil {
		n.log.Warn("a notification was not delivered", "event", notification.Event, "error", result.Err)
	}
	if result.Final {
		return river.JobCancel(result.Err)
	}
	return result.Err
}
