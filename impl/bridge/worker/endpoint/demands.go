package endpoint

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// demands are the changes to a request that some models insist on and others would refuse, by the words with which a model
// asks for each. The address cannot tell which it needs, since a proxy may stand before any of them.
var demands = map[string]func(*chatRequest){
	"'max_completion_tokens' instead": (*chatRequest).renameLimit,
	"thought_signature":               (*chatRequest).signCalls,
	"reasoning_content":               (*chatRequest).addBlankReasoning,
}

type modelDemand struct{ model, words string }

// sendChat sends a request again if its refusal makes a demand that it has not met yet.
func (w *Worker) sendChat(ctx context.Context, body chatRequest) (*http.Response, error) {
	met := map[string]bool{}
	meet := func(wanted func(words string) bool) (changed bool) {
		for words, change := range demands {
			if !met[words] && wanted(words) {
				change(&body)
				met[words], changed = true, true
			}
		}
		return changed
	}
	meet(func(words string) bool {
		_, known := w.known.Load(modelDemand{body.Model, words})
		return known
	})
	for {
		response, err := w.send(ctx, chatPath, body)
		if err == nil {
			for words := range met {
				w.known.Store(modelDemand{body.Model, words}, true)
			}
			return response, nil
		}
		refusal, ok := errors.AsType[*turn.Failure](err)
		if !ok || refusal.Code != turn.FailRejected || !meet(func(words string) bool { return strings.Contains(refusal.Message, words) }) {
			return nil, err
		}
	}
}

func (r *chatRequest) renameLimit() {
	r.MaxTokens, r.MaxCompletionTokens = 0, max(r.MaxTokens, r.MaxCompletionTokens)
}

// signCalls gives Gemini the value that Google documents for a call whose signature is not known. A history keeps none.
func (r *chatRequest) signCalls() {
	for _, said := range r.Messages {
		if len(said.Calls) > 0 { // only the first of a message's calls has one
			said.Calls[0].Extra = json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)
		}
	}
}

// addBlankReasoning gives DeepSeek the least that it takes in place of a model's earlier reasoning, which a history does not keep.
func (r *chatRequest) addBlankReasoning() {
	for i, said := range r.Messages {
		if said.Role == turn.RoleAssistant {
			r.Messages[i].Reasoning = " "
		}
	}
}
