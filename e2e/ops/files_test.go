package ops_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/ops/retention"
	settings "github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/models"
)

func letterWith(content []byte) string {
	return harness.JSON(api.InboxSendRequest{
		From: api.InboxFrom{Agent: "test"}, Subject: "A file", Attachments: []api.InboxFile{{Name: "a.bin", Data: content}},
	})
}

// fileOf returns the content of a message's first attachment.
func (n node) fileOf(id string) string {
	n.t.Helper()
	return n.must("GET", harness.Decode[api.InboxMessageDetail](n.t, n.get(messages+id), 200).Attachments[0].URL, "").Body
}

func TestAFileIsStoredOnceExportedBackedUpAndDeletedWithItsLastMessage(t *testing.T) {
	t.Parallel()
	mark := rand.Text()
	content := strings.Repeat(mark+"\x00\xff", 30_000) // several chunks
	n, backup := start(t, nil, onSQLite, keyInFolder), filepath.Join(t.TempDir(), "backup")
	first, second := n.send(letterWith([]byte(content))), n.send(letterWith([]byte(content)))
	n.do("POST", "/.agent/inbox", strings.Replace(letterWith([]byte("refused")), `"subject"`, `"action"`, 1)).
		Refused(t, 400, "invalid_request")
	db, err := models.OpenWithoutMigrating(t.Context(), filepath.Join(n.DataDir, "switchboard.db"))
	require.NoError(t, err)
	var stored int
	require.NoError(t, db.Read(t.Context()).Raw("SELECT sum(length(data)) FROM inbox_chunks").Scan(&stored).Error)
	require.NoError(t, db.Close())
	assert.Len(t, content, stored)

	lines := n.export(n.OwnerToken, "/v1/inbox/export/messages")
	require.Len(t, lines, 4)
	assert.Equal(t, first, lines[1].Attachment.MessageID)
	assert.True(t, bytes.Equal([]byte(content), lines[1].Attachment.Data))
	n.succeed("backup", backup)
	restored := newNode(t, nil, onSQLite, keyInFolder)
	restored.succeed("restore", backup)
	restored.Restart()
	assert.Equal(t, content, restored.fileOf(first))

	n.must("DELETE", messages+first, "")
	assert.Equal(t, content, n.fileOf(second))
	n.must("DELETE", messages+second, "")
	harness.Eventually(t, "the content has been erased", func() bool {
		n.Clock.Advance(time.Minute)
		return !n.filesHold(mark)
	})
}

func TestASweepDeletesOldMessagesFilesAndWhatACrashLeftOfAnUpload(t *testing.T) {
	t.Parallel()
	n := start(t, nil)
	n.send(letterWith([]byte("old")))
	n.Stop()
	source := n.Database
	if source == "" {
		source = filepath.Join(n.DataDir, "switchboard.db")
	}
	db, err := models.Open(t.Context(), source)
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Write(t.Context(), func(tx *models.Tx) error {
		for hash, left := range map[string]time.Duration{"given up": -time.Minute, "under way": time.Minute} {
			require.NoError(t,
				tx.Create(&models.InboxHold{Upload: "u", Hash: hash, ExpiresAt: models.Now().Add(left)}).Error)
			for number := range 9 {
				require.NoError(t,
					tx.Create(&models.InboxChunk{Hash: hash, Number: number, Data: fmt.Append(nil, number)}).Error)
			}
		}
		return nil
	}))
	sweeper := retention.Retention{DB: db}
	require.NoError(t, sweeper.Sweep(t.Context(), settings.Retention{MessageDays: 1}, time.Now().AddDate(0, 0, 2)))
	var left []string
	require.NoError(t, db.Read(t.Context()).Model(&models.InboxChunk{}).Distinct().Pluck("hash", &left).Error)
	assert.Equal(t, []string{"under way"}, left)
}

func TestARestoreLiftsNoBlock(t *testing.T) {
	t.Parallel()
	n, backup := start(t, nil, onSQLite, keyInFolder), filepath.Join(t.TempDir(), "backup")
	token := n.Token("spammer", api.ScopeInboxSend)
	n.succeed("backup", backup)
	n.must("POST", "/v1/inbox/senders/spammer/block", "")
	n.Stop()
	n.succeed("restore", backup, "--replace")
	n.Restart()
	n.Do(token, "POST", "/.agent/inbox", letter("Buy now")).Refused(t, 403, "sender_blocked")
}
