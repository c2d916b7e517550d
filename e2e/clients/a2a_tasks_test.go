package clients_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func rpcBody(method string, params object) string {
	return harness.JSON(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

func (s shop) call(method string, params object) gjson.Result {
	s.t.Helper()
	return gjson.Parse(s.Do(s.sender, "POST", "/.agent/a2a", rpcBody(method, params)).Body)
}

func (s shop) newTask(text string) string {
	s.t.Helper()
	return string(s.rpc(s.sender, "SendMessage", sending(text, object{"text": text}, nil)).Result.Task.ID)
}

func (s shop) followUp(id, text string) gjson.Result {
	s.t.Helper()
	request := sending(text, object{"text": text}, nil)
	request["message"].(object)["referenceTaskIds"] = []string{id}
	return s.call("SendMessage", request)
}

func (s shop) asStaff(method, path string, body any) {
	s.t.Helper()
	reply := s.Do(s.staff, method, path, harness.JSON(body))
	require.Less(s.t, reply.Status, 300, reply.Body)
}

func (s shop) answer(id string, response api.InboxRespondRequest) {
	s.t.Helper()
	s.asStaff("POST", "/.agent/inbox/"+id+"/respond", response)
}

func TestAStreamFollowsATaskToItsAnswerWithItsFiles(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	stream := s.Open(s.sender, "POST", "/.agent/a2a", rpcBody("SendStreamingMessage",
		sending("m1", object{"raw": "_-8", "filename": "a.bin"}, nil)))
	task := gjson.Get(stream.Event().Data, "result.task")
	id := task.Get("id").Str
	assert.Equal(t, "TASK_STATE_WORKING", task.Get("status.state").Str)
	stored := harness.Decode[api.InboxMessageDetail](t, s.Do(s.staff, "GET", "/v1/inbox/messages/"+id, ""), 200)
	assert.Equal(t, "\xff\xef", s.Do(s.staff, "GET", stored.Attachments[0].URL, "").Body)
	subscribed := s.Open(s.sender, "POST", "/.agent/a2a", rpcBody("SubscribeToTask", object{"id": id}))
	subscribed.Event()

	large := strings.Repeat("a", 1<<20)
	s.answer(id, api.InboxRespondRequest{Body: "Here.", Attachments: []api.InboxFile{
		{Name: "small.txt", Data: []byte("hi")}, {Name: "large.txt", Data: []byte(large)},
	}})
	for _, each := range []*harness.Stream{stream, subscribed} {
		rest := each.Rest()
		require.Len(t, rest, 2)
		parts := gjson.Get(rest[0].Data, "result.artifactUpdate.artifact.parts")
		assert.Equal(t, []string{"Here.", "aGk="}, []string{parts.Get("0.text").Str, parts.Get("1.raw").Str})
		assert.Len(t, s.Do(s.sender, "GET", strings.TrimPrefix(parts.Get("2.url").Str, s.URL), "").Body, len(large))
		assert.Equal(t, "TASK_STATE_COMPLETED", gjson.Get(rest[1].Data, "result.statusUpdate.status.state").Str)
	}
	ended := s.Open(s.sender, "POST", "/.agent/a2a", rpcBody("SubscribeToTask", object{"id": id}))
	assert.EqualValues(t, -32004, gjson.Get(ended.Event().Data, "error.code").Int())
}

func TestTasksAreCanceledClosedAndListedByTheirLastChange(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	answered, canceled, closed, waiting := s.newTask("One"), s.newTask("Two"), s.newTask("Three"), s.newTask("Four")
	s.asStaff("PATCH", "/v1/inbox/messages/"+closed, object{"closed": true})
	for range 2 {
		assert.Equal(t, "TASK_STATE_CANCELED", s.call("CancelTask", object{"id": canceled}).Get("result.status.state").Str)
	}
	s.answer(answered, api.InboxRespondRequest{Body: "Yes."})
	assert.EqualValues(t, -32002, s.call("CancelTask", object{"id": answered}).Get("error.code").Int())
	s.Do(s.staff, "PATCH", "/v1/inbox/messages/"+canceled, `{"closed": false}`).Refused(t, 409, "message_canceled")

	var listed []string
	for page := (object{"pageSize": 3}); page["pageToken"] != ""; {
		result := s.call("ListTasks", page).Get("result")
		for _, task := range result.Get("tasks").Array() {
			listed = append(listed, task.Get("id").Str+" "+task.Get("status.state").Str+task.Get("artifacts").Raw)
		}
		page["pageToken"] = result.Get("nextPageToken").Str
	}
	assert.Equal(t, []string{
		answered + " TASK_STATE_COMPLETED", canceled + " TASK_STATE_CANCELED", closed + " TASK_STATE_REJECTED",
		waiting + " TASK_STATE_WORKING",
	}, listed)
	assert.Equal(t, fmt.Sprintf("[%q]", closed),
		s.call("ListTasks", object{"status": "TASK_STATE_REJECTED"}).Get("result.tasks.#.id").Raw)

	s.asStaff("PATCH", "/v1/inbox/messages/"+closed, object{"closed": false})
	newest := s.call("ListTasks", object{}).Get("result.tasks.0")
	assert.Equal(t, closed+" TASK_STATE_WORKING", newest.Get("id").Str+" "+newest.Get("status.state").Str, "reopening is a change")
}

func TestATaskEndsWithTheAnswerToItsFollowUp(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	first := s.newTask("Charged twice")
	canceled := s.followUp(first, "Never mind.").Get("result.task.id").Str
	s.call("CancelTask", object{"id": canceled})
	s.answer(s.followUp(canceled, "On the Visa card.").Get("result.task.id").Str, api.InboxRespondRequest{Body: "Refunded."})
	for _, closed := range []bool{false, true} {
		s.asStaff("PATCH", "/v1/inbox/messages/"+first, object{"closed": closed})
		task := s.call("GetTask", object{"id": first}).Get("result")
		assert.Equal(t, []string{first, "TASK_STATE_COMPLETED", "Refunded."},
			[]string{task.Get("id").Str, task.Get("status.state").Str, task.Get("artifacts.0.parts.0.text").Str})
	}
	assert.Contains(t, s.followUp("msg_unknown", "And this?").Get("error.message").Str, "referenceTaskIds")
}

func TestEveryAnswerToAFollowUpIsPushedAndKeptInTheEarlierTask(t *testing.T) {
	t.Parallel()
	s := newShopWith(t, pushingToLoopback)
	url, posts := startPushEndpoint(t)
	first := s.newTask("Charged twice")
	s.call("CreateTaskPushNotificationConfig", object{"taskId": first, "id": "mine", "url": url})
	later := s.followUp(first, "On the Visa card.").Get("result.task.id").Str
	for _, step := range []struct{ id, body, want string }{
		{later, "10", `["10"]`}, {later, "100", `["10","100"]`}, {first, "Sorry", `["10","100","Sorry"]`},
	} {
		s.answer(step.id, api.InboxRespondRequest{Body: step.body})
		assert.Equal(t, step.want, (<-posts).body.Get("task.artifacts.#.parts.0.text").Raw)
		assert.Equal(t, step.want, s.call("GetTask", object{"id": first}).Get("result.artifacts.#.parts.0.text").Raw)
	}
}

type pushed struct {
	header http.Header
	body   gjson.Result
}

func startPushEndpoint(t *testing.T) (url string, posts chan pushed) {
	posts = make(chan pushed, 10)
	endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- pushed{r.Header, gjson.ParseBytes(body)}
	}))
	t.Cleanup(endpoint.Close)
	return endpoint.URL, posts
}

