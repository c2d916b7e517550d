// Package worker defines what the engine needs from whatever runs a model, such as a coding-agent CLI.
// Each kind of worker has a package below this one. A worker knows neither HTTP routes nor the database.
package worker

import (
	"context"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Worker serves one profile. It is safe for concurrent use, and is also an Inferrer, an Agent or both.
//
// Infer and RunAgent fail with a *turn.Failure or, once the work has really stopped, with the context's error.
// They make their callbacks one at a time, and never after they have returned.
type Worker interface {
	// Probe checks the installation without calling a model. It may start a process, so it is not for polling.
	Probe(ctx context.Context) Health
	// Models lists the worker's models. It may start a process.
	Models(ctx context.Context) (Models, error)
	// Warm starts the spare processes in the background, and returns at once.
	Warm()
	// Close ends the warm processes.
	Close()
}

// Models is what a worker knows of its models.
type Models struct {
	// Names are the worker's own names for those that it offers.
	Names []string
	// ContextWindows holds, by name, how many tokens each model takes, where that is known. The empty name stands for
	// the model that the profile runs when a caller names none.
	ContextWindows map[string]int
}

// Inferrer is a worker that can call a model alone.
type Inferrer interface {
	// Infer makes one model call with none of the worker's own tools, files or memory.
	// Callers use Complete, which adds the options that workers do not handle themselves.
	Infer(ctx context.Context, call Inference) (turn.Answer, error)
	// Ignores lists the options that this worker cannot honour.
	Ignores() []turn.Option
}

// Agent is a worker that can run a model with tools of its own.
type Agent interface {
	// RunAgent runs one turn in a process of its own, and answers with the agent's last message. When it returns,
	// that process and all that it started have ended. The answer has the usage so far even when there is an error.
	RunAgent(ctx context.Context, request AgentRequest) (turn.Answer, error)
}

// Embedder is a worker that can turn texts into vectors.
type Embedder interface {
	Embed(ctx context.Context, request EmbeddingRequest) (Embeddings, error)
}

// EmbeddingRequest asks for a vector for each text.
type EmbeddingRequest struct {
	// Model is empty for the profile's.
	Model string
	Texts []string
	// Dimensions is zero for the model's own number.
	Dimensions int
}

// Embeddings are the vectors, in the order of the texts.
type Embeddings struct {
	Model   string
	Vectors [][]float32
	Tokens  int
}

// Inference is one call to the model alone.
type Inference struct {
	Request turn.Request
	// Principal keeps one caller's parked conversations from every other caller.
	Principal string
	// Emit receives the answer as it is written. It must not block. It is nil when
	// nobody is streaming, which leaves room to repair a bad answer.
	Emit func(turn.Event)
	// Quota receives what the worker learns of the account's limits. It may be nil.
	Quota func(Quota)
	// CanPark reports whether the conversation may be kept for the next turn. It may not if we cut or repaired the
	// answer, since the caller's history then differs from the worker's. Complete sets it, and it may be nil.
	CanPark func(turn.Answer) bool
}

// ReportQuota calls Quota if it is set.
func (i Inference) ReportQuota(quota Quota) {
	if i.Quota != nil {
		i.Quota(quota)
	}
}

// Health is what can be learnt of a CLI without calling a model.
type Health struct {
	// Path is a program's, or a server's address. It and Version are empty when a CLI was not found.
	Path    string
	Version string
	// Problem says what would make a call fail, and what to do. It is advice and blocks nothing.
	Problem *turn.Failure
}
