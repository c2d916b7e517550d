package scripted

import (
	"cmp"
	"context"
	"strings"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// Infer sends the request to the model as it is.
func (w Worker) Infer(ctx context.Context, call worker.Inference) (turn.Answer, error) {
	answer := turn.AnswerBuilder{Emit: call.Emit}
	reply, err := w.ask(ctx, w.requestFor(call.Request), func(event turn.Event) error {
		answer.Add(event)
		return nil
	}, call.ReportQuota)
	if err != nil {
		return turn.Answer{}, err
	}
	for _, c := range reply.Calls {
		answer.AddCall(turn.Call{ID: c.ID, Name: c.Name, Arguments: c.Arguments})
	}
	return answer.Answer(reply.Stop == fakemodel.StopLength, usageOf(reply)), nil
}

func (w Worker) requestFor(r turn.Request) fakemodel.Request {
	request := fakemodel.Request{
		Model: cmp.Or(r.Model, w.settings.Model), System: strings.Join(r.System, "\n"), Schema: r.Format.Schema,
		Effort: r.Effort, MaxTokens: r.MaxTokens, Temperature: r.Temperature, TopP: r.TopP,
	}
	for _, tool := range r.Tools {
		request.Tools = append(request.Tools,
			fakemodel.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Parameters})
	}
	for _, message := range r.Messages {
		addMessage(&request, message)
	}
	return request
}

func addMessage(request *fakemodel.Request, message turn.Message) {
	var texts, images []string
	for _, part := range message.Parts {
		if part.Image != nil {
			images = append(images, "data:"+part.Image.MediaType+";base64,"+part.Image.Data)
		} else if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	if message.Role == turn.RoleTool {
		user := request.Turn("user")
		user.Results = append(user.Results, fakemodel.Result{CallID: message.CallID, Text: message.Text(), Images: images})
		return
	}
	side := request.Turn(string(message.Role))
	side.Texts = append(side.Texts, texts...)
	side.Images = append(side.Images, images...)
	for _, c := range message.Calls {
		side.Calls = append(side.Calls, fakemodel.Call{ID: c.ID, Name: c.Name, Arguments: c.Arguments})
	}
}
