package worker

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// SimpleCommands gives the words of each command. A plain script has no expansion, assignment,
// control flow, background job, or redirection but 2>&1.
func SimpleCommands(script string) (commands [][]string, plain bool) {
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

var (
	// launchers run whatever their arguments say, so to allow their kind would allow everything.
	launchers = regexp.MustCompile(`^((ba|da|z|k|fi)?sh|env|eval|exec|command|builtin|source|\.|sudo|doas|su|ssh|xargs|` +
		`find|time|timeout|nice|nohup|setsid|watch|awk|sed|python[\d.]*|node|perl|ruby|php)$`)
	// withVerbs are the programs whose first argument says what they do.
	withVerbs = strings.Fields("apt apt-get aws brew bun bundle cargo composer deno docker dotnet gcloud gem gh git go " +
		"gradle helm kubectl make mvn npm npx pip pip3 pnpm podman poetry systemctl terraform uv uvx yarn")
	plainWord = regexp.MustCompile(`^[\w./][\w./@+-]*$`)
)

// CommandKinds is a Request's Covers for the commands of a plain script.
func CommandKinds(commands [][]string) (kinds []string) {
	for _, words := range commands {
		if len(words) == 0 || !plainWord.MatchString(words[0]) || launchers.MatchString(filepath.Base(words[0])) {
			return nil
		}
		kind := words[0]
		if slices.Contains(withVerbs, filepath.Base(kind)) {
			if len(words) < 2 || !plainWord.MatchString(words[1]) {
				return nil
			}
			kind += " " + words[1]
		}
		kinds = append(kinds, "Bash("+kind+":*)")
	}
	return slices.Compact(slices.Sorted(slices.Values(kinds)))
}

// FileKind is the kind of reading or changing a file: doing the same to any file in that very folder.
func FileKind(tool, path string) string {
	return tool + "(" + filepath.Join(filepath.Dir(filepath.Clean(path)), "*") + ")"
}
