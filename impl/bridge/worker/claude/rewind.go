package claude

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// maxRewinds is how often one process is taken back. It grows by about a quarter of a megabyte each time.
const maxRewinds = 100

// checkpoint is a user's turn in a process, to just before which the process can be taken back.
type checkpoint struct {
	// key is that of a conversation whose past is all that came before the turn.
	key digest
	id  string
}

// tell sends a user's turn, and calls the model if asked to.
func (s *session) tell(m message, key digest, callModel bool) {
	in := input{Type: "user", ID: uuid.NewString(), Message: m, Composed: true}
	if !callModel {
		in.Query = new(false)
	}
	// The CLI would make up results for the calls before a turn of results that was taken away.
	if m.Content[0].Type != "tool_result" {
		s.checkpoints = append(s.checkpoints, checkpoint{key: key, id: in.ID})
	}
	s.newestTurn = in.ID
	s.send(in)
}

// checkpointOf returns the index of the checkpoint with a key, or -1 if the process cannot be taken back to it.
func (s *session) checkpointOf(key digest) int {
	if s.held != nil || s.rewinds >= maxRewinds {
		return -1
	}
	return slices.IndexFunc(s.checkpoints, func(c checkpoint) bool { return c.key == key })
}

// rewind has the process forget a turn and all that followed. Its next request is then the same as if it had never had
// them. This fails closed: the process must confirm the cut, and that nothing is left if nothing should be.
func (s *session) rewind(ctx context.Context, key digest, toStart bool) error {
	i := s.checkpointOf(key)
	to := s.checkpoints[i]
	s.checkpoints, s.rewound = s.checkpoints[:i], rewound{}
	s.rewinds++
	s.ask(rewindTo(to.id, s.newestTurn))
	if err := s.awaitReplies(ctx); err != nil {
		return err
	}
	if !s.rewound.Done || s.rewound.Target != to.id || toStart && s.rewound.Preceding != "" {
		return s.program.Fail(turn.FailCLIError, "it did not take its conversation back")
	}
	return nil
}
