package server

import (
	"fmt"
	"io"
	"net"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/switchboard/switchboard/impl/console"
	"github.com/switchboard/switchboard/impl/sdk"
)

// printBanner says where the server is: to the person who started it and, through a file, to the client commands.
func (s *server) printBanner(out io.Writer, address net.Addr) {
	if err := renameio.WriteFile(filepath.Join(s.cfg.DataDir, sdk.URLFile), []byte(s.localURL(address)+"\n"),
		0o600); err != nil {
		s.log.Warn("client commands will need SWITCHBOARD_URL", "cause", err)
	}
	fmt.Fprintf(out, "Switchboard is listening on %s://%s\n", s.cfg.TLS.Scheme(), address)
	fmt.Fprintf(out, "The owner's token is in %s\n", filepath.Join(s.cfg.DataDir, ownerTokenFile))
	fmt.Fprintf(out, "The console is at %s%s, and `switchboard open` signs you in\n", s.localURL(address), console.Path)
	if s.publicListener != nil {
		fmt.Fprintf(out, "The public listener is on %s://%s\n", s.cfg.PublicTLS.Scheme(), s.publicListener.Addr())
	}
}

// localURL is how a program on this machine reaches a listener.
func (s *server) localURL(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("%s://127.0.0.1:%d", s.cfg.TLS.Scheme(), tcp.Port)
	}
	return s.cfg.TLS.Scheme() + "://" + address.String()
}
