package inbox_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

// bounded posts a body of undeclared length, and requires an answer in good time and within a cap on memory.
func (s *site) bounded(path, contentType string, body io.Reader) harness.Reply {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), harness.Patience)
	defer cancel()
	request := s.Request(ctx, s.OwnerToken, http.MethodPost, path, "", "Content-Type", contentType)
	request.Body, request.ContentLength, request.GetBody = io.NopCloser(body), -1, nil
	response, err := s.HTTP().Do(request)
	require.NoError(s.t, err, path)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)

	const capKiB = 2 << 20                                             // the race detector multiplies what the server needs
	status, _ := os.ReadFile(fmt.Sprint("/proc/", s.PID(), "/status")) // only Linux has it
	if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); peak != nil {
		kib, _ := strconv.Atoi(string(peak[1]))
		require.Less(s.t, kib, capKiB, path)
	}
	return harness.Reply{Status: response.StatusCode, Body: string(text)}
}

func (s *site) postText(path, contentType, body string) harness.Reply {
	s.t.Helper()
	return s.bounded(path, contentType, strings.NewReader(body))
}

func TestTextIsTakenUpToItsLimitAndNoFurther(t *testing.T) {
	t.Parallel()
	s := newProcessSite(t, nil)
	respond := "/.agent/inbox/" + s.ask("Hello") + "/respond"
	for _, field := range []struct {
		name       string
		limit      int
		path, body string
	}{
		{"subject", 2000, "/.agent/inbox", `{"from":{"agent":"a"},"subject":"%s"}`},
		{"body", 50_000, "/.agent/inbox", `{"from":{"agent":"a"},"subject":"s","body":"%s"}`},
		{"thread_id", 500, "/.agent/inbox", `{"from":{"agent":"a"},"subject":"s","thread_id":"%s"}`},
		{"from.agent", 500, "/.agent/inbox", `{"from":{"agent":"%s"},"subject":"s"}`},
		{"body", 50_000, respond, `{"body":"%s"}`},
		{"body", 50_000, "/v1/inbox/classify", `{"subject":"s","body":"%s"}`},
	} {
		with := func(characters int) harness.Reply {
			var text strings.Builder
			for i := range characters { // each a word of its own, of four bytes
				text.WriteRune(rune(0x20000 + i%40_000))
			}
			return s.postText(field.path, "application/json", fmt.Sprintf(field.body, text.String()))
		}
		assert.Less(t, with(field.limit).Status, http.StatusMultipleChoices, field.name)
		for _, over := range []int{field.limit + 1, 250_000} {
			assert.Regexp(t, fmt.Sprint(field.name, ".* ", field.limit, " characters"), with(over).
				Refused(t, 400, "invalid_request").Message)
		}
	}
	assert.Len(t, s.list(api.ListInboxMessagesParams{Q: new("\U00020400")}), 3, "the long ones are searched too")
}

type endless byte

func (e endless) Read(into []byte) (int, error) {
	for i := range into {
		into[i] = byte(e)
	}
	return len(into), nil
}

func TestABodyIsTakenUpToItsLimitAndAnEndlessOneIsCutOff(t *testing.T) {
	t.Parallel()
	s := newProcessSite(t, nil)
	for _, route := range []struct {
		path, contentType, start string
		padding                  endless
		limit                    int64
		long                     bool
	}{
		{"/.agent/inbox", "application/json", `{"from":{"agent":"a"},"subject":"s"}`, ' ', 24 << 20, true},
		{"/v1/inbox/import/actions", "application/yaml", "actions: {}\n#", 'x', 8 << 20, true},
		{"/v1/inbox/examples", "text/csv", "text,action\n", ' ', 8 << 20, true},
		{"/v1/inbox/mail", "message/rfc822", "From: a@example.com\n\n", '\n', 32 << 20, true},
	} {
		of := func(size int64) harness.Reply {
			return s.bounded(route.path, route.contentType,
				io.LimitReader(io.MultiReader(strings.NewReader(route.start), route.padding), size))
		}
		if shared.Long() || !route.long {
			assert.Equal(t, http.StatusOK, of(route.limit).Status, route.path)
		}
		for _, over := range []int64{route.limit + 1, 1 << 50} {
			assert.Contains(t, of(over).Refused(t, 413, "request_too_large").Message, fmt.Sprint(route.limit))
		}
	}
}

func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestActionsAndExamplesAreTakenUpToTheirLimits(t *testing.T) {
	t.Parallel()
	s := newProcessSite(t, nil)
	actions := func(count int) harness.Reply {
		return s.postText("/v1/inbox/import/actions?prune=true", "application/yaml",
			"actions:\n"+numbered(count, "  a%d: {description: Something, email: a@example.com}\n"))
	}
	examples := func(count int) harness.Reply {
		return s.postText("/v1/inbox/examples", "text/csv", "text,action\n"+numbered(count, "%d,a0\n"))
	}
	for _, over := range []int{251, 5000} {
		assert.Contains(t, actions(over).Refused(t, 400, "invalid_request").Message, "250")
	}
	assert.Len(t, harness.Decode[api.InboxImport](t, actions(250), 200).Saved, 250)
	for _, over := range []int{20_001, 200_000} {
		assert.Contains(t, examples(over).Refused(t, 400, "invalid_request").Message, "20000")
	}
	assert.Equal(t, http.StatusOK, examples(20_000).Status)
	if shared.Long() {
		harness.Eventually(t, "the last example has been learnt", func() bool { return s.classify("19999").Nearest == "a0" })
	}
}

