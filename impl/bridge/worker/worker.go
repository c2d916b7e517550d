// Package worker defines what the engine needs from a coding-agent CLI.
// A worker knows neither HTTP nor the database.
package worker

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Worker drives the CLI of one profile. It is safe for concurrent use.
//
// Infer and RunAgent return a *turn.Failure, or the context's error once the work has really stopped.
// Callbacks are made one at a time, and never after the method has returned.
type Worker interface {
	// Infer makes one model call with none of the CLI's own tools, files or memory.
	// Callers use Complete, which adds what no CLI does by itself.
	Infer(ctx context.Context, call Inference) (turn.Result, error)
	// RunAgent runs one turn of the CLI with its tools, in a process of its own. When it
	// returns, that process and all that it started have ended. The Outcome's usage and
	// denials are filled in as far as known even beside an error.
	RunAgent(ctx context.Context, task Task) (Outcome, error)
	// Ignores lists the options that this worker cannot honour.
	Ignores() []turn.Option
	// Probe looks at the installed CLI without calling a model. It starts the CLI, so it is not for polling.
	Probe(ctx context.Context) Health
	// Models lists the CLI's own names for its models. It may start the CLI.
	Models(ctx context.Context) ([]string, error)
	// Warm starts the spare processes in the background, and returns at once.
	Warm()
	// Close ends the warm processes.
	Close()
}

// Inference is one call to the model alone.
type Inference struct {
	Request turn.Request
	// Principal keeps one caller's parked conversations from every other caller.
	Principal string
	// Emit receives the answer as it is written. It must not block. It is nil when
	// nobody is streaming, which leaves room to repair a bad answer.
	Emit func(turn.Event)
	// Quota receives what the CLI reports of the account's limits. It may be nil.
	Quota func(Quota)
	// Stands is set by Complete. It says whether the caller gets the finished answer as the model
	// wrote it, without which there is no point in parking the conversation. It may be nil.
	Stands func(turn.Result) bool
}

// ReportQuota calls Quota if it is set.
func (i Inference) ReportQuota(quota Quota) {
	if i.Quota != nil {
		i.Quota(quota)
	}
}

// Health is what can be learnt of a CLI without calling a model.
type Health struct {
	// Path and Version are empty when the CLI was not found.
	Path    string
	Version string
	// Problem says what would make a call fail, and what to do. It is advice and blocks nothing.
	Problem *turn.Failure
}

// Quota is the state of a subscription's limits.
type Quota struct {
	// Limit names a limit that covers only some models. It is empty for the one that covers the whole account.
	Limit string
	// Exhausted means that the provider refuses until ResetsAt. A near-limit warning does not set it.
	Exhausted bool
	// Overage means that the plan is used up and calls are now paid for.
	Overage  bool
	ResetsAt time.Time
	Windows  []QuotaWindow
}

// QuotaWindow is one rolling limit, such as five hours or seven days.
type QuotaWindow struct {
	Name string
	// Used runs from 0 to 1.
	Used     float64
	ResetsAt time.Time
}

// UnixTime reads a CLI's timestamp, in which zero means unknown.
func UnixTime(seconds int64) time.Time {
	if seconds <= 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}
