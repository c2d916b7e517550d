package claude

import (
	"encoding/json"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

var unattended = worker.Decision{
	Text: "This job runs unattended, and nobody can approve this. Do without it, or say what you needed.",
}

// decide deals with a request for permission, which is also how the CLI asks a question. It has applied the allow list by
// then.
func (a *agent) decide(l *line) {
	switch {
	case l.Request.Subtype != "can_use_tool":
		a.refuse(l)
	case !a.asker.Attended():
		a.answerPermission(l, unattended)
	case l.Request.Tool == questionTool:
		questions := questionsIn(l.Request)
		a.asker.Ask(l.RequestID, questions, func(decisions []worker.Decision) {
			a.answerQuestions(l, questions, decisions)
		})
	default:
		asked := l.Request
		request := worker.Request{ToolID: asked.ToolID, Tool: asked.Tool, Input: asked.Input, Covers: kindsOf(asked)}
		a.asker.Ask(l.RequestID, []worker.Request{request}, func(decisions []worker.Decision) {
			a.lines.Push(&line{decided: func() { a.answerPermission(l, decisions[0]) }})
		})
	}
}

func (a *agent) answerPermission(l *line, decision worker.Decision) {
	if decision.Allowed {
		a.answer(l, controlAnswer{Behavior: "allow", UpdatedInput: l.Request.Input})
		return
	}
	a.tracker.Deny(worker.Denial{ToolID: l.Request.ToolID, Tool: l.Request.Tool, Input: l.Request.Input})
	a.answer(l, controlAnswer{Behavior: "deny", Message: decision.Text})
}

func kindsOf(asked controlRequest) []string {
	if asked.OnlyOnce {
		return nil
	}
	if file := fileUse(block{Name: asked.Tool, Input: asked.Input}); file != nil {
		if !filepath.IsAbs(file.Path) {
			return nil
		}
		if file.Operation == "read" {
			return []string{worker.FileKind("Read", file.Path)}
		}
		return []string{worker.FileKind("Edit", file.Path)}
	}
	if asked.Tool != "Bash" {
		return []string{asked.Tool}
	}
	var input struct {
		Command string `json:"command"`
	}
	_ = json.Unmarshal(asked.Input, &input) // without a command it has no kind
	commands, _ := worker.SimpleCommands(input.Command)
	return worker.CommandKinds(commands)
}

// questionsIn makes a request of each question, since the tool takes several at once.
func questionsIn(asked controlRequest) (questions []worker.Request) {
	for _, question := range gjson.GetBytes(asked.Input, "questions").Array() {
		request := worker.Request{
			ToolID: asked.ToolID, Tool: asked.Tool, Input: json.RawMessage(question.Raw),
			Question: question.Get("question").Str,
		}
		for _, label := range question.Get("options.#.label").Array() {
			request.Options = append(request.Options, label.Str)
		}
		questions = append(questions, request)
	}
	return questions
}

// answerQuestions runs the tool with the answers added to its input, which is how the CLI takes them.
func (a *agent) answerQuestions(l *line, questions []worker.Request, decisions []worker.Decision) {
	input := struct {
		Questions []json.RawMessage `json:"questions"`
		Answers   map[string]string `json:"answers"`
	}{Answers: map[string]string{}}
	for i, question := range questions {
		input.Questions = append(input.Questions, question.Input)
		input.Answers[question.Question] = decisions[i].Text
	}
	encoded, _ := json.Marshal(input) // it was decoded from JSON
	a.answer(l, controlAnswer{Behavior: "allow", UpdatedInput: encoded})
}
