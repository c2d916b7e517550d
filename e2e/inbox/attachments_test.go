package inbox_test

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
	"github.com/switchboard/switchboard/gen/api"
)

func randomFile(name string, size int) api.InboxFile {
	file := api.InboxFile{Name: name, Data: make([]byte, size)}
	rand.Read(file.Data)
	return file
}

func withFiles(files ...api.InboxFile) api.InboxSendRequest {
	return api.InboxSendRequest{From: from, Action: "billing", Attachments: files}
}

func TestAFileIsOnlyEverADownloadForItsSenderAndStaff(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, publicListener)
	const page = "<script>alert(1)</script>"
	id := s.send(withFiles(
		api.InboxFile{Name: "..\\../.evil\r\n\u202e\".html", ContentType: "text/html\r\nX-Evil: 1", Data: []byte(page)},
		api.InboxFile{Name: "", Data: []byte{}},
	)).ID
	files := s.poll(id).Attachments
	require.Len(t, files, 2)
	assert.Equal(t, []string{`evil ".html`, "text/html", "attachment.txt"},
		[]string{files[0].Name, files[0].ContentType, files[1].Name})

	for _, token := range []string{s.senderKeys.Token, s.staffToken} {
		got := s.download(token, files[0])
		assert.Equal(t, page, got.Body)
		for name, want := range map[string]string{
			"Content-Type": "application/octet-stream", "Content-Disposition": `attachment; filename="evil \".html"`,
			"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "default-src 'none'; sandbox",
		} {
			assert.Equal(t, want, got.Header.Get(name))
		}
	}
	assert.Equal(t, http.StatusOK, s.download(s.staffToken, files[1]).Status)
	path := strings.TrimPrefix(files[0].URL, s.URL)
	assert.Equal(t, page, s.public().Do(s.senderKeys.Token, http.MethodGet, path, "").Body)

	rival := s.Token("rival", api.ScopeInboxSend)
	own := harness.Decode[api.InboxReceipt](t, s.Do(rival, "POST", "/.agent/inbox", harness.JSON(withFiles())), 200).ID
	s.download("", files[0]).Refused(t, 401, "missing_token")
	s.download(rival, files[0]).Refused(t, 404, "not_found")
	s.Do(rival, http.MethodGet, strings.Replace(path, id, own, 1), "").Refused(t, 404, "not_found")
}

func TestFilesPastALimitOrTheQuotaAreRefusedAndARepeatIsNot(t *testing.T) {
	t.Parallel()
	s := newSite(t, config{"attachments": config{"quota_mib": 2}})
	post := func(body string, headers ...string) harness.Reply {
		return s.Do(s.senderKeys.Token, http.MethodPost, "/.agent/inbox", body, headers...)
	}
	small := randomFile("a", 10)
	s.send(withFiles(slices.Repeat([]api.InboxFile{small}, 20)...))
	post(harness.JSON(withFiles(slices.Repeat([]api.InboxFile{small}, 21)...))).Refused(t, 413, "attachments_too_large")
	post(harness.JSON(withFiles(small, api.InboxFile{Name: "b", Data: make([]byte, 15<<20-9)}))).
		Refused(t, 413, "attachments_too_large")
	const start = `{"from": {"agent": "a"}, "subject": "s", `
	post(start+`"metadata": {"a": "`+strings.Repeat("a", 1<<20)+`"}}`).Refused(t, 413, "request_too_large")
	dataURL := post(start + `"attachments": [{"name": "a", "data": "data:,hi"}]}`)
	assert.Contains(t, dataURL.Refused(t, 400, "invalid_request").Message, "base64")
	wrapped := harness.Decode[api.InboxReceipt](t,
		post(start+`"attachments": [{"name": "a", "data": "aGVs\nbG8=\n"}]}`), 200).ID
	assert.Equal(t, "hello", s.download(s.staffToken, s.poll(wrapped).Attachments[0]).Body)

	large := randomFile("large", 1<<20+1000)
	// Its length is not announced, so the server finds out on the way that it is large.
	request := s.Request(t.Context(), s.senderKeys.Token, http.MethodPost, "/.agent/inbox", "", "Idempotency-Key", "k")
	request.Body, request.ContentLength = io.NopCloser(strings.NewReader(harness.JSON(withFiles(large)))), -1
	response, err := s.HTTP().Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusOK, response.StatusCode)
	id := harness.Decode[api.InboxReceipt](t, post(harness.JSON(withFiles(large)), "Idempotency-Key", "k"), 200).ID
	assert.True(t, bytes.Equal(large.Data, []byte(s.download(s.staffToken, s.poll(id).Attachments[0]).Body)))
	post(harness.JSON(withFiles(small)), "Idempotency-Key", "k").Refused(t, 409, "idempotency_conflict")

	next := harness.JSON(withFiles(randomFile("next", 1<<20)))
	post(next).Refused(t, 413, "attachment_quota")
	assert.Equal(t, http.StatusOK,
		s.Do(s.Token("other", api.ScopeInboxSend), http.MethodPost, "/.agent/inbox", next).Status)
	ok(s.staff.DeleteInboxMessageWithResponse(t.Context(), id)).in(t)
	assert.Equal(t, http.StatusOK, post(next).Status)
}

