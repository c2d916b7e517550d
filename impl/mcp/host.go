package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

const (
	// heartbeatEvery is well inside the lease of seven seconds.
	heartbeatEvery = 2 * time.Second
	pollEvery      = time.Second
)

var errNoClaim = errors.New("this session holds no job: call claim_job first")

// host lets an interactive session work on channel jobs, one at a time. It keeps the attempt's fence from the model.
type host struct {
	api *sdk.Client
	id  string

	mu    sync.Mutex
	claim *api.ClaimedAttempt
}

type progress struct {
	Text string `json:"text"`
}

// Host adds the tools of a channel host, and keeps its lease until stop is called.
func (s Server) Host(ctx context.Context) (stop func(), err error) {
	h := &host{api: s.api, id: "mcp-" + rand.Text()}
	if err := h.beat(ctx); err != nil {
		return nil, err
	}
	add(s, "claim_job", hasEffects,
		"Wait for a job that is queued for a session like this one, and take it. "+
			"Do what its prompt says, then call complete_job.", h.take)
	add(s, "report_progress", hasEffects,
		"Say how the claimed job is going. Call it now and then: "+
			"it is how you learn that the job was paused or canceled.", h.report)
	add(s, "complete_job", hasEffects, "Give the claimed job its answer.", h.complete)

	beating, cancel := context.WithCancel(ctx)
	var beats sync.WaitGroup
	beats.Go(func() {
		for sleep(beating, heartbeatEvery) {
			_ = h.beat(beating) // if the lease is lost, the next tool call says so
		}
	})
	return func() {
		cancel()
		beats.Wait()
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), heartbeatEvery)
		defer cancel()
		_, _ = h.api.DisconnectHostWithResponse(leaving, api.HostRequest{ID: h.id}) // else the lease runs out
	}, nil
}

func (h *host) beat(ctx context.Context) error {
	_, err := h.api.HeartbeatHostWithResponse(ctx, api.HostRequest{ID: h.id})
	return err
}

// sleep reports whether it slept for the whole duration before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

func (h *host) take(ctx context.Context, in waitTime) (any, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for deadline := time.Now().Add(time.Duration(*in.seconds()) * time.Second); ; {
		pending, err := h.api.ListPendingChannelJobsWithResponse(ctx)
		if err != nil {
			return nil, err
		}
		for _, job := range pending.JSON200.Jobs {
			claimed, err := h.api.ClaimChannelJobWithResponse(ctx, api.ClaimRequest{HostID: h.id, JobID: job.ID})
			if err == nil {
				h.claim = &claimed.JSON200.Attempt
				return claimed.JSON200.Job, nil
			}
			if sdk.Code(err) != "already_claimed" {
				return nil, err
			}
		}
		if time.Now().After(deadline) || !sleep(ctx, pollEvery) {
			return "No job is waiting.", nil
		}
	}
}

func (h *host) report(ctx context.Context, in progress) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.claim == nil {
		return "", errNoClaim
	}
	reported, err := h.api.ReportChannelProgressWithResponse(ctx, api.ProgressRequest{
		HostID: h.id, AttemptID: h.claim.ID, Fence: h.claim.Fence, Text: in.Text,
	})
	if err != nil {
		return "", err
	}
	if reported.JSON200.Status == api.JobStatusRunning {
		return "Carry on.", nil
	}
	return h.confirmStop(ctx)
}

func (h *host) complete(ctx context.Context, in progress) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.claim == nil {
		return "", errNoClaim
	}
	_, err := h.api.CompleteChannelJobWithResponse(ctx, api.CompleteRequest{
		HostID: h.id, AttemptID: h.claim.ID, Fence: h.claim.Fence, Result: in.Text,
	})
	if sdk.Code(err) == "control_pending" {
		return h.confirmStop(ctx)
	}
	if err == nil {
		h.claim = nil
	}
	return "The job is complete.", err
}

// confirmStop tells the server that work has stopped. That is true, since the model does nothing while it waits for
// this tool's result.
func (h *host) confirmStop(ctx context.Context) (string, error) {
	stopped, err := h.api.ConfirmChannelStopWithResponse(ctx, api.StoppedRequest{
		HostID: h.id, AttemptID: h.claim.ID, Fence: h.claim.Fence,
	})
	if err != nil {
		return "", err
	}
	h.claim = nil
	return fmt.Sprintf("The job is %s. Stop working on it now.", stopped.JSON200.Status), nil
}
