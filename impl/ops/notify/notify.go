// Package notify tells the owner, by mail or webhook, of what would otherwise go unseen.
package notify

import (
	"cmp"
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
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

const (
	queue = "notify"
	// maxAttempts are enough for a day.
	maxAttempts = 14
	// throttlePeriod is how long a notice silences others with its ThrottleKey.
	throttlePeriod = time.Hour
)

// Notice is one thing to tell.
type Notice struct {
	Event  api.NotificationEvent
	Title  string
	Detail string
	// About is the id of the message or job, or the name of the profile.
	About string
	// ThrottleKey names a fault that may keep recurring. Notices of one event with the same key are sent once an hour.
	ThrottleKey string
	// Page is the path of its page below the console's, if it has one.
	Page string
}

// Options are what a Notifier is built on.
type Options struct {
	Settings config.Notify
	// SMTP may be nil when the settings name no mail address.
	SMTP *mail.Sender
	DB   *models.DB
	// OwnURL returns the address at which this server listens.
	OwnURL func() string
	From   netmail.Address
	Tasks  *tasks.Runner
	Clock  *clock.Clock
	Log    *slog.Logger
}

// Notifier sends notices as the configuration says.
type Notifier struct {
	opts     Options
	webhooks *webhook.Client
	// lastSent needs no lock, since it is used only on the database's one writer: in transactions and in AfterCommit.
	lastSent *simplelru.LRU[string, time.Time]
	// approvals is nil unless the owner answers by mail.
	approvals *MailApprovals
}

// New registers the Notifier's task, so it comes before the task runner is opened.
func New(opts Options) *Notifier {
	lastSent, _ := simplelru.NewLRU[string, time.Time](1000, nil) // fails only for a size below one
	n := &Notifier{opts: opts, webhooks: webhook.NewClient(webhook.Anywhere), lastSent: lastSent}
	if opts.Settings.Email != "" || opts.Settings.URL != "" {
		opts.Tasks.Queue(queue, 4)
	}
	limit := tasks.Timeout
	if opts.Settings.Email != "" { // breaking off a slow mail server would send the mail twice
		limit += mail.SendTimeout
	}
	tasks.HandleWithin(opts.Tasks, limit, n.send)
	tasks.Handle(opts.Tasks, n.sendDigest)
	return n
}

// Add queues a notice in the transaction that causes it. With nobody to tell it does nothing.
func (n *Notifier) Add(tx *models.Tx, notice Notice) error {
	settings := n.opts.Settings
	if len(settings.Events) > 0 && !slices.Contains(settings.Events, string(notice.Event)) {
		return nil
	}
	if notice.ThrottleKey != "" {
		key := string(notice.Event) + " " + notice.ThrottleKey
		now := n.opts.Clock.Now()
		if last, sent := n.lastSent.Get(key); sent && now.Sub(last) < throttlePeriod {
			return nil
		}
		tx.AfterCommit(func() { n.lastSent.Add(key, now) })
	}
	notification := n.newNotification(notice)
	if settings.Email != "" {
		if err := n.mailOrGather(tx, notification); err != nil {
			return err
		}
	}
	if settings.URL != "" {
		return n.queue(tx, sendTask{Notification: notification})
	}
	return nil
}

func (n *Notifier) newNotification(notice Notice) api.Notification {
	// River keeps a task's arguments as jsonb, which cannot hold NUL.
	notification := api.Notification{
		ID:        "ntf_" + strings.ToLower(rand.Text()),
		Event:     notice.Event,
		Title:     strings.ReplaceAll(notice.Title, "\x00", ""),
		Detail:    strings.ReplaceAll(notice.Detail, "\x00", ""),
		About:     notice.About,
		CreatedAt: models.Now(),
	}
	if notice.Page != "" {
		notification.Link = n.ServerURL() + "/console/" + notice.Page
	}
	return notification
}

// ServerURL is where the reader of a notice reaches the server.
func (n *Notifier) ServerURL() string {
	return strings.TrimRight(cmp.Or(n.opts.Settings.ServerURL, n.opts.OwnURL()), "/")
}

// textOf is the body of a notification's mail.
func textOf(notification api.Notification) string {
	return strings.TrimSpace(notification.Title+"\n\n"+notification.Detail+"\n"+notification.Link) + "\n"
}

// sendTask sends a notification by mail, or else by webhook.
type sendTask struct {
	Notification api.Notification `json:"notification"`
	ByMail       bool             `json:"by_mail"`
}

func (sendTask) Kind() string { return "notify" }

func (n *Notifier) queue(tx *models.Tx, task sendTask) error {
	_, err := n.opts.Tasks.Add(tx, task, &river.InsertOpts{Queue: queue, MaxAttempts: maxAttempts})
	return err
}

// send leaves retries to River, whose pauses grow with the fourth power of the attempt.
func (n *Notifier) send(ctx context.Context, task *river.Job[sendTask]) (err error) {
	notification := task.Args.Notification
	switch {
	case task.Args.ByMail && n.opts.Settings.Email != "":
		err = n.sendMail(ctx, notification)
	case !task.Args.ByMail && n.opts.Settings.URL != "":
		err = n.post(ctx, notification)
	default: // another node may take the next attempt
		err = errors.New("the server that took it has other notify settings than the one that made it")
	}
	if err != nil {
		n.opts.Log.Warn("a notification was not delivered", "event", notification.Event, "error", err)
	}
	return err
}

func (n *Notifier) sendMail(ctx context.Context, notification api.Notification) error {
	letter := mail.Letter{
		From:    n.opts.From,
		To:      n.opts.Settings.Email,
		ID:      notification.ID + "@" + mail.Domain(n.opts.From.Address),
		Date:    notification.CreatedAt,
		Subject: "Switchboard: " + notification.Title,
		Text:    textOf(notification),
	}
	if n.approvals != nil && notification.Event == api.NotificationEventApprovalWaiting {
		if waiting, err := n.approvals.invite(ctx, notification.About, &letter); !waiting {
			return err
		}
	}
	return n.opts.SMTP.Send(ctx, letter)
}

func (n *Notifier) post(ctx context.Context, notification api.Notification) error {
	body, err := n.bodyOf(notification)
	if err != nil {
		return err
	}
	result := n.webhooks.Post(ctx, webhook.Request{
		URL: n.opts.Settings.URL, ID: notification.ID, Body: body, Secret: n.opts.Settings.Secret,
	})
	if result.Final {
		return river.JobCancel(result.Err)
	}
	return result.Err
}

// bodyOf gives Slack only its own fields. Any other URL gets them too, since many chat services take Slack's form.
func (n *Notifier) bodyOf(notification api.Notification) ([]byte, error) {
	if webhook.IsSlack(n.opts.Settings.URL) {
		return webhook.SlackBody(textOf(notification))
	}
	notification.Text, notification.Mrkdwn = webhook.EscapeForSlack(textOf(notification)), new(false)
	return json.Marshal(notification)
}
