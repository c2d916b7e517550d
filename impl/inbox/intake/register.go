package intake

import (
	"context"
	"net/http"
	"net/netip"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// registrationWindow is the time over which registrations are counted.
const registrationWindow = 24 * time.Hour

// Registrar gives tokens to senders that ask for one.
type Registrar struct {
	DB      *models.DB
	Catalog *catalog.Catalog
	Tokens  *access.Tokens
	Clock   *clock.Clock
}

// Register gives a stranger at an IP address a token that can only send.
func (r Registrar) Register(ctx context.Context, agent, contact, address string) (issued access.Issued, err error) {
	snapshot, err := r.Catalog.Current()
	if err != nil {
		return issued, err
	}
	rules := snapshot.Settings.Registration
	if !rules.Enabled {
		return issued, problem.New(http.StatusForbidden, "registration_closed",
			"Senders cannot register themselves here. %s", r.Catalog.HowToGetToken(""))
	}
	sender := models.InboxSender{
		ID: inbox.NewID(inbox.SelfRegisteredPrefix), Agent: agent, Contact: contact, Address: networkOf(address),
	}
	err = r.DB.Write(ctx, func(tx *models.Tx) (err error) {
		if err := checkAddressNotBlocked(tx, sender.Address); err != nil {
			return err
		}
		sameAddress := tx.Where("address = ?", sender.Address)
		if err := r.checkLimit(sameAddress, rules.PerAddressPerDay, "from one address"); err != nil {
			return err
		}
		if err := r.checkLimit(tx.DB, rules.PerDay, "in all"); err != nil {
			return err
		}
		issued, err = r.Tokens.Issue(tx, access.Principal{ID: sender.ID, Scopes: []string{access.ScopeInboxSend}})
		if err != nil {
			return err
		}
		return tx.Create(&sender).Error
	})
	return issued, err
}

func checkAddressNotBlocked(tx *models.Tx, address string) error {
	var blocks int64
	err := tx.Model(&models.InboxBlock{}).Where("address <> '' AND address = ?", address).Count(&blocks).Error
	if err != nil {
		return err
	}
	if blocks > 0 {
		return problem.New(http.StatusForbidden, "sender_blocked",
			"This inbox's staff have blocked a sender at this address. Ask them for a token.")
	}
	return nil
}

// checkLimit refuses when limit of the senders registered within the window, until the oldest of those has left it.
func (r Registrar) checkLimit(senders *gorm.DB, limit int, scope string) error {
	var oldest models.InboxSender
	windowStart := models.Stored(r.Clock.Now().Add(-registrationWindow))
	err := senders.Where("created_at > ?", windowStart).Order("created_at DESC").Offset(limit - 1).Take(&oldest).Error
	if models.NotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return problem.TooMany(r.Clock.Until(oldest.CreatedAt.Add(registrationWindow)), "registration_limit",
		"The limit is %d registrations a day %s. Keep a token and use it again.", limit, scope)
}

// networkOf counts an IPv6 /64 as one address, since one machine usually has all of it.
func networkOf(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip.WithZone(""), 64).Masked().String()
	}
	return address
}

// List returns the senders that registered themselves, newest first.
func (r Registrar) List(ctx context.Context, paging inbox.Paging) (inbox.Page[models.InboxSender], error) {
	query := r.DB.Read(ctx).Select("*, EXISTS (SELECT 1 FROM inbox_blocks WHERE sender = inbox_senders.id) AS blocked")
	return inbox.ReadPage(query, "seq", paging, func(sender models.InboxSender) int64 { return sender.Seq })
}
