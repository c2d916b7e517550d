//go:build integration

package clients_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jhillyerd/enmime/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
	"github.com/switchboard/switchboard/e2e/shared"
)

func TestThePythonA2AClientHoldsAConversationWithAPDFEachWayByMail(t *testing.T) {
	t.Parallel()
	shared.OnlyLong(t)
	smtp, box := mailtest.StartSMTP(t), mailtest.StartIMAP(t)
	s := newShopWith(t, harness.Config{
		"smtp": harness.Config{"url": "smtp://" + smtp.Address, "from": "inbox@example.com"},
		"imap": harness.Config{
			"url": "imap://" + box.Address, "username": mailtest.Username, "password": mailtest.IMAPPassword,
		},
	})
	s.asStaff("PUT", "/v1/inbox/actions/billing", object{"description": "Invoices", "email": "billing@example.com"})
	pdf := func(padding int) []byte {
		noise := make([]byte, padding)
		rand.Read(noise)
		return append(fakemodel.PDF("A document"), noise...)
	}
	// The second turn's files are too large to be given whole, so the client gets its answer's by URL.
	sent, returned := [][]byte{pdf(100), pdf(3 << 20), pdf(100)}, [][]byte{pdf(100), pdf(3 << 20), pdf(100)}
	args := []string{"a2a_python.py", s.URL}
	for i, content := range sent {
		args = append(args, filepath.Join(t.TempDir(), fmt.Sprint("asked-", i, ".pdf")))
		require.NoError(t, os.WriteFile(args[len(args)-1], content, 0o600))
	}

	var printed []byte
	var client sync.WaitGroup
	defer client.Wait()
	client.Go(func() {
		printed = run(t, tool("clients"), pointedAt(s.Server, s.sender), tool("clients/python/others/bin/python"), args...)
	})
	for i := range sent {
		harness.Eventually(t, "the turn is mailed", func() bool { return len(smtp.Mails()) > i || t.Failed() })
		require.False(t, t.Failed())
		raw := smtp.Mails()[i].Raw
		mailed, err := enmime.ReadEnvelope(strings.NewReader(raw))
		require.NoError(t, err)
		assert.Equal(t, "[billing] Turn 0", mailed.GetHeader("Subject"))
		require.Len(t, mailed.Attachments, 1)
		assert.True(t, bytes.Equal(sent[i], mailed.Attachments[0].Content), "turn %d", i)
		for earlier := range i {
			assert.Contains(t, mailed.Text, fmt.Sprint("Answer ", earlier))
		}
		box.Put(mailtest.Reply(t, raw, "billing@example.com", fmt.Sprint("Answer ", i),
			map[string][]byte{"answer.pdf": returned[i]}))
	}
	client.Wait()

	var answers []struct {
		Text, Name string
		Content    []byte
	}
	require.NoError(t, json.Unmarshal(printed, &answers))
	require.Len(t, answers, len(returned))
	for i, answer := range answers {
		assert.Equal(t, []string{fmt.Sprint("Answer ", i), "answer.pdf"}, []string{answer.Text, answer.Name})
		assert.True(t, bytes.Equal(returned[i], answer.Content), "turn %d", i)
	}
}
