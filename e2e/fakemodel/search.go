package fakemodel

import (
	"net/http"
	"strings"
)

// Found is what every web search finds.
const Found = "The web says that it rains."

// Search replies by using the CLI's own web search.
func Search(query string) Reply {
	return builtin(call("WebSearch", object{"query": query}), call("run", object{"search_query": []object{{"q": query}}}))
}

// IsSearch reports whether this is Claude Code's request that the provider search the web. Answer it with Found.
func (r *Request) IsSearch() bool {
	_, offered := r.Tool("web_search")
	return offered && r.Dialect == Messages
}

// serveSearch answers Codex's request that the provider search the web, and reports whether this was one.
func serveSearch(w http.ResponseWriter, r *http.Request) bool {
	if !strings.HasSuffix(r.URL.Path, "/search") {
		return false
	}
	(&stream{w: w}).json(http.StatusOK, object{"output": Found})
	return true
}
