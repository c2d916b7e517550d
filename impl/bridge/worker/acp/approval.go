package acp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

var cancelled = acp.RequestPermissionOutcome{Cancelled: &acp.RequestPermissionOutcomeCancelled{}}

// approvals is the part of a session that answers the agent's requests for permission.
type approvals struct {
	asker *worker.Asker
	// asked counts the requests that were put to a person, and open has the replies of those that wait, by that count.
	asked int
	open  map[string]chan<- acp.RequestPermissionOutcome
	// cancelling is true from asking the agent to end its turn until the next prompt.
	cancelling bool
	// unheardDenials are the denials that the agent has not got over. The protocol has no place for a reason, and some agents end
	// their turn at a denial, so these make a further prompt.
	unheardDenials []string
}

func (s *session) decide(ctx context.Context, request acp.RequestPermissionRequest, reply chan<- acp.RequestPermissionOutcome) error {
	if s.cancelling || !s.prompting {
		reply <- cancelled
		return nil
	}
	use, err := s.tool(request.ToolCall.ToolCallId)
	if err != nil {
		reply <- cancelled
		return err
	}
	asked := use.with(request.ToolCall)
	asked.id = request.ToolCall.ToolCallId
	s.reportTool(use, asked)
	question := worker.Request{ToolID: string(asked.id), Tool: asked.name(), Input: asked.described(), Covers: s.covers(asked)}
	deny := func(why string) {
		s.tracker.Deny(worker.Denial{ToolID: question.ToolID, Tool: question.Tool, Input: question.Input})
		s.unheardDenials = append(s.unheardDenials, fmt.Sprintf("Your request %.300q was not carried out. %s", asked.title, why))
	}
	switch {
	case s.allowsUnasked(asked):
		reply <- choose(request.Options, acp.PermissionOptionKindAllowOnce)
	case !s.asker.Attended():
		deny("It needs a permission, and nobody is there to give one. Do without it, or say what you needed.")
		reply <- choose(request.Options, acp.PermissionOptionKindRejectOnce)
	default:
		s.ask(ctx, question, reply, func(decision worker.Decision) {
			if decision.Allowed {
				reply <- choose(request.Options, acp.PermissionOptionKindAllowOnce)
				return
			}
			deny(decision.Text)
			s.cancel() // so that the model hears the reason before it does anything else
			reply <- cancelled
		})
	}
	return nil
}

// ask puts a request to a person. Unless the agent or a cancel withdraws it first, decided runs as an event.
func (s *session) ask(
	ctx context.Context, question worker.Request, reply chan<- acp.RequestPermissionOutcome, decided func(worker.Decision),
) {
	s.asked++
	key := strconv.Itoa(s.asked)
	if s.open == nil {
		s.open = map[string]chan<- acp.RequestPermissionOutcome{}
	}
	s.open[key] = reply
	context.AfterFunc(ctx, func() {
		s.events.Push(func(s *session) error {
			s.withdraw(key)
			return nil
		})
	})
	s.asker.Ask(key, []worker.Request{question}, func(decisions []worker.Decision) {
		s.events.Push(func(s *session) error {
			if s.open[key] != nil {
				delete(s.open, key)
				decided(decisions[0])
			}
			return nil
		})
	})
}

func (a *approvals) withdraw(key string) {
	a.asker.Withdraw(key)
	if reply := a.open[key]; reply != nil {
		delete(a.open, key)
		reply <- cancelled
	}
}

func (a *approvals) withdrawAll() {
	for key := range a.open {
		a.withdraw(key)
	}
}

// modelAnswered notes that the model has been heard from since any denial.
func (a *approvals) modelAnswered() {
	if !a.cancelling {
		a.unheardDenials = nil
	}
}

// afterDenials returns the prompt with which the agent goes on, or nil if its turn is over.
func (s *session) afterDenials() []acp.ContentBlock {
	unheardDenials := s.unheardDenials
	s.unheardDenials, s.cancelling = nil, false
	clear(s.tools)
	if len(unheardDenials) == 0 {
		return nil
	}
	return []acp.ContentBlock{acp.TextBlock(strings.Join(unheardDenials, "\n") + "\nCarry on with the task.")}
}

// choose never takes a lasting option, which the agent might save in the user's own settings.
func choose(options []acp.PermissionOption, kind acp.PermissionOptionKind) acp.RequestPermissionOutcome {
	for _, option := range options {
		if option.Kind == kind {
			return acp.RequestPermissionOutcome{Selected: &acp.RequestPermissionOutcomeSelected{OptionId: option.OptionId}}
		}
	}
	return cancelled
}

// ownSettings matches the files through which an agent could widen its own rights, or have git run a command.
var ownSettings = regexp.MustCompile(`(?i)(^|/)(\.git|\.gemini|\.opencode|\.claude|\.codex|\.mcp\.json|opencode\.jsonc?)(/|$)`)

func (s *session) allowsUnasked(use toolUse) bool {
	paths := use.paths()
	all := func(allowed func(string) bool) bool {
		return len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return !allowed(path) })
	}
	switch {
	case s.settings.Permissions == worker.PermissionsBypass:
		return true
	case use.kind == acp.ToolKindExecute:
		return s.allow.Approves(s.commands(use))
	case all(func(path string) bool { return s.below(s.request.GivenDir, path) != "" }):
		return !use.changesFiles()
	case use.kind == acp.ToolKindMove && len(paths) < 2: // one end of it is unknown
		return false
	case use.changesFiles():
		return all(func(path string) bool {
			inside := s.below(s.request.Dir, path)
			return inside != "" && inside != "." && !ownSettings.MatchString(inside)
		})
	default:
		return false // an agent that asks before it reads has a reason, such as a file of secrets
	}
}

// commands are the words of each command in a plain script that runs in the job's folder.
func (s *session) commands(use toolUse) [][]string {
	for _, field := range []string{"cwd", "workdir", "dir_path"} {
		if dir := gjson.GetBytes(use.input, field).Str; dir != "" && s.below(s.request.Dir, dir) == "" {
			return nil
		}
	}
	commands, _ := worker.SimpleCommands(use.command())
	return commands
}

func (s *session) covers(use toolUse) []string {
	if paths := use.paths(); use.kind == acp.ToolKindEdit && len(paths) == 1 && filepath.IsAbs(paths[0]) {
		return []string{worker.FileKind("Edit", paths[0])}
	}
	return worker.CommandKinds(s.commands(use))
}

// below returns a path relative to a folder, with its links resolved. It is empty if the path leads out of the folder.
func (s *session) below(folder, path string) string {
	// The agent may expand a ~, and after a link .. leads somewhere else.
	if folder == "" || strings.HasPrefix(path, "~") || slices.Contains(strings.Split(path, "/"), "..") {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.request.Dir, path)
	}
	folder, path = resolve(folder), resolve(path)
	relative, err := filepath.Rel(folder, path)
	if folder == "" || path == "" || err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return relative
}

// resolve follows the links in a path of which only the start need exist. It is empty for a link that leads nowhere.
func resolve(path string) string {
	if _, err := os.Lstat(path); err == nil {
		resolved, _ := filepath.EvalSymlinks(path)
		return resolved
	}
	parent := resolve(filepath.Dir(path))
	if parent == "" {
		return ""
	}
	return filepath.Join(parent, filepath.Base(path))
}