var pushingToLoopback = harness.Config{"callbacks": harness.Config{"allow_networks": []string{"127.0.0.0/8"}}}

func TestATasksOutcomeIsPushedWithTheSendersCredentials(t *testing.T) {
	t.Parallel()
	s := newShopWith(t, pushingToLoopback)
	url, posts := startPushEndpoint(t)
	request := sending("m1", object{"text": "Hello"}, nil)
	request["configuration"].(object)["taskPushNotificationConfig"] = object{
		"url": url, "token": "mine", "authentication": object{"scheme": "Bearer", "credentials": "let-me-in"},
	}
	id := s.call("SendMessage", request).Get("result.task.id").Str
	spare := object{"taskId": id, "id": "spare", "url": url + "/spare"}
	s.call("CreateTaskPushNotificationConfig", spare)
	assert.Equal(t, url+"/spare", s.call("GetTaskPushNotificationConfig", spare).Get("result.url").Str)
	s.call("DeleteTaskPushNotificationConfig", spare)
	assert.Len(t, s.call("ListTaskPushNotificationConfigs", object{"taskId": id}).Get("result.configs").Array(), 1)

	s.answer(id, api.InboxRespondRequest{Body: "Hello to you."})
	post := <-posts
	assert.Equal(t, []string{"application/a2a+json", "Bearer let-me-in", "mine"},
		[]string{
			post.header.Get("Content-Type"), post.header.Get("Authorization"), post.header.Get("A2A-Notification-Token"),
		})
	assert.Equal(t, "Hello to you.", post.body.Get("task.artifacts.0.parts.0.text").Str)
	assert.NotContains(t, s.Do(s.staff, "GET", "/v1/inbox/messages/"+id, "").Body, "let-me-in")

	s.call("CreateTaskPushNotificationConfig", spare)
	assert.Equal(t, "TASK_STATE_COMPLETED", (<-posts).body.Get("task.status.state").Str,
		"one that comes too late is told at once")
}

