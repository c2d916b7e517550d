package worker

import (
	"regexp"
	"slices"
	"strings"
)

// AllowList applies the Bash rules of Claude Code's syntax for other agents, so that one profile setting serves all:
// Bash(go vet ./...) is exact, Bash(go test:*) takes further arguments, and * is any text.
type AllowList []*regexp.Regexp

var bashRule = regexp.MustCompile(`(?s)^Bash(?:\((.*)\))?$`)

// NewAllowList leaves out the rules that are not for Bash.
func NewAllowList(rules []string) (list AllowList) {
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

// Approves requires each command of a plain script, as SimpleCommands gives them, to match a rule.
func (l AllowList) Approves(commands [][]string) bool {
	for _, words := range commands {
		command := strings.Join(words, " ")
		if !slices.ContainsFunc(l, func(rule *regexp.Regexp) bool { return rule.MatchString(command) }) {
			return false
		}
	}
	return len(commands) > 0
}