func TestAResponsesFilesAreInItsCallback(t *testing.T) {
	t.Parallel()
	hook := startEndpoint(t)
	s := newSite(t, loopbackCallbacks)
	id := s.send(api.InboxSendRequest{From: api.InboxFrom{CallbackURL: hook.URL}, Action: "billing"}).ID
	file := randomFile("invoice.pdf", 100)
	ok(s.staff.RespondToMessageWithResponse(t.Context(), id, nil,
		api.InboxRespondRequest{Attachments: []api.InboxFile{file}})).in(t)
	var callback api.InboxCallback
	hook.next(s.senderKeys.WebhookSecret, &callback)
	require.Len(t, callback.Attachments, 1)
	require.True(t, strings.HasPrefix(callback.Attachments[0].URL, s.URL))
	assert.Equal(t, string(file.Data), s.download(s.senderKeys.Token, callback.Attachments[0]).Body)
}

func TestFilesOfAnyNameAndSizeGoByMailBothWays(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())
	want := map[string][]byte{
		"empty.bin": {}, "a b; c=d (1).bin": []byte("a\nb\r\n"), "100%20.bin": {0}, "it's & more.bin": {1},
		strings.Repeat("日本語", 20) + ".bin": {2},
	}
	var files []api.InboxFile
	for name, data := range want {
		files = append(files, api.InboxFile{Name: name, Data: data})
	}
	id := s.send(withFiles(files...)).ID
	mailed, got := smtp.all()[0], map[string][]byte{}
	for _, part := range mailed.Attachments {
		got[part.FileName] = append([]byte{}, part.Content...)
	}
	assert.Equal(t, want, got)

	s.handIn(mailtest.Reply(t, mailed.raw, "clerk@example.com", "Here they are again.", want))
	clear(got)
	for _, file := range s.poll(id).Response.Attachments {
		got[file.Name] = []byte(s.download(s.senderKeys.Token, file).Body)
	}
	assert.Equal(t, want, got)
}

func TestAMailThatIsRefusedForItsFilesGoesWithoutThem(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	smtp.SetHooks(mailtest.Hooks{Content: func(raw string) error {
		if len(raw) > 50_000 {
			return mailtest.Refusal(552, "5.3.4 Error: message file too big")
		}
		return nil
	}})
	s := newSite(t, smtp.config())
	id := s.send(withFiles(randomFile("scan.pdf", 100_000))).ID
	assert.Empty(t, smtp.await("billing@example.com", "Get them in the console").Attachments)
	assert.Contains(t, s.detail(id).Deliveries[0].Tries[0].Error, "without its files")
}

func TestAReplysFilesWaitWithItAndOneThatWouldLeakIsLeftOut(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())
	id := s.send(withFiles()).ID
	mailed := smtp.all()[0].raw
	offer := pdfOf("An offer")

	stranger := s.handIn(mailtest.Reply(t, mailed, "someone@example.org", "", map[string][]byte{"offer.pdf": offer}))
	require.Equal(t, api.InboxReplyReasonNotAllowed, stranger.Reason)
	require.Len(t, stranger.Files, 1)
	s.download(s.senderKeys.Token, stranger.Files[0]).Refused(t, 404, "not_found")
	ok(s.staff.AcceptInboxReplyWithResponse(t.Context(), stranger.ID)).in(t)
	assert.Equal(t, string(offer), s.download(s.senderKeys.Token, s.poll(id).Response.Attachments[0]).Body)

	s.handIn(mailtest.Reply(t, mailed, "clerk@example.com", "See this.", map[string][]byte{"copy.eml": []byte(mailed)}))
	assert.Empty(t, s.poll(id).Response.Attachments)
	smtp.await("clerk@example.com", `"copy.eml" was left out`)

	other := s.send(withFiles()).ID
	s.handIn(mailtest.Reply(t, smtp.await("billing@example.com", other).raw, "clerk@example.com", "As before.",
		map[string][]byte{"earlier.eml": []byte(mailed)}))
	assert.Empty(t, s.poll(other).Response.Attachments, "the mail about another message has that one's token")

	many := map[string][]byte{}
	for name := range strings.FieldsSeq(numbered(21, "%d.pdf ")) {
		many[name] = offer
	}
	tooMany := s.handIn(mailtest.Reply(t, mailed, "sales@example.com", "All.", many))
	assert.Equal(t, api.InboxReplyReasonTooLong, tooMany.Reason)
	smtp.await("sales@example.com", "the limit is 20")
	assert.Contains(t, ok(s.staff.AcceptInboxReplyWithResponse(t.Context(), tooMany.ID)).in(t).JSON200.Detail,
		"21 of its 21 files had not been kept")
}

func TestAReplyThatPassesOnlyAsItsSecondCopyKeepsItsFiles(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())
	id := s.send(withFiles()).ID
	offer := pdfOf("An offer")
	direct := mailtest.Reply(t, smtp.all()[0].raw, "clerk@example.com", "Here.", map[string][]byte{"offer.pdf": offer})
	viaList := regexp.MustCompile(`(?m)^To:[^>]*>`).ReplaceAllString(direct, "To: <team@example.com>")

	require.Equal(t, api.InboxReplyReasonNotAReply, s.handIn(viaList).Reason)
	s.handIn(direct)
	files := s.poll(id).Response.Attachments
	require.Len(t, files, 1)
	assert.Equal(t, string(offer), s.download(s.senderKeys.Token, files[0]).Body)
}
