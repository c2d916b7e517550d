package datadir

import "github.com/switchboard/switchboard/impl/platform/config"

// FormerNode is the name under which the folder was last used on PostgreSQL, if that is not the one that it has now. The
// default name changes with the host's name and the folder's path.
func FormerNode(cfg config.Config) string {
	if name := readNote(cfg.DataDir, nodeFile); cfg.Database != "" && name != cfg.NodeName() {
		return name
	}
	return ""
}

// NoteNode records the folder's name on PostgreSQL, for FormerNode.
func NoteNode(cfg config.Config) error {
	if cfg.Database == "" || readNote(cfg.DataDir, nodeFile) == cfg.NodeName() {
		return nil
	}
	return writeNote(cfg.DataDir, nodeFile, cfg.NodeName())
}
