package bridge_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

var inBase64 = base64.StdEncoding.EncodeToString

const gif = "data:image/gif;base64,R0lGODlhAQABAIAAAP///wAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw=="

// filePart is a file as a route takes it.
func filePart(route, name string, data []byte) object {
	file := object{"filename": name, "file_data": "data:application/octet-stream;base64," + inBase64(data)}
	switch route {
	case completions:
		return object{"type": "file", "file": file}
	case responses:
		file["type"] = "input_file"
		return file
	default:
		return object{"type": "document", "title": name, "source": object{"type": "base64", "data": inBase64(data)}}
	}
}

func from(role string, content any) object { return object{"role": role, "content": content} }

func sending(parts ...object) object { return from("user", parts) }

// talk is a route's request with a history.
func talk(route string, history ...object) string {
	if route == responses {
		return harness.JSON(question(route, "", object{"input": history}))
	}
	return ask("", conversationOf(history...))
}

// thenAgain puts a message into the past.
func thenAgain(message object) []object {
	return []object{message, from("assistant", "I see."), from("user", "Go on.")}
}

func TestDocumentsReachTheModel(t *testing.T) {
	t.Parallel()
	bill := fakemodel.PDF("The total is 41 euros.", "Pay by Friday.")
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		b, model := serveKind(t, worker, fakemodel.Always(fakemodel.Say("Read.")))
		for route := range dialects {
			files := sending(filePart(route, "bill.pdf", bill), filePart(route, "note.txt", []byte("Zoë has paid.")))
			for _, history := range [][]object{{files}, thenAgain(files)} {
				reply := b.post(route, talk(route, history...))
				require.Equal(t, 200, reply.Status, reply.Body)
				assert.Empty(t, reply.Header.Get("X-Bridge-Ignored"))
				first := model.Last().Turns[0]
				assert.Contains(t, first.Text(), "The text of the file \"note.txt\":\n\nZoë has paid.", route)
				if worker == "claude" {
					assert.Equal(t, []string{"data:application/pdf;base64," + inBase64(bill)}, first.Images, route)
				} else {
					assert.Contains(t, first.Text(), "[Page 1]\nThe total is 41 euros.\n\n[Page 2]\nPay by Friday.", route)
				}
			}
		}
		for _, history := range [][]object{{showing(gif)}, thenAgain(showing(gif))} {
			b.say(talk(completions, history...))
			assert.Len(t, model.Last().Turns[0].Images, 1)
		}
	})
}

func TestABackgroundJobKeepsItsPDF(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(fakemodel.Say("Read.")))
	bill := fakemodel.PDF("The total is 41 euros.")
	id := b.submit(ask("", inBackground, conversationOf(sending(filePart(completions, "bill.pdf", bill)))))
	b.ended(id, api.JobStatusSucceeded)
	assert.True(t, model.Last().Contains("41 euros"))
	input := harness.Decode[api.JobInput](t, b.get(jobs+"/"+id+"/input"), 200)
	assert.Equal(t, []string{"data:application/pdf;base64," + inBase64(bill)}, input.Messages[0].Documents)
}

func TestATextFileIsReadHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(fakemodel.Say("Read.")))
	for _, saved := range []string{"Zoë", "\xef\xbb\xbfZoë", "\xff\xfeZ\x00o\x00\xeb\x00", "\xfe\xff\x00Z\x00o\x00\xeb"} {
		b.say(talk(completions, sending(filePart(completions, "", []byte(saved)))))
		assert.Equal(t, "The text of the file:\n\nZoë", model.Last().Last().Text())
	}
}

func TestWhatCannotBeCarriedIsRefusedWhenNewAndNotedWhenOld(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(fakemodel.Say("Read.")))
	remote := map[string]object{
		completions: {"type": "file", "file": object{"file_id": "file_1"}},
		responses:   {"type": "input_file", "file_url": "http://127.0.0.1:1/a.pdf"},
		messages:    {"type": "document", "source": object{"type": "url", "url": "http://127.0.0.1:1/a.pdf"}},
	}
	for route := range dialects {
		for says, part := range map[string]object{
			`\"hologram\" is not supported`: {"type": "hologram"},
			"fetches no URL":                remote[route],
			`\"a.zip\" is not a PDF`:        filePart(route, "a.zip", []byte("PK\x03\x04\x00\x00")),
			`\"old.txt\" is not a PDF`:      filePart(route, "old.txt", []byte("Zo\xeb has paid.")),
			`\"cut.pdf\" is damaged`:        filePart(route, "cut.pdf", []byte("%PDF-1.4\n1 0 obj")),
			`\"scan.pdf\" has no text`:      filePart(route, "scan.pdf", fakemodel.PDF("")),
		} {
			refused := b.post(route, talk(route, sending(part)))
			assert.Equal(t, 400, refused.Status, route)
			assert.Contains(t, refused.Body, says, route)

			taken := b.post(route, talk(route, thenAgain(sending(part))...))
			require.Equal(t, 200, taken.Status, taken.Body)
			assert.Contains(t, model.Last().Turns[0].Text(), "could not be passed on", route)
		}
	}
}

func TestAnOldPictureThatTheProviderRefusesIsLeftOut(t *testing.T) {
	t.Parallel()
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		b, model := serveKind(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			if len(request.Turns[0].Images) > 0 {
				return fakemodel.Refuse(400, "Invalid image: it is too odd")
			}
			return fakemodel.Say("Fine.")
		})
		assert.Equal(t, "Fine.", b.say(talk(completions, thenAgain(showing(fakemodel.Picture))...)))
		assert.Len(t, model.Last().Turns, 3)
		b.post(completions, talk(completions, showing(fakemodel.Picture))).Refused(t, 400, "provider_rejected")
	})
}

func TestALateSystemMessageStaysWhereItStands(t *testing.T) {
	t.Parallel()
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		b, model := serveKind(t, worker, fakemodel.Always(fakemodel.Say("Oui.")))
		for route := range dialects {
			reply := b.post(route, talk(route, from("system", "Be brief."), from("user", "First."),
				from("assistant", "Second."), from("system", "Speak French."), from("user", "Third.")))
			require.Equal(t, 200, reply.Status, reply.Body)
			assert.Regexp(t, `(?s)Second\..*Speak French\..*Third\.`, string(model.Last().Body), route)
			assert.Equal(t, 1, strings.Count(string(model.Last().Body), "Speak French."), route)
			assert.Contains(t, model.Last().System, "Be brief.", route)
		}
	})
}

func TestClaudeCodesBillingLineIsNoInstruction(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(fakemodel.Say("Yes.")))
	const line = "x-anthropic-billing-header: cc_version=1; cc_entrypoint=cli;"
	for _, system := range []any{
		[]object{{"type": "text", "text": line}, {"type": "text", "text": "Be brief."}}, line + "\nBe brief.",
	} {
		require.Equal(t, 200, b.post(messages, ask("Hi", object{"system": system})).Status)
		assert.Equal(t, "Be brief.", model.Last().System)
	}
}
