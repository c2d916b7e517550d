package inboxadmin

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/yamlfile"
	"github.com/switchboard/switchboard/models"
)

// ExportInboxActions writes the actions as YAML.
func (h Handlers) ExportInboxActions(
	context.Context, inboxadminapi.ExportInboxActionsRequestObject,
) (inboxadminapi.ExportInboxActionsResponseObject, error) {
	actions, err := h.Catalog.Actions()
	if err != nil {
		return nil, err
	}
	byName := &yaml.Node{Kind: yaml.MappingNode}
	for _, action := range actions {
		encoded, err := json.Marshal(h.actionView(action))
		if err != nil {
			return nil, err
		}
		fields := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range exported {
			if value := gjson.GetBytes(encoded, key); value.Exists() && value.Raw != "[]" && value.Raw != `""` {
				fields.Content = append(fields.Content, yamlfile.Text(key), yamlfile.FromJSON(value))
			}
		}
		byName.Content = append(byName.Content, yamlfile.Text(action.Name), fields)
	}
	file, err := yamlfile.Encode(map[string]*yaml.Node{"actions": byName})
	return inboxadminapi.ExportInboxActions200ApplicationYamlResponse{Body: file, ContentLength: int64(file.Len())}, err
}

// exported is the fields of an action that an import takes, in the order that reads best.
var exported = []string{
	"description", "email", "webhook_url", "auto_reply", "repliers", "answer_within", "escalate_to", "handler",
	"parameters", "response_schema", "examples",
}

// ImportInboxActions reads actions from YAML.
func (h Handlers) ImportInboxActions(
	ctx context.Context, request inboxadminapi.ImportInboxActionsRequestObject,
) (inboxadminapi.ImportInboxActionsResponseObject, error) {
	defer h.Learner.AwaitImport(ctx)
	file, err := readText(request.Body)
	if err != nil {
		return nil, err
	}
	entries, err := readActionFile(file)
	if err != nil {
		return nil, problem.Invalid("%.500s.", err)
	}
	actions := make([]models.InboxAction, len(entries))
	for i, entry := range entries {
		if actions[i], err = h.checkEntry(ctx, entry); err != nil {
			fault := *problem.From(err)
			fault.Message = place(entry) + ": " + fault.Message
			return nil, &fault
		}
	}
	deleted, err := h.Catalog.SaveActions(ctx, actions, gateway.Or(request.Params.Prune, false))
	saved := gateway.Each(actions, func(a models.InboxAction) string { return a.Name })
	return inboxadminapi.ImportInboxActions200JSONResponse{Saved: saved, Deleted: append([]string{}, deleted...)}, err
}

func (h Handlers) checkEntry(ctx context.Context, entry yamlfile.Entry) (action models.InboxAction, err error) {
	put := h.Contract["PUT /v1/inbox/actions/:name"]
	if err := put.ValidateParameters(&http.Request{URL: &url.URL{}}, map[string]string{"name": entry.Key}); err != nil {
		return action, problem.Invalid("A name is 1 to 64 letters, digits, _ or -.")
	}
	body, err := put.ValidateBody(entry.JSON)
	if err != nil {
		return action, err
	}
	var given api.InboxActionRequest
	if err := json.Unmarshal(body.Data, &given); err != nil {
		return action, err
	}
	action = actionFrom(entry.Key, given)
	return action, h.Catalog.CheckAction(ctx, &action)
}

// ImportInboxExamples reads examples from CSV.
func (h Handlers) ImportInboxExamples(
	ctx context.Context, request inboxadminapi.ImportInboxExamplesRequestObject,
) (inboxadminapi.ImportInboxExamplesResponseObject, error) {
	defer h.Learner.AwaitImport(ctx)
	file, err := readText(request.Body)
	if err != nil {
		return nil, err
	}
	rows, err := readExamples(file)
	if err != nil {
		return nil, problem.Invalid("%.500s.", err)
	}
	texts := map[string][]string{}
	for _, row := range rows {
		action, err := h.Catalog.Action(row.action)
		if err != nil {
			return nil, problem.Invalid("line %d: there is no action named %.100q. Create it first, or correct the row.",
				row.line, row.action)
		}
		texts[action.Name] = append(texts[action.Name], row.text)
	}
	added, err := h.Catalog.AddExamples(ctx, texts)
	return inboxadminapi.ImportInboxExamples200JSONResponse{Added: added, AlreadyKnown: len(rows) - added}, err
}

// readText takes UTF-8, or UTF-16 with its byte order mark.
func readText(body io.Reader) ([]byte, error) {
	text, err := io.ReadAll(transform.NewReader(body, unicode.BOMOverride(transform.Nop)))
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, problem.Invalid(
			`The file is not UTF-8 text, or holds a NUL byte. Save it with that encoding: in a spreadsheet, as "CSV UTF-8".`)
	}
	return text, nil
}
