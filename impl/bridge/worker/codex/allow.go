package codex

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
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

// approves takes a command as Codex shows it, which is a shell and its script. Each command of
// the script must match a rule, and the script may do nothing but chain them.
func (l allowList) approves(command string) bool {
	outer, plain := simpleCommands(command)
	if !plain || len(outer) != 1 {
		return false
	}
	commands, words := outer, outer[0]
	if len(words) == 3 && slices.Contains([]string{"bash", "sh", "zsh"}, filepath.Base(words[0])) &&
		slices.Contains([]string{"-c", "-lc"}, words[1]) {
		commands, plain = simpleCommands(words[2])
	}
	if !plain {
		return false
	}
	for _, words := range commands {
		if !l.matches(strings.Join(words, " ")) {
			return false
		}
	}
	return true
}

func (l allowList) matches(command string) bool {
	return slices.ContainsFunc(l, func(rule *regexp.Regexp) bool { return rule.MatchString(command) })
}

// simpleCommands gives the words of each command. A plain script has no expansion, assignment,
// control flow, background job, or redirection but 2>&1.
func simpleCommands(script string) (commands [][]string, plain bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, false
	}
	plain = true
	var calls []*syntax.CallExpr
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Stmt:
			plain = plain && !node.Background
		case *syntax.Redirect:
			plain = plain && node.Op == syntax.DplOut && node.Word.Lit() == "1"
		case *syntax.CallExpr:
			calls = append(calls, node)
		default:
			plain = false
		}
		return true
	})
	if !plain {
		return nil, false
	}
	for _, call := range calls {
		words, err := expand.Fields(nil, call.Args...)
		if err != nil {
			return nil, false
		}
		commands = append(commands, words)
	}
	return commands, len(commands) > 0
}
