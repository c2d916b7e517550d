package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
)

// These are the contract's limits on a message, less one for the mark of a cut.
const (
	maxName    = 499
	maxSubject = 1999
	maxBody    = 49_999
)

// event is what a delivery says has happened.
type event struct {
	// name is such as "issues.opened". It may be empty.
	name string
	// isTest is set for the delivery with which a service tries a new hook.
	isTest bool

	agent, author, thread, subject, body string
	parameters                           json.RawMessage
}

// origin is the metadata of a hook's message.
type origin struct {
	Event    string `json:"event,omitempty"`
	Delivery string `json:"delivery"`
}

func (e event) request(action, deliveryID string) api.InboxSendRequest {
	clean := func(text string, limit int) string { return inbox.Shorten(strings.ToValidUTF8(text, "\ufffd"), limit) }
	subject := cmp.Or(strings.TrimSpace(e.subject), e.thread, "A delivery from "+e.agent)
	metadata, _ := json.Marshal(origin{Event: clean(e.name, maxName), Delivery: deliveryID}) // it holds only text
	return api.InboxSendRequest{
		From:   api.InboxFrom{Agent: e.agent, OnBehalfOf: clean(e.author, maxName)},
		Action: action, ThreadID: clean(e.thread, maxName), Subject: clean(subject, maxSubject),
		Body:       clean(e.body, maxBody),
		Parameters: e.parameters, Metadata: metadata,
	}
}

// objectOf returns a payload that is a JSON object within the depth that requests may have.
func objectOf(body []byte) (payload gjson.Result, isObject bool) {
	const maxDepth = 128
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true))
	for decoder.PeekKind() != 0 {
		if _, err := decoder.ReadToken(); err != nil || decoder.StackDepth() > maxDepth {
			return payload, false
		}
	}
	if !json.Valid(body) {
		return payload, false
	}
	payload = gjson.ParseBytes(bytes.TrimSpace(body))
	return payload, payload.IsObject()
}

// firstText returns the first of some paths that leads to text.
func firstText(payload gjson.Result, paths ...string) string {
	for _, path := range paths {
		if text := payload.Get(path).Str; strings.TrimSpace(text) != "" {
			return text
		}
	}
	return ""
}

// readStandard gives the whole payload as parameters, and looks for a subject and a text where services usually put them.
func readStandard(hookName string, body []byte) event {
	e := event{agent: hookName}
	payload, isObject := objectOf(body)
	if !isObject {
		e.body = string(body)
		return e
	}
	e.name, e.parameters = firstText(payload, "type", "event"), json.RawMessage(payload.Raw)
	e.subject = cmp.Or(firstText(payload, "subject", "title", "data.subject", "data.title"), e.name)
	e.body = firstText(payload, "body", "text", "message", "data.body", "data.text", "data.message", "data.description")
	return e
}

// topic is the parameters of a message about an issue, a pull request or a discussion.
type topic struct {
	Event      string   `json:"event"`
	Repository string   `json:"repository"`
	Number     int64    `json:"number"`
	URL        string   `json:"url"`
	Author     string   `json:"author"`
	Labels     []string `json:"labels,omitempty"`
}

// readGitHub makes one thread of an issue, a pull request or a discussion and its comments. Any other event keeps its whole
// payload as parameters.
func readGitHub(kind string, body []byte) event {
	if bytes.HasPrefix(body, []byte("payload=")) { // the content type that GitHub's form offers first
		fields, _ := url.ParseQuery(string(body))
		body = []byte(fields.Get("payload"))
	}
	e := event{agent: "GitHub", name: kind, isTest: kind == "ping"}
	payload, isObject := objectOf(body)
	if !isObject {
		e.subject, e.body = kind, string(body)
		return e
	}
	if action := payload.Get("action").Str; action != "" {
		e.name += "." + action
	}
	e.author = payload.Get("sender.login").Str
	repository := payload.Get("repository.full_name").Str
	for _, key := range []string{"issue", "pull_request", "discussion"} {
		if item := payload.Get(key); item.IsObject() {
			return e.about(item, payload, repository)
		}
	}
	e.subject, e.parameters = strings.TrimSuffix(e.name+" in "+repository, " in "), json.RawMessage(payload.Raw)
	return e
}

func (e event) about(item, payload gjson.Result, repository string) event {
	written := item
	for _, key := range []string{"review", "comment"} {
		if remark := payload.Get(key); remark.IsObject() {
			written = remark
		}
	}
	described := topic{
		Event: e.name, Repository: repository, Number: item.Get("number").Int(), URL: written.Get("html_url").Str,
		Author: written.Get("user.login").Str,
	}
	for _, label := range item.Get("labels.#.name").Array() {
		described.Labels = append(described.Labels, label.Str)
	}
	e.thread = fmt.Sprintf("%s#%d", repository, described.Number)
	e.subject, e.body = item.Get("title").Str, written.Get("body").Str
	e.parameters, _ = json.Marshal(described) // it holds only text and a number
	return e
}
