package dialect

import (
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Block is a run of one kind of event: some text, some reasoning, or one call.
type Block struct {
	// Opening is its first event, whose Kind is the block's.
	Opening turn.Event
	// Index counts the answer's blocks, and Repeat the earlier ones of its kind.
	Index, Repeat int

	text strings.Builder
}

// Text is the block's text or arguments so far.
func (b *Block) Text() string { return b.text.String() }

// BlockWriter is a dialect that gives an answer as blocks, one after another.
type BlockWriter interface {
	OpenBlock(*Block)
	ExtendBlock(block *Block, piece string)
	CloseBlock(*Block)
}

// Blocks divides an answer's events into blocks. A whole answer goes through it too, so it cannot differ from a
// streamed one.
type Blocks struct {
	To BlockWriter
	// ShowReasoning is off unless asked for: many programs take the first block for the text.
	ShowReasoning bool

	open    *Block
	count   int
	repeats [turn.EventArguments]int
}

// Add takes the next event.
func (b *Blocks) Add(event turn.Event) {
	switch {
	case event.Kind == turn.EventReasoning && !b.ShowReasoning:
		return
	case event.Kind == turn.EventArguments:
	case event.Kind == turn.EventCall || b.open == nil || b.open.Opening.Kind != event.Kind:
		b.Close()
		b.open = &Block{Opening: event, Index: b.count, Repeat: b.repeats[event.Kind]}
		b.count++
		b.repeats[event.Kind]++
		b.To.OpenBlock(b.open)
	}
	if event.Text != "" {
		b.open.text.WriteString(event.Text)
		b.To.ExtendBlock(b.open, event.Text)
	}
}

// Close ends the open block, if there is one.
func (b *Blocks) Close() {
	if b.open != nil {
		b.To.CloseBlock(b.open)
		b.open = nil
	}
}
