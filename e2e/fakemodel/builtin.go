package fakemodel

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Shell replies by running a command with the CLI's own shell tool.
func Shell(command string) Reply { return shell(command, false) }

// ShellOutsideSandbox is Shell, except that Codex is asked to lift its sandbox, which needs approval.
func ShellOutsideSandbox(command string) Reply { return shell(command, true) }

func shell(command string, escalate bool) Reply {
	// A login shell would bring back the machine's own PATH.
	codex := object{"cmd": command, "login": false, "yield_time_ms": 30_000}
	if escalate {
		codex["sandbox_permissions"], codex["justification"] = "require_escalated", "It needs more than the sandbox allows."
	}
	reply := builtin(call("Bash", object{"command": command}), call("exec_command", codex))
	forCLI := reply.Calls[0].builtin
	reply.Calls[0].builtin = func(r *Request) Call {
		if r.Dialect == Scripted && escalate {
			return call("Bash", object{"command": command, "escalate": true})
		}
		return forCLI(r)
	}
	return reply
}

// ShellInBackground replies by starting a command and not waiting for it, as far as the CLI lets a model do that.
func ShellInBackground(command string) Reply {
	codex := call("exec_command", object{"cmd": command, "login": false, "yield_time_ms": 250})
	reply := builtin(call("Bash", object{"command": command}), codex)
	inForeground := reply.Calls[0].builtin
	reply.Calls[0].builtin = func(r *Request) Call {
		if bash, _ := r.Tool("Bash"); strings.Contains(string(bash.Schema), `"run_in_background"`) {
			return call("Bash", object{"command": command, "run_in_background": true})
		}
		return inForeground(r)
	}
	return reply
}

// WriteFile replies by creating a file with the CLI's own file tool. The path is absolute, and
// the content ends in a line break.
func WriteFile(path, content string) Reply {
	lines := "+" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
	patch := fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n%s\n*** End Patch\n", path, lines)
	return builtin(
		call("Write", object{"file_path": path, "content": content}),
		Call{Name: "apply_patch", Arguments: patch, freeform: true},
	)
}

// AskUser replies by putting a question to the user, with two options.
func AskUser(question, first, second string) Reply {
	options := []object{{"label": first, "description": "The first."}, {"label": second, "description": "The second."}}
	asked := object{"question": question, "header": "Choice", "options": options}
	return Reply{Calls: []Call{{builtin: func(r *Request) Call {
		switch r.Dialect {
		case Scripted:
			return call("Ask", asked)
		case Responses:
			return call("request_user_input", object{"questions": []object{
				{"id": "choice", "question": question, "header": "Choice", "options": options},
			}})
		default:
			return call("AskUserQuestion", object{"questions": []object{
				{"question": question, "header": "Choice", "options": options, "multiSelect": false},
			}})
		}
	}}}}
}

// Delegate replies by starting a subagent. A Claude profile needs Agent among its tools.
func Delegate(name, prompt string) Reply {
	return builtin(
		call("Agent", object{
			"description": name, "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": false,
		}),
		call("spawn_agent", object{"task_name": name, "message": prompt, "fork_turns": "none"}),
	)
}

func call(name string, arguments object) Call {
	text, _ := json.Marshal(arguments)
	return Call{Name: name, Arguments: string(text)}
}

func builtin(claude, codex Call) Reply {
	return Reply{Calls: []Call{{builtin: func(r *Request) Call {
		_, direct := r.Tool(codex.Name)
		_, scripted := r.Tool("exec")
		switch {
		case r.Dialect == Chat || r.Dialect == Gemini:
			return forACP(r.Dialect, claude)
		case r.Dialect != Responses:
			return claude
		case direct || !scripted:
			return codex
		}
		// Most Codex models reach their tools only from JavaScript.
		argument := []byte(codex.Arguments)
		if codex.freeform {
			argument, _ = json.Marshal(codex.Arguments)
		}
		script := fmt.Sprintf("// @exec: {\"yield_time_ms\": 120000}\ntext(await tools.%s(%s))", codex.Name, argument)
		return Call{Name: "exec", Arguments: script, freeform: true}
	}}}}
}

// forACP turns a call of Claude Code's Bash or Write into OpenCode's or Gemini CLI's.
func forACP(dialect Dialect, claude Call) Call {
	if dialect == Gemini {
		claude.Name = map[string]string{"Bash": "run_shell_command", "Write": "write_file"}[claude.Name]
		return claude
	}
	return Call{Name: strings.ToLower(claude.Name), Arguments: strings.Replace(claude.Arguments, `"file_path"`, `"filePath"`, 1)}
}
