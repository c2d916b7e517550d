package process

import (
	"context"
	"net/netip"

	"github.com/shirou/gopsutil/v4/net"
)

// Connected reports whether a TCP connection from this address, given as "host:port", belongs to a process that the
// supervisor started, or to one of its descendants.
func (s *Supervisor) Connected(ctx context.Context, peer string) (bool, error) {
	from, _ := netip.ParseAddrPort(peer) // a call from inside the server has no address, and matches nothing
	pids, err := s.family.find()
	if err != nil {
		return false, err
	}
	for _, pid := range pids {
		connections, _ := net.ConnectionsPidWithoutUidsWithContext(ctx, "tcp", int32(pid)) // it may have ended
		for _, connection := range connections {
			address, _ := netip.ParseAddr(connection.Laddr.IP)
			if connection.Laddr.Port == uint32(from.Port()) && address.Unmap() == from.Addr().Unmap() {
				return true, nil
			}
		}
	}
	return false, ctx.Err()
}
