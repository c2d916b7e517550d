package bench

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

// BenchmarkPromptCache prints the share of a chat's earlier turns that the provider's cache could serve, judged from the
// requests that a signed-in CLI sends. Each question has 50 words, and each answer 200 and some reasoning.
func BenchmarkPromptCache(b *testing.B) {
	answer := firstWord + strings.Repeat(" words", 199)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nserved from the cache\tturn 8\tturn 20\tturn 20 asked again\tcache keys")
	for _, c := range []struct {
		name, worker string
		keys         harness.Config
	}{
		{"Claude, in its parked process", "claude", nil},
		{"Claude, replayed at every turn", "claude", harness.Config{"parked": 0}},
		{"Codex", "codex", nil},
	} {
		model := fakemodel.New(b, fakemodel.Always(fakemodel.Reply{Reasoning: "Let me see.", Text: []string{answer}}))
		server, ours := startOurs(b, model.FirstParty(c.worker), c.keys)
		var chat []chatMessage
		shares := map[int]float64{}
		for turn := 1; turn <= 21; turn++ {
			if turn > 1 && turn <= 20 {
				chat = append(chat, chatMessage{Role: "assistant", Content: answer})
			}
			if turn <= 20 {
				chat = append(chat, chatMessage{Role: "user", Content: rand.Text() + strings.Repeat(" words", 49)})
			}
			ours.firstToken(b, chat)
			shares[turn] = 100 * fakemodel.CachedShare(model.Requests())
		}
		keys := map[string]bool{}
		for _, request := range model.Requests() {
			keys[gjson.GetBytes(request.Body, "prompt_cache_key").Str] = true
		}
		fmt.Fprintf(table, "%s\t%.0f%%\t%.0f%%\t%.0f%%\t%d\n", c.name, shares[8], shares[20], shares[21], len(keys))
		server.Stop()
	}
	_ = table.Flush()
}
