package codex

import (
	"path/filepath"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// commandsIn takes a command as Codex shows it, which is a shell and its script. It returns the words of each command of
// the script, or nothing if the script does more than chain them.
func commandsIn(command string) [][]string {
	outer, _ := worker.SimpleCommands(command)
	if len(outer) != 1 {
		return nil
	}
	words := outer[0]
	if len(words) == 3 && slices.Contains([]string{"bash", "sh", "zsh"}, filepath.Base(words[0])) &&
		slices.Contains([]string{"-c", "-lc"}, words[1]) {
		inner, _ := worker.SimpleCommands(words[2])
		return inner
	}
	return outer
}
