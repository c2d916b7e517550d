package inbox

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/models"
)

// Bridge is all that the inbox asks of the other half. Its work runs as the principal "inbox".
type Bridge interface {
	// Ask waits for a profile's answer in inference mode. It calls started with the job's id as soon as there is a job.
	Ask(ctx context.Context, profile string, request turn.Request, started func(jobID string) error) (string, error)
	// Prepare checks a handler's work, or refuses it with a problem.Error. A profile is given the request, and a workflow
	// those of the inputs that it names.
	Prepare(
		ctx context.Context, handler models.InboxHandler, request turn.Request, inputs map[string]string,
	) (Starter, error)
	// Cancel asks work to stop. It does nothing to work that has ended or been deleted.
	Cancel(ctx context.Context, work Work) error
	// Inspect refuses a handler that could not start, and returns the inputs of its workflow.
	Inspect(ctx context.Context, handler models.InboxHandler) (inputs []string, err error)
	// Personal reports whether a profile's CLI may add something of its user's to a prompt. It may read files.
	Personal(profile string) bool
}

// Starter begins prepared work in the background, or refuses with a problem.Error.
type Starter func(tx *models.Tx) (Work, error)

// Work is a job or a workflow run that was given a message's text. One of the two ids is set.
type Work struct {
	JobID string `json:"job_id,omitempty"`
	RunID string `json:"run_id,omitempty"`
}

// Quoted is a message as a model sees it. As JSON, it leaves a sender no way to write outside its own fields.
type Quoted struct {
	Agent      string          `json:"agent,omitempty"`
	OnBehalfOf string          `json:"on_behalf_of,omitempty"`
	Subject    string          `json:"subject,omitempty"`
	Body       string          `json:"body,omitempty"`
	Parameters json.RawMessage `json:"parameters,omitempty"`
	// Attachments are the names of its files. A model is not given their content.
	Attachments []string   `json:"attached_files_not_shown,omitempty"`
	Earlier     []Exchange `json:"earlier_in_this_thread,omitempty"`
	// Precedents are the texts of reusable answers, without the messages that they answered.
	Precedents []string `json:"our_answers_to_similar_messages,omitempty"`
}

// Exchange is an earlier message with its responses.
type Exchange struct {
	Message   string   `json:"message"`
	Responses []string `json:"our_responses,omitempty"`
}

// QuotedExchanges is how many earlier messages of its thread are quoted with a message.
const QuotedExchanges = 5

// JSON returns the text that a model is given.
func (q Quoted) JSON() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(q) // it holds only text, and JSON that was checked when the message came
	return strings.TrimSpace(text.String())
}

// AsUserTurn returns a conversation that consists of the message.
func (q Quoted) AsUserTurn() []turn.Message {
	return []turn.Message{{Role: turn.RoleUser, Parts: []turn.Part{{Text: q.JSON()}}}}
}
