package webhook

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"

	"code.dny.dev/ssrf"
)

var public = ssrf.New(ssrf.WithAnyPort())

// Guard allows public addresses and the listed networks.
type Guard struct{ Allow []netip.Prefix }

// Anywhere is for URLs that the operator chose.
var Anywhere = Guard{Allow: []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")}}

// Check judges an IP address and port. It runs on the address about to be dialled,
// so a name that resolves differently the second time gains nothing.
func (g Guard) Check(address string) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	ip := target.Addr().Unmap().WithZone("")
	if public.SafeAddr(ip) == nil || slices.ContainsFunc(g.Allow, func(p netip.Prefix) bool { return p.Contains(ip) }) {
		return nil
	}
	return fmt.Errorf("%w: %s is not public, and not in inbox.callbacks.allow_networks", ssrf.ErrProhibitedIP, ip)
}

// CheckURL checks a URL's form. It looks nothing up.
func CheckURL(raw string) error {
	parsed, err := url.Parse(raw)
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return errors.New("must be an absolute http or https URL")
	}
	return nil
}

// CheckURL also refuses a URL whose host is an IP address that the guard would not dial. A name is judged only when it is
// dialled.
func (g Guard) CheckURL(raw string) error {
	if err := CheckURL(raw); err != nil {
		return err
	}
	parsed, _ := url.Parse(raw) // it has just been parsed
	if ip, err := netip.ParseAddr(parsed.Hostname()); err == nil {
		return g.Check(netip.AddrPortFrom(ip, 0).String())
	}
	return nil
}
