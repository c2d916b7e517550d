package bench

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/impl/bridge/jobstest"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/server"
)

// talker is a worker with no CLI. It answers at once, in as many more deltas as the number that it is sent.
type talker struct{ jobstest.Worker }

func (talker) Infer(_ context.Context, call worker.Inference) (turn.Answer, error) {
	answer := turn.AnswerBuilder{Emit: call.Emit}
	deltas, _ := strconv.Atoi(call.Request.Messages[0].Text())
	for range 1 + deltas {
		answer.Add(turn.Event{Kind: turn.EventText, Text: firstWord})
		runtime.Gosched() // as a CLI's reader would, so that deltas are not all sent as one batch
	}
	return answer.Answer(false, turn.Usage{}), nil
}

// startInProcess runs the whole server in this process, on a talker.
func startInProcess(b *testing.B) endpoint {
	cfg := config.Default()
	cfg.DataDir, cfg.Listen, cfg.RequestsPerMinute = b.TempDir(), "127.0.0.1:0", 10_000_000
	self, err := os.Executable()
	require.NoError(b, err)
	logFile, err := os.Create(filepath.Join(b.TempDir(), "log"))
	require.NoError(b, err)
	b.Cleanup(func() { logFile.Close() })
	banner, printed := io.Pipe()
	stopped := make(chan error, 1)
	go func() {
		defer printed.Close()
		stopped <- server.Run(b.Context(), cfg, server.Options{
			Log: slog.New(slog.NewTextHandler(logFile, nil)), Banner: printed, Watchdog: []string{self, "watchdog"},
			NewWorker: func(worker.Settings) worker.Worker { return talker{} },
		})
	}()
	b.Cleanup(func() { assert.NoError(b, <-stopped) })
	first, err := bufio.NewReader(banner).ReadString('\n')
	require.NoError(b, err)
	go func() { _, _ = io.Copy(io.Discard, banner) }()
	return endpoint{
		regexp.MustCompile(`http://\S+`).FindString(first),
		strings.TrimSpace(harness.FileText(b, cfg.DataDir, "owner.token")), "bridge/default",
	}
}

// repeat times whole completions, and gives the bytes that each allocates. No two calls have the same messages.
func repeat(b *testing.B, to endpoint, calls int, messages func(call int) []chatMessage) (took timings, allocated float64) {
	var before, after runtime.MemStats
	for call := range calls {
		body := to.body(messages(call))
		if call == calls-1 {
			runtime.ReadMemStats(&before)
		}
		_, whole, err := to.send(body)
		require.NoError(b, err)
		took = append(took, whole)
	}
	runtime.ReadMemStats(&after)
	return took, float64(after.TotalAlloc - before.TotalAlloc)
}

func BenchmarkOurOwnCost(b *testing.B) {
	const deltas = 5000
	ours := startInProcess(b)
	short, _ := repeat(b, ours, 3000, func(call int) []chatMessage { return opening(fmt.Sprint("Call ", call)) })
	long, _ := repeat(b, ours, pairedRounds, func(int) []chatMessage {
		return []chatMessage{{Role: "user", Content: strconv.Itoa(deltas)}}
	})
	b.ReportMetric(short.at(0.5), "median-ms")
	b.ReportMetric(short.at(0.99), "p99-ms")
	b.ReportMetric((long.at(0.5)-short.at(0.5))*1000/deltas, "µs/delta")
}

func BenchmarkTenTimesTheInput(b *testing.B) {
	for name, input := range map[string]func(scale, call int) []chatMessage{
		"100 KB against 1 MB": func(scale, call int) []chatMessage {
			return []chatMessage{{Role: "user", Content: fmt.Sprint(call, strings.Repeat(" some words", scale*9091))}}
		},
		"200 messages against 2000": func(scale, call int) (messages []chatMessage) {
			for i := range scale * 200 {
				messages = append(messages, chatMessage{
					Role:    []string{"assistant", "user"}[i%2],
					Content: fmt.Sprint(scale, call, i, strings.Repeat(" word", 40)),
				})
			}
			return messages
		},
	} {
		b.Run(name, func(b *testing.B) {
			ours := startInProcess(b)
			usual, usualBytes := repeat(b, ours, pairedRounds, func(call int) []chatMessage { return input(1, call) })
			large, largeBytes := repeat(b, ours, pairedRounds, func(call int) []chatMessage { return input(10, call) })
			b.ReportMetric(usual.at(0.5), "usual-ms")
			b.ReportMetric(large.at(0.5), "large-ms")
			b.ReportMetric(large.at(0.5)/usual.at(0.5), "x-time")
			b.ReportMetric(largeBytes/usualBytes, "x-allocated")
		})
	}
}
