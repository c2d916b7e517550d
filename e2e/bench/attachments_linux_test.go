package bench

import (
	"fmt"
	"os"
	"testing"
	"text/tabwriter"

	"github.com/switchboard/switchboard/e2e/inboxload"
)

// BenchmarkLargeAttachments prints what 32 senders of 15 MiB each cost the server, and the small messages beside them.
func BenchmarkLargeAttachments(b *testing.B) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\n32 x 15 MiB by\tseconds\tidle MiB\tpeak MiB\tsmall messages\tmedian ms\tp95 ms\tworst ms")
	for _, route := range inboxload.Routes {
		result := inboxload.Run(b, route)
		small := timings(result.Small)
		fmt.Fprintf(table, "%s\t%.1f\t%d\t%d\t%d\t%.0f\t%.0f\t%.0f\n", route.Name, result.Took.Seconds(),
			result.IdleMiB, result.PeakMiB, len(small), small.at(0.5), small.at(0.95), small.at(1))
	}
	_ = table.Flush()
}
