package fakemodel

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// piece is one block of a prompt, as a provider's cache sees it.
type piece struct {
	// prefix is the hash of the prompt up to the end of this piece, and history the bytes of the caller's turns so far.
	prefix  [sha256.Size]byte
	history int
	// mark is the lifetime for which the piece is marked, or empty.
	mark     string
	isAnswer bool
}

// contentOf is what the cache compares of a block, whatever the order of its keys.
func contentOf(block gjson.Result) (text string) {
	if block.Type == gjson.String {
		return `type="text"text=` + block.Raw
	}
	for _, name := range []string{"type", "text"} {
		if value := block.Get(name); value.Exists() {
			text += name + "=" + value.Raw
		}
	}
	block.ForEach(func(name, value gjson.Result) bool {
		if !slices.Contains([]string{"type", "text", "cache_control", "id"}, name.Str) {
			text += name.Str + "=" + value.Raw
		}
		return true
	})
	return text
}

// pieces splits the prompt of a Messages or Responses request.
func (r *Request) pieces() (pieces []piece) {
	var last piece
	add := func(context string, block gjson.Result, isHistory bool) {
		text := contentOf(block)
		last.prefix, last.mark = sha256.Sum256(slices.Concat(last.prefix[:], []byte(context+text))), ""
		if mark := block.Get("cache_control"); mark.Exists() {
			last.mark = "5m"
			if mark.Get("ttl").Str == "1h" {
				last.mark = "1h"
			}
		}
		if isHistory {
			last.history += len(text)
		}
		last.isAnswer = context == "assistant" || block.Get("type").Str == "function_call"
		pieces = append(pieces, last)
	}
	body := gjson.ParseBytes(r.Body)
	for _, block := range slices.Concat(body.Get("tools").Array(), body.Get("system").Array(), body.Get("instructions").Array()) {
		if !strings.HasPrefix(block.Get("text").Str, "x-anthropic-billing-header") {
			add(r.Model, block, false)
		}
	}
	for _, message := range slices.Concat(body.Get("messages").Array(), body.Get("input").Array()) {
		role, blocks := message.Get("role").Str, message.Get("content").Array()
		if len(blocks) == 0 {
			blocks = []gjson.Result{message}
		}
		for _, block := range blocks {
			isNote := strings.HasPrefix(block.Get("text").Str, "<system-reminder>")
			add(role, block, role != "system" && role != "developer" && !isNote)
		}
	}
	return pieces
}

// badMarks returns the refusal that Anthropic's API gives a request for its cache marks, or nothing.
func (r *Request) badMarks() string {
	var marks []string
	for _, p := range r.pieces() {
		if p.mark != "" {
			marks = append(marks, p.mark)
		}
	}
	switch {
	case len(marks) > 4:
		return "A maximum of 4 blocks with cache_control may be provided."
	case !slices.IsSorted(marks):
		return "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block."
	default:
		return ""
	}
}

// lookBack is how many blocks before a mark Anthropic's cache is searched.
const lookBack = 20

// CachedShare returns the share of the last request's earlier turns that a provider's cache could serve from the requests
// before it. Anthropic's stores a prompt at its marks, and OpenAI's stores every prefix.
func CachedShare(requests []*Request) float64 {
	newest := requests[len(requests)-1]
	stored := map[[sha256.Size]byte]bool{}
	for _, request := range requests[:len(requests)-1] {
		for _, p := range request.pieces() {
			stored[p.prefix] = stored[p.prefix] || p.mark != "" || request.Dialect != Messages
		}
	}
	pieces, served, earlier := newest.pieces(), 0, 0
	for i, p := range pieces {
		nearMark := slices.ContainsFunc(pieces[i:min(i+lookBack, len(pieces))], func(p piece) bool { return p.mark != "" })
		if stored[p.prefix] && (nearMark || newest.Dialect != Messages) {
			served = p.history
		}
		if p.isAnswer {
			earlier = p.history
		}
	}
	return min(1, float64(served)/float64(earlier))
}
