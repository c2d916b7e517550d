package inbox_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/inboxload"
	"github.com/switchboard/switchboard/e2e/shared"
)

// The bound is the one in docs/inbox-queue.md. The bodies alone come to 640 MiB.
func TestManySendersOfTheLargestFilesTakeBoundedMemoryAndSmallMessagesGoThrough(t *testing.T) {
	shared.OnlyLong(t)
	const boundMiB = 512
	for _, route := range inboxload.Routes {
		t.Run(route.Name, func(t *testing.T) {
			result := inboxload.Run(t, route)
			t.Logf("%d MiB at the peak, and %d small messages in %s", result.PeakMiB, len(result.Small), result.Took)
			assert.Less(t, result.PeakMiB, boundMiB)
			assert.Greater(t, len(result.Small), inboxload.Senders, "small messages do not queue behind the large ones")
		})
	}
}
