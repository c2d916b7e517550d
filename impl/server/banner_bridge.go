package server

import (
	"fmt"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/switchboard/switchboard/impl/bridge/profile"
)

// printWorkers says which CLIs were found, and gives a first call to paste. Asking a CLI takes a moment,
// so it comes after requests are served.
func (s *server) printWorkers(out io.Writer, address net.Addr) {
	fmt.Fprintln(out)
	for _, p := range s.bridge.profiles {
		if s.stopping.Err() != nil {
			return
		}
		health := p.Health(s.stopping)
		var found []string
		if health.Path != "" {
			found = append(found, p.Describe(health))
		}
		if health.Problem != nil {
			found = append(found, health.Problem.Message)
		}
		fmt.Fprintf(out, "  %-16s %s\n", p.Model(), strings.Join(found, ". "))
	}
	fmt.Fprintf(out, "\nTry it:\n  %s\n\n", s.firstCall(address))
}

// firstCall is a completion or, if no profile offers those, an agent job.
func (s *server) firstCall(address net.Addr) string {
	preferred := s.bridge.profiles.Preferred()
	for _, p := range slices.Concat(profile.Set{preferred}, s.bridge.profiles) {
		if _, err := p.Inferrer(); err == nil {
			return fmt.Sprintf(`curl %s/v1/chat/completions -H "Authorization: Bearer $(cat %s)" `+
				`-d '{"model":"%s","messages":[{"role":"user","content":"Hello"}]}'`,
				s.localURL(address), shellescape.Quote(filepath.Join(s.cfg.DataDir, ownerTokenFile)), p.Model())
		}
	}
	return fmt.Sprintf("switchboard --data-dir %s run --profile %s Hello", shellescape.Quote(s.cfg.DataDir), preferred.Name)
}
