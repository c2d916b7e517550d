package inbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox/classify"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// decision is a choice of action.
type decision struct {
	action     *action
	method     string
	confidence float64
	nearest    string // the built-in classifier's guess, before the cut-off
	parameters string // what a model read out of the text
}

func (d decision) applyTo(m *models.InboxMessage) {
	m.Action, m.RoutedTo, m.AutoReply = d.action.Name, d.action.Email, d.action.AutoReply
	m.Method, m.Confidence = d.method, d.confidence
	if m.Parameters == noParameters && d.parameters != "" {
		m.Parameters = d.parameters
	}
}

// guess asks the built-in classifier.
func (in *Inbox) guess(c *catalog, subject, body string) decision {
	guess := in.classifier(c).Classify(subject, body)
	d := decision{action: c.general, method: models.MethodBuiltIn, confidence: guess.Confidence, nearest: guess.Action}
	if a, found := c.find(guess.Action); found && guess.Confidence >= in.Config.Classifier.Cutoff {
		d.action = a
	}
	return d
}

// Classify decides as routing would.
func (in *Inbox) Classify(ctx context.Context, subject, body string) (api.InboxClassification, error) {
	c, err := in.catalog()
	if err != nil {
		return api.InboxClassification{}, err
	}
	d := in.guess(c, subject, body)
	var asking bool
	if in.unsure(c, d.confidence) {
		err = in.DB.Write(ctx, func(tx *models.Tx) (err error) {
			asking, err = in.spend(tx, c, access.Caller(ctx).ID)
			return err
		})
	}
	nearest := d.nearest
	if asking {
		chosen, _ := in.askModel(ctx, c, subject, body)
		d = *cmp.Or(chosen, &d)
	}
	return api.InboxClassification{
		Action: d.action.Name, Confidence: d.confidence, Method: api.InboxMethod(d.method), Nearest: nearest,
	}, err
}

// classified ends a message's classification with the model's decision or, with none, the built-in one.
// It brings d and m up to date, since staff may have acted meanwhile.
func (in *Inbox) classified(
	ctx context.Context, d *models.InboxDelivery, m *models.InboxMessage, chosen *decision, jobID string,
) error {
	c, err := in.catalog()
	if err != nil {
		return err
	}
	decided := *m
	if chosen != nil {
		chosen.applyTo(&decided)
	}
	misfit := c.of(decided).misfit(decided.Parameters)
	return in.DB.Write(ctx, func(tx *models.Tx) error {
		if err := errors.Join(tx.Find(d).Error, tx.Take(m).Error); err != nil || m.Status != models.MessageClassifying {
			return err
		}
		rerouted := m.Method == models.MethodManual
		err := change(tx, m, func() {
			if m.Status, m.JobID = models.MessageReceived, jobID; chosen != nil && !rerouted {
				chosen.applyTo(m)
			}
		})
		if err != nil || rerouted {
			return err
		}
		if !d.Unaddressed() {
			d.Target = m.RoutedTo
		}
		return errors.Join(tx.Save(d).Error, in.startDraft(tx, c, *m, misfit))
	})
}

// Reroute gives a message another action, or confirms the one that it has. If its address changes, it is mailed again.
func (in *Inbox) Reroute(ctx context.Context, id, actionName string, teach bool) error {
	c, err := in.catalog()
	if err != nil {
		return err
	}
	a, found := c.find(actionName)
	if !found {
		return problem.Invalid("action: there is none named %.100q.", actionName)
	}
	seen, err := Message(in.DB.Read(ctx).Select("parameters"), id)
	if err != nil {
		return err
	}
	misfit := a.misfit(seen.Parameters)
	return in.changeCatalog(ctx, func(tx *models.Tx) error {
		m, err := Message(tx.DB, id)
		if err != nil {
			return err
		}
		if m.Parameters != seen.Parameters { // a model has just filled them in
			misfit = a.misfit(m.Parameters)
		}
		reroute := models.InboxReroute{
			MessageID: id, FromAction: m.Action, ToAction: a.Name, Principal: access.Caller(ctx).ID,
		}
		if teach {
			reroute.Example = fmt.Sprintf("%.*s", classify.MaxExample, strings.TrimSpace(m.Subject+"\n"+m.Body))
		}
		if err := tx.Model(&models.InboxReroute{}).Where("message_id = ?", id).Update("example", "").Error; err != nil {
			return err
		}
		if err := tx.Create(&reroute).Error; err != nil {
			return err
		}
		moved := !strings.EqualFold(m.RoutedTo, a.Email)
		err = change(tx, &m, func() { decision{action: a, method: models.MethodManual, confidence: 1}.applyTo(&m) })
		if err == nil && reroute.FromAction != a.Name && m.Status != models.MessageResponded {
			err = in.startDraft(tx, c, m, misfit)
		}
		if err != nil || !moved {
			return err
		}
		return in.mailAgain(tx, m)
	})
}

// mailAgain sends a message to its new address, in place of any mail that has not reached the old one.
func (in *Inbox) mailAgain(tx *models.Tx, m models.InboxMessage) error {
	if in.Post.SMTP == nil {
		return nil
	}
	err := tx.Model(&models.InboxDelivery{}).
		Where("message_id = ? AND kind = ? AND status <> ?", m.ID, models.DeliveryMail, models.DeliveryDelivered).
		Select("status", "task_id", "next_try_at").Updates(models.InboxDelivery{Status: models.DeliveryCanceled}).Error
	if err != nil {
		return err
	}
	return in.deliver(tx, &models.InboxDelivery{MessageID: m.ID, Kind: models.DeliveryMail, Target: m.RoutedTo}, 0)
}