func TestInputThatIsSmallButShapedToGrowIsRefused(t *testing.T) {
	t.Parallel()
	s := newProcessSite(t, nil)
	doubling := []byte("actions:\n  a:\n    description: x\n    examples: [&n0 [x, x]")
	for i := range 60 {
		doubling = fmt.Appendf(doubling, ", &n%d [*n%d, *n%[2]d]", i+1, i)
	}
	assert.Contains(t, s.postText("/v1/inbox/import/actions", "application/yaml", string(doubling)+"]\n").
		Refused(t, 400, "invalid_request").Message, "16 MiB")
	nested := strings.Repeat("[", 400_000) + strings.Repeat("]", 400_000)
	s.postText("/v1/inbox/import/actions", "application/yaml", "actions: {a: "+nested+"}").Refused(t, 400, "invalid_request")
	s.postText("/.agent/inbox", "application/json", `{"from":{"agent":"a"},"subject":"s","metadata":{"a":`+nested+`}}`).
		Refused(t, 400, "json_too_deep")

	s.putAction("strict", api.InboxActionRequest{
		Description: "x", Email: "a@example.com", Parameters: json.RawMessage(`{"properties":{"a":{"pattern":"^(a+)+$"}}}`),
	})
	s.postText("/.agent/inbox", "application/json",
		`{"from":{"agent":"a"},"action":"strict","parameters":{"a":"`+strings.Repeat("a", 100)+`!"}}`).
		Refused(t, 400, "invalid_request")
}

func TestAMailIsReadUpToItsLimitsWhateverItsShape(t *testing.T) {
	t.Parallel()
	s := newProcessSite(t, config{"reply_address": "inbox@example.com"})
	id := s.ask("Hello")
	head := "From: hello@example.com\nTo: " +
		ok(s.staff.GetInboxLetterWithResponse(t.Context(), id)).in(t).JSON200.ReplyTo + "\n"
	hand := func(rest string) harness.Reply { return s.postText("/v1/inbox/mail", "message/rfc822", head+rest) }
	parts := func(count int) harness.Reply {
		return hand("Content-Type: multipart/mixed; boundary=b\n\n" + numbered(count, "--b\n\nPart %d\n") + "--b--\n")
	}
	assert.Equal(t, api.InboxReplyStatusAccepted, harness.Decode[api.InboxReply](t, parts(499), 200).Status)
	for _, over := range []int{501, 100_000} {
		parts(over).Refused(t, 400, "invalid_request")
	}
	assert.Equal(t, api.InboxReplyStatusAccepted,
		harness.Decode[api.InboxReply](t, hand("\n"+strings.Repeat("é", 50_000)), 200).Status)
	assert.Equal(t, api.InboxReplyReasonTooLong,
		harness.Decode[api.InboxReply](t, hand("\n"+strings.Repeat("é", 50_001)), 200).Reason)

	padded := func(size int) harness.Reply {
		return hand("X-Padding: " + strings.Repeat("x", size) + "\n\nYes." + strings.Repeat(" ", 5000))
	}
	assert.Equal(t, api.InboxReplyStatusAccepted, harness.Decode[api.InboxReply](t, padded(1<<20-1000), 200).Status)
	assert.Contains(t, padded(1<<20).Refused(t, 400, "invalid_request").Message, "headers are over 1 MiB")
	inParts := "Content-Type: multipart/mixed; boundary=b\n\n" +
		strings.Repeat("--b\ncontent-type: text/plain"+strings.Repeat(";\n a=b", 1000)+"\n\nYes.\n", 200)
	assert.Contains(t, hand(inParts).Refused(t, 400, "invalid_request").Message, "headers are over 1 MiB")

	size := 100_000
	if shared.Long() {
		size = 30 << 20
	}
	const html, part = "Content-Type: text/html\n\n", "Content-Type: multipart/mixed; boundary=b\n\n--b\n"
	for _, shape := range [][2]string{
		{html, "<div>"}, {html, "<blockquote>x"}, {html, "<p>x</p>"}, {html, "<a href=x>y</a>"},
		{html, "<table><tr><td>x</table>"}, {html + "<table>", "<tr><td>x<td>y"},
		{html + strings.Repeat("<blockquote>", 400), "x<br>"}, {html + strings.Repeat("<b><h1>", 200), "x<br>"},
		{"Content-Type: text/plain", "; a=b\n "},
		{"\n", "On Monday, Ann wrote:\n> x\n"}, {"\n", "> x\ny\n"}, {"\n", "From: a\n"}, {"", "Cc: a@example.com\n"},
		{"References:", " <a@b>\n"}, {"Subject:", " =?utf-8?q?a?=\n"},
		{"", "Content-Type: multipart/mixed; boundary=b\n\n--b\n"}, {part + "Content-Type: text/plain", "; a=b\n "},
		{part, "Cc: a@example.com\n"},
	} {
		t.Logf("%.40q, then %q repeated", shape[0], shape[1])
		assert.Contains(t, []int{200, 400}, hand(shape[0]+strings.Repeat(shape[1], size/len(shape[1]))).Status)
	}
}
