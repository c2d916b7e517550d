package server

import (
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
)

// printWorkers says which CLIs were found, and gives a first call to paste. Asking a CLI takes a moment,
// so it comes after requests are served.
func (s *server) printWorkers(out io.Writer, address net.Addr) {
	fmt.Fprintln(out)
	example := s.bridge.profiles.Preferred()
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

	tokenFile := "'" + strings.ReplaceAll(filepath.Join(s.cfg.DataDir, ownerTokenFile), "'", `'\''`) + "'"
	fmt.Fprintf(out, `
Try it:
  curl %s/v1/chat/completions -H "Authorization: Bearer $(cat %s)" -d '{"model":"%s","messages":[{"role":"user","content":"Hello"}]}'

`, s.localURL(address), tokenFile, example.Model())
}
