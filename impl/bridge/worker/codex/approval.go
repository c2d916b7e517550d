package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// permission is one of Codex's requests for approval, with the two results that it can be given.
type permission struct {
	worker.Request
	yes, no string
	// grantable is false for a request that needs more than a yes.
	grantable bool
}

// decide answers a request of Codex's. A command on the allow list is approved. All else is put to a person, or denied.
func (a *agent) decide(request *message) {
	p := &request.Params
	if request.Method == "item/tool/requestUserInput" && a.asker.Attended() {
		a.askQuestions(request)
		return
	}
	asked, known := a.permissionIn(request)
	reply := func(allowed bool) {
		result := asked.yes
		if !allowed {
			result = asked.no
			a.tracker.Deny(worker.Denial{ToolID: asked.ToolID, Tool: asked.Tool, Input: asked.Input})
		}
		a.conn.send(outgoing{ID: request.ID, Result: json.RawMessage(result)})
	}
	switch {
	case !known:
		a.conn.refuse(request)
	case asked.Tool == commandTool && a.isInFolder(p.Dir) && a.allow.Approves(commandsIn(p.Command)):
		reply(true)
	case !a.asker.Attended() || !asked.grantable:
		reply(false)
	default:
		a.asker.Ask(string(request.ID), []worker.Request{asked.Request}, func(decisions []worker.Decision) {
			if !decisions[0].Allowed {
				a.tellModel(p, decisions[0].Text)
			}
			a.messages.Push(&message{decided: func() { reply(decisions[0].Allowed) }})
		})
	}
}

func (a *agent) isInFolder(dir string) bool {
	below, err := filepath.Rel(a.dir, dir)
	return err == nil && filepath.IsLocal(below)
}

func (a *agent) permissionIn(request *message) (asked permission, known bool) {
	p := &request.Params
	input := toolInput{
		Command: p.Command, Dir: p.Dir, Reason: p.Reason, Network: p.Network, MorePermissions: p.MorePermissions,
	}
	asked = permission{yes: `{"decision":"accept"}`, no: `{"decision":"decline"}`, grantable: true}
	switch request.Method {
	case "item/commandExecution/requestApproval":
		asked.Tool = commandTool
		if cmp.Or(p.Kind, "command") == "command" && p.Network == nil && p.MorePermissions == nil && a.isInFolder(p.Dir) {
			asked.Covers = worker.CommandKinds(commandsIn(p.Command))
		}
	case "item/fileChange/requestApproval":
		asked.Tool, input.Changes = patchTool, a.changes[p.ItemID]
		asked.Covers = changeKinds(input.Changes)
	case "item/permissions/requestApproval":
		asked.Tool, input.Permissions = "request_permissions", p.Permissions
		asked.yes = `{"permissions":` + string(encode(p.Permissions)) + `,"scope":"turn"}`
		asked.no = `{"permissions":{},"scope":"turn"}`
	case "mcpServer/elicitation/request":
		asked.Tool, input.Prompt = "mcp__"+p.Server, p.Message
		asked.yes, asked.no = `{"action":"accept","content":{}}`, `{"action":"decline","content":null}`
		asked.grantable = len(p.Form.Required) == 0
	default:
		return asked, false
	}
	asked.ToolID, asked.Input = p.ItemID, encode(input)
	return asked, true
}

func changeKinds(changes []fileChange) (kinds []string) {
	for _, change := range changes {
		kinds = append(kinds, worker.FileKind("Edit", change.Path))
		if change.Kind.MovedTo != "" {
			kinds = append(kinds, worker.FileKind("Edit", change.Kind.MovedTo))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(kinds)))
}

// tellModel adds a message to the turn that made a request, because a refusal has no place for its reason. If Codex does
// not take the message, the refusal stands without it.
func (a *agent) tellModel(request *params, text string) {
	ctx, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	_, _ = a.conn.call(ctx, "turn/steer", turnParams{
		ThreadID: request.ThreadID, SteeredTurn: request.TurnID, Input: []content{{Type: "text", Text: &text}},
	})
}

func (a *agent) askQuestions(request *message) {
	var questions []worker.Request
	for _, input := range request.Params.Questions {
		question := worker.Request{
			ToolID: request.Params.ItemID, Tool: "request_user_input", Input: input,
			Question: gjson.GetBytes(input, "question").Str,
		}
		for _, label := range gjson.GetBytes(input, "options.#.label").Array() {
			question.Options = append(question.Options, label.Str)
		}
		questions = append(questions, question)
	}
	a.asker.Ask(string(request.ID), questions, func(decisions []worker.Decision) {
		type answer struct {
			Answers []string `json:"answers"`
		}
		byID := map[string]answer{}
		for i, question := range questions {
			byID[gjson.GetBytes(question.Input, "id").Str] = answer{[]string{decisions[i].Text}}
		}
		a.conn.send(outgoing{ID: request.ID, Result: encode(map[string]map[string]answer{"answers": byID})})
	})
}
