package codex

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// allowList gives Codex the Bash rules of Claude Code's syntax, so that one profile setting serves
// both: Bash(go vet ./...) is exact, Bash(go test:*) takes further arguments, and * is any text.
type allowList []*regexp.Regexp

var bashRule = regexp.MustCompile(`(?s)^Bash(?:\((.*)\))?$`)

func newAllowList(rules []string) (list allowList) {
	for _, rule := range rules {
		match := bashRule.FindStringSubmatch(strings.TrimSpace(rule))
		if match == nil {
			continue
		}
		pattern, rest := match[1], ""
		if pattern == "" {
			pattern = "*"
		} else if strings.HasSuffix(pattern, ":*") || strings.HasSuffix(pattern, " *") {
			pattern, rest = pattern[:len(pattern)-len(":*")], "( .*)?"
		}
		list = append(list, regexp.MustCompile("(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+rest+"$"))
	}
	return list
}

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

// approves requires each command of the script to match a rule.
func (l allowList) approves(command string) bool {
	commands := commandsIn(command)
	for _, words := range commands {
		if !l.matches(strings.Join(words, " ")) {
			return false
		}
	}
	return len(commands) > 0
}

func (l allowList) matches(command string) bool {
	return slices.ContainsFunc(l, func(rule *regexp.Regexp) bool { return rule.MatchString(command) })
}
