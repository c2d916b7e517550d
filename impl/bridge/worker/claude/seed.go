package claude

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// maxReplayed is the longest past, in turns, that is sent over stdin. That takes about 10 ms for
// each of the user's turns, so beyond it a cold start from a file is quicker.
const maxReplayed = 80

// transcriptEntry is a line of the file in which the CLI keeps a session.
type transcriptEntry struct {
	Type      string    `json:"type"`
	ID        string    `json:"uuid"`
	Parent    *string   `json:"parentUuid"`
	SessionID string    `json:"sessionId"`
	Timestamp time.Time `json:"timestamp"`
	Message   message   `json:"message"`
}

// startSeeded returns an initialised session that has loaded the conversation's earlier turns from a file.
func (w *Worker) startSeeded(ctx context.Context, c *conversation, launch routedLaunch) (*session, error) {
	dir, err := w.program.Scratch(seedFolder)
	if err != nil {
		return nil, err
	}
	sessionID := uuid.NewString()
	var transcript bytes.Buffer
	var previous *string
	for _, m := range c.markedPast() {
		entry := transcriptEntry{
			Type: m.Role, ID: uuid.NewString(), Parent: previous, SessionID: sessionID, Timestamp: time.Now().UTC(),
			Message: m,
		}
		if m.Role == "assistant" {
			entry.Message.ID = entry.ID // turns with the same id would be merged
		}
		_ = json.NewEncoder(&transcript).Encode(entry)
		previous = &entry.ID
	}
	path := filepath.Join(dir, sessionID+".jsonl")
	defer os.Remove(path)
	if err := os.WriteFile(path, transcript.Bytes(), 0o600); err != nil {
		return nil, w.program.Fail(turn.FailCLICrashed, "the history cannot be written for it: "+err.Error())
	}
	launch.Launch = seededLaunch(launch.Launch, path, *previous)
	s, err := startSession(ctx, w.program, launch)
	if err != nil {
		return nil, err
	}
	s.initialise(c.setup)
	if err := s.awaitReplies(ctx); err != nil {
		s.End()
		return nil, err
	}
	return s, nil
}
