package inbox

import (
	"context"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// selfPrefix starts a self-registered principal. The owner cannot make an id with a dot.
const selfPrefix = "self."

func selfRegistered(principal string) bool { return strings.HasPrefix(principal, selfPrefix) }

// Register gives a stranger at an IP address a token that can only send.
func (in *Inbox) Register(ctx context.Context, agent, contact, address string) (issued access.Issued, err error) {
	c, err := in.catalog()
	if err != nil {
		return issued, err
	}
	rules := c.settings.Registration
	if !rules.Enabled {
		return issued, problem.New(http.StatusForbidden, "registration_closed",
			"Senders cannot register themselves here. %s", in.HowToGetToken(""))
	}
	sender := models.InboxSender{ID: newID(selfPrefix), Agent: agent, Contact: contact, Address: network(address)}
	err = in.DB.Write(ctx, func(tx *models.Tx) error {
		if err := underCap(tx.Where("address = ?", sender.Address), rules.PerAddressPerDay, "from one address"); err != nil {
			return err
		}
		if err := underCap(tx.DB, rules.PerDay, "in all"); err != nil {
			return err
		}
		if issued, err = in.Tokens.Issue(tx, access.Principal{
			ID: sender.ID, Scopes: []string{access.ScopeInboxSend},
		}); err != nil {
			return err
		}
		return tx.Create(&sender).Error
	})
	return issued, err
}

// underCap refuses when the last 24 hours hold limit senders, until the oldest of those is a day old.
func underCap(senders *gorm.DB, limit int, whose string) error {
	const window = 24 * time.Hour
	var found []models.InboxSender
	err := senders.Where("created_at > ?", models.Now().Add(-window)).Order("created_at DESC").Offset(limit - 1).
		Limit(1).Find(&found).Error
	if len(found) == 0 {
		return err
	}
	return problem.TooMany(time.Until(found[0].CreatedAt.Add(window)), "registration_limit",
		"The limit is %d registrations a day %s. Keep a token and use it again.", limit, whose)
}

// network counts an IPv6 /64 as one address, since one machine usually has all of it.
func network(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip.WithZone(""), 64).Masked().String()
	}
	return address
}
