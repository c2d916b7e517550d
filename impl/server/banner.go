package server

import (
	"fmt"
	"io"
	"net"
	"path/filepath"
)

func (s *server) printBanner(out io.Writer, address net.Addr) {
	fmt.Fprintf(out, "Switchboard is listening on http://%s\n", address)
	fmt.Fprintf(out, "The owner's token is in %s\n", filepath.Join(s.cfg.DataDir, ownerTokenFile))
	if s.publicAddress != nil {
		fmt.Fprintf(out, "The public listener is on http://%s\n", s.publicAddress)
	}
}
