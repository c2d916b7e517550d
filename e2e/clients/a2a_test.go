package clients_test

import (
	"encoding/json"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// shop is an inbox with one action, and the tokens of a sender and of its staff.
type shop struct {
	*harness.Server
	t             *testing.T
	sender, staff string
}

func newShop(t *testing.T) shop { return newShopWith(t, nil) }

func newShopWith(t *testing.T, inbox harness.Config) shop {
	server := harness.Serve(t, harness.Config{"inbox": inbox})
	quote := api.InboxActionRequest{
		Description: "Ask for a price", Email: "sales@example.com", AutoReply: "We answer within a day.",
		Parameters: json.RawMessage(
			`{"type":"object","required":["quantity"],"properties":{"quantity":{"type":"integer"}}}`),
	}
	put, err := server.Owner().PutInboxActionWithResponse(t.Context(), "quote", quote)
	require.NoError(t, err)
	require.Less(t, put.StatusCode(), 300, "%s", put.Body)
	return shop{server, t, server.Token("buyer", api.ScopeInboxSend), server.Token("staff", api.ScopeInboxManage)}
}

type rpcReply struct {
	Result struct{ Task a2a.Task }
	Error  struct {
		Code    int
		Message string
	}
}

func (s shop) rpc(token, method string, params object, headers ...string) rpcReply {
	s.t.Helper()
	body := harness.JSON(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	return harness.Decode[rpcReply](s.t, s.Do(token, "POST", "/.agent/a2a", body, headers...), 200)
}

func sending(id string, part, metadata object) object {
	return object{
		"message":       object{"messageId": id, "role": "ROLE_USER", "parts": []object{part}, "metadata": metadata},
		"configuration": object{"returnImmediately": true},
	}
}

func TestA2ATasksArePrivateAndRefusalsAreTheProtocols(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	hello := sending("m1", object{"text": "Hello"}, nil)
	task := s.rpc(s.sender, "SendMessage", hello).Result.Task
	assert.Equal(t, task.ID, s.rpc(s.sender, "SendMessage", hello).Result.Task.ID, "the same message is the same task")

	const invalid, notFound = -32602, -32001
	const unsupported, badContent, badVersion = -32004, -32005, -32009
	for name, c := range map[string]struct {
		reply rpcReply
		code  int
		words string
	}{
		"another sender's task": {
			s.rpc(s.Token("rival", api.ScopeInboxSend), "GetTask", object{"id": task.ID}), notFound, "",
		},
		"the owner asks":    {s.rpc(s.OwnerToken, "GetTask", object{"id": task.ID}), notFound, ""},
		"the owner cancels": {s.rpc(s.OwnerToken, "CancelTask", object{"id": task.ID}), notFound, ""},
		"the owner lists its pushes": {
			s.rpc(s.OwnerToken, "ListTaskPushNotificationConfigs", object{"taskId": task.ID}), notFound, "",
		},
		"a push to this machine": {
			s.rpc(s.sender, "CreateTaskPushNotificationConfig", object{"taskId": task.ID, "url": s.URL}), invalid,
			"not public",
		},
		"an extended card": {s.rpc(s.sender, "GetExtendedAgentCard", object{}), unsupported, ""},
		"another version": {
			s.rpc(s.sender, "GetTask", object{"id": task.ID}, "A2A-Version", "2.0"), badVersion, "1.0",
		},
		"a file by its URL": {
			s.rpc(s.sender, "SendMessage", sending("m2", object{"url": s.URL}, nil)), badContent, "fetches no URL",
		},
		"a damaged file":  {s.rpc(s.sender, "SendMessage", sending("m2", object{"raw": "%%"}, nil)), invalid, "base64"},
		"a misspelt file": {s.rpc(s.sender, "SendMessage", sending("m2", object{"Raw": "aGk="}, nil)), invalid, "spell"},
		"wrong parameters": {
			s.rpc(s.sender, "SendMessage",
				sending("m3", object{"data": object{"quantity": "few"}}, object{"action": "quote"})), invalid, "quantity",
		},
		"an id used before": {
			s.rpc(s.sender, "SendMessage", sending("m1", object{"text": "Other"}, nil)), invalid, "messageId was used",
		},
		"no message": {s.rpc(s.sender, "SendMessage", object{}), invalid, "messageId"},
	} {
		assert.Equal(t, c.code, c.reply.Error.Code, name)
		assert.Contains(t, c.reply.Error.Message, c.words, name)
	}

	card := harness.Decode[a2a.AgentCard](t, s.Do("", "GET", "/.well-known/agent-card.json", ""), 200)
	assert.Equal(t, a2a.AgentCapabilities{Streaming: true, PushNotifications: true}, card.Capabilities)
}

func TestA2AKeepsNumbersWholeAndAddsNoEmptyPart(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	const long = 9007199254740993
	id := string(s.rpc(s.sender, "SendMessage",
		sending("m1", object{"data": object{"quantity": long}}, object{"action": "quote", "order": long})).Result.Task.ID)
	stored := s.Do(s.staff, "GET", "/v1/inbox/messages/"+id, "").Body
	assert.Contains(t, stored, `"quantity":9007199254740993`)
	assert.Contains(t, stored, `"order":9007199254740993`)

	for _, answer := range []string{
		`{"body":"Soon."}`, `{"structured_data":{"offer":9007199254740993}}`, `{"structured_data":{}}`,
	} {
		require.Equal(t, 201, s.Do(s.staff, "POST", "/.agent/inbox/"+id+"/respond", answer).Status)
	}
	task := s.Do(s.sender, "POST", "/.agent/a2a",
		harness.JSON(object{"jsonrpc": "2.0", "id": 1, "method": "GetTask", "params": object{"id": id}})).Body
	assert.Equal(t, `[[{"text":"Soon."}],[{"data":{"offer":9007199254740993}}],[{"data":{}}]]`,
		gjson.Get(task, "result.artifacts.#.parts").Raw)
}

func TestAWaitingSendThatNobodyAnswersReturnsItsTask(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	waiting := sending("m1", object{"text": "Anybody there?"}, nil)
	delete(waiting, "configuration")
	assert.Equal(t, a2a.TaskStateWorking, s.rpc(s.sender, "SendMessage", waiting).Result.Task.Status.State)
}
