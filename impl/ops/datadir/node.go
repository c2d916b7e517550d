package datadir

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/switchboard/switchboard/impl/platform/config"
)

// FormerNode is the name under which the folder was last used on PostgreSQL, if that is not the one that it has now. The
// default name changes with the host's name and the folder's path.
func FormerNode(cfg config.Config) string {
	if name := notedNode(cfg.DataDir); cfg.Database != "" && name != cfg.NodeName() {
		return name
	}
	return ""
}

// NoteNode records the folder's name on PostgreSQL, for FormerNode.
func NoteNode(cfg config.Config) error {
	if cfg.Database == "" || notedNode(cfg.DataDir) == cfg.NodeName() {
		return nil
	}
	return renameio.WriteFile(filepath.Join(cfg.DataDir, nodeFile), []byte(cfg.NodeName()+"\n"), 0o600)
}

func notedNode(dir string) string {
	text, _ := os.ReadFile(filepath.Join(dir, nodeFile)) // there is none before the first start
	return strings.TrimSpace(string(text))
}
