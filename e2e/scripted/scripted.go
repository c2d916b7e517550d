// Package scripted is a worker that needs no CLI. It asks a fake model, so one script serves it and the real CLIs alike.
// Tests use it for the rules that do not depend on which CLI runs a job.
package scripted

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// Worker runs the jobs of one profile.
type Worker struct{ settings worker.Settings }

// New returns a worker that asks the model which its profile's variables name. Without one, it acts as a missing CLI.
func New(settings worker.Settings) worker.Worker { return Worker{settings} }

// Ignores only PDFs, whose text it is therefore given.
func (Worker) Ignores() []turn.Option { return []turn.Option{turn.OptionPDF} }

// Probe finds nothing wrong if the profile names a model.
func (w Worker) Probe(context.Context) worker.Health {
	if w.url() == "" {
		return worker.Health{Problem: errNoModel}
	}
	return worker.Health{Path: fakemodel.ScriptedWorker, Version: "1.0.0"}
}

// Models lists two made-up models.
func (Worker) Models(context.Context) (worker.Models, error) {
	return worker.Models{
		Names: []string{"large", "small"}, ContextWindows: map[string]int{"": 400_000, "large": 400_000, "small": 100_000},
	}, nil
}

// Warm has nothing to start.
func (Worker) Warm() {}

// Close has nothing to end.
func (Worker) Close() {}

var errNoModel = &turn.Failure{Code: turn.FailCLIMissing, Message: "The scripted worker has no model."}

func (w Worker) url() string { return w.settings.Env[fakemodel.URLVariable] }

// ask makes one model call. It passes on each piece of the answer, and returns the whole reply.
func (w Worker) ask(
	ctx context.Context, request fakemodel.Request, piece func(turn.Event) error, quota func(worker.Quota),
) (fakemodel.Reply, error) {
	if w.url() == "" {
		return fakemodel.Reply{}, errNoModel
	}
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(request); err != nil {
		return fakemodel.Reply{}, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url()+fakemodel.ScriptedPath, &body)
	if err != nil {
		return fakemodel.Reply{}, err
	}
	post.Header.Set("X-Api-Key", fakemodel.Key)
	post.Close = true
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		return fakemodel.Reply{}, broken(ctx)
	}
	defer response.Body.Close()

	for steps := json.NewDecoder(response.Body); ; {
		var step fakemodel.Step
		if steps.Decode(&step) != nil {
			return fakemodel.Reply{}, broken(ctx)
		}
		if step.End != nil {
			return *step.End, judge(*step.End, quota)
		}
		event := turn.Event{Kind: turn.EventText, Text: step.Text}
		if step.Reasoning != "" {
			event = turn.Event{Kind: turn.EventReasoning, Text: step.Reasoning}
		}
		if err := piece(event); err != nil {
			return fakemodel.Reply{}, err
		}
	}
}

func broken(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return &turn.Failure{Code: turn.FailProvider, Message: "The connection to the provider broke."}
}

// judge reports a reply's quota, and returns the failure that a CLI would make of its error.
func judge(reply fakemodel.Reply, report func(worker.Quota)) error {
	quota := reply.Quota
	if quota != nil {
		report(worker.Quota{
			Limit: quota.Model, Exhausted: reply.Error != nil, Overage: quota.Overage || quota.Credit && quota.Used >= 1,
			ResetsAt: quota.ResetsAt,
			Windows:  []worker.QuotaWindow{{Name: "five_hour", Used: quota.Used, ResetsAt: quota.ResetsAt}},
		})
	}
	if reply.Failure != nil {
		return reply.Failure
	}
	if reply.Error == nil {
		return nil
	}
	failure := &turn.Failure{Code: turn.FailRejected, Message: reply.Error.Message}
	switch status := reply.Error.Status; {
	case quota != nil:
		failure.Code, failure.RetryAt, failure.ModelOnly = turn.FailQuota, quota.ResetsAt, quota.Model != ""
	case reply.Error.Code == "context_length_exceeded":
		failure.Code = turn.FailContextLength
	case status == http.StatusTooManyRequests:
		failure.Code = turn.FailRateLimited
	case status == http.StatusUnauthorized:
		failure.Code = turn.FailSignedOut
	case status == http.StatusNotFound:
		failure.Code = turn.FailModelNotFound
	case status >= http.StatusInternalServerError:
		failure.Code = turn.FailProvider
	}
	return failure
}

func usageOf(reply fakemodel.Reply) turn.Usage {
	return turn.Usage{Input: reply.Usage.Input, Cached: reply.Usage.Cached, Output: reply.Usage.Output}
}