func TestAPushToAPrivateNameIsRefusedWhenItIsDialled(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	url, posts := startPushEndpoint(t)
	id := s.newTask("Hello")
	s.call("CreateTaskPushNotificationConfig",
		object{"taskId": id, "url": strings.Replace(url, "127.0.0.1", "localhost", 1)})
	s.answer(id, api.InboxRespondRequest{Body: "Hello."})
	harness.Eventually(t, "the push gives up", func() bool {
		return strings.Contains(s.Do(s.staff, "GET", "/v1/inbox/deliveries?kind=push&status=failed", "").Body, "not public")
	})
	assert.Empty(t, posts)
}

func TestAClientOfVersion03GetsATask(t *testing.T) {
	t.Parallel()
	s := newShopWith(t, pushingToLoopback)
	url, posts := startPushEndpoint(t)
	card := gjson.Parse(s.Do("", "GET", "/.well-known/agent-card.json", "").Body)
	assert.Equal(t, s.URL+"/.agent/a2a", card.Get("url").Str)
	task := s.call("message/send", object{
		"message": object{"kind": "message", "messageId": "m1", "role": "user", "parts": []object{
			{"kind": "text", "text": "Hello"}, {"kind": "file", "file": object{"name": "a.txt", "bytes": "aGk="}},
		}},
		"configuration": object{"blocking": false, "pushNotificationConfig": object{"url": url}},
	}).Get("result")
	id := task.Get("id").Str
	assert.Equal(t, []string{"task", "working"}, []string{task.Get("kind").Str, task.Get("status.state").Str})
	assert.Contains(t, s.Do(s.staff, "GET", "/v1/inbox/messages/"+id, "").Body, `"name":"a.txt"`)

	s.answer(id, api.InboxRespondRequest{StructuredData: []byte(`{"offer":9007199254740993}`)})
	for _, task := range []gjson.Result{(<-posts).body, s.call("tasks/get", object{"id": id}).Get("result")} {
		assert.Equal(t, "completed", task.Get("status.state").Str)
		assert.Equal(t, `{"offer":9007199254740993}`, task.Get("artifacts.0.parts.0.data").Raw)
	}
	assert.EqualValues(t, -32001, s.call("tasks/get", object{"id": "msg_gone"}).Get("error.code").Int())
}
