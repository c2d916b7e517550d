package bench

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/switchboard/switchboard/e2e/harness"
)

type spaces struct{}

func (spaces) Read(into []byte) (int, error) {
	return copy(into, strings.Repeat(" ", len(into))), nil
}

// BenchmarkFarOverTheLimits prints how soon each is refused, by a server that the kernel holds to 1 GiB of data.
func BenchmarkFarOverTheLimits(b *testing.B) {
	const chat, inbox = "/v1/chat/completions", "/.agent/inbox"
	many := func(before, item, after string, times int) io.Reader {
		return strings.NewReader(`{"model":"bridge/default",` + before + strings.Repeat(item+",", times) + item +
			after + "}")
	}
	const hello = `{"role":"user","content":"Hi"}`
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nfar over a limit\tstatus\tms\tthe server's peak MiB")
	for _, c := range []struct {
		name, route string
		body        io.Reader
	}{
		{"a completion with no end", chat, spaces{}},
		{"an inbox message with no end", inbox, spaces{}},
		{"1,000,000 messages", chat, many(`"messages":[`, hello, "]", 1_000_000)},
		{
			"500,000 tools", chat,
			many(`"messages":[`+hello+`],"tools":[`, `{"type":"function","function":{"name":"f"}}`, "]", 500_000),
		},
		{"5,000,000 stop strings", chat, many(`"messages":[`+hello+`],"stop":[`, `"a"`, "]", 5_000_000)},
		{
			"300,000 pictures", chat,
			many(`"messages":[{"role":"user","content":[`,
				`{"type":"image_url","image_url":{"url":"data:image/png;base64,iVBORw0KGgoAAAAN"}}`, "]}]", 300_000),
		},
		{"10,000,000 empty parts", chat, many(`"messages":[{"role":"user","content":[`, `{}`, "]}]", 10_000_000)},
		{"1,000,000 items of a response", "/v1/responses", many(`"input":[`, hello, "]", 1_000_000)},
		{
			"1,000,000 blocks of a message", "/v1/messages",
			many(`"messages":[{"role":"user","content":[`, `{"type":"text","text":"a"}`, "]}]", 1_000_000),
		},
		{"JSON 30,000,000 deep", chat, strings.NewReader(`{"x":` + strings.Repeat("[", 30_000_000))},
	} {
		server := harness.Start(b, harness.Config{"profiles": harness.Config{"default": harness.Config{}}})
		require.NoError(b, unix.Prlimit(server.PID(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: 1 << 30, Max: 1 << 30}, nil))
		request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, server.URL+c.route, c.body)
		require.NoError(b, err)
		request.Header.Set("Authorization", "Bearer "+server.OwnerToken)
		start := time.Now()
		response, err := keptAlive.Do(request)
		require.NoError(b, err, c.name)
		took := time.Since(start)
		require.NoError(b, response.Body.Close())
		require.Contains(b, []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge}, response.StatusCode, c.name)

		fmt.Fprintf(table, "%s\t%d\t%d\t%d\n", c.name, response.StatusCode, took.Milliseconds(), server.PeakMiB())
		server.Stop()
	}
	_ = table.Flush()
}
