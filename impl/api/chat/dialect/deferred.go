package dialect

import (
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Deferred holds the names of the functions that the model is not to see until a search of the caller's has found them.
type Deferred struct {
	waiting, found map[string]bool
	// ShowAll is set if that search was to be the vendor's, so that nothing could ever be found.
	ShowAll bool
}

// Defer hides a function unless it is found.
func (d *Deferred) Defer(name string) {
	if d.waiting == nil {
		d.waiting = map[string]bool{}
	}
	d.waiting[name] = true
}

// Found shows a function.
func (d *Deferred) Found(name string) {
	if d.found == nil {
		d.found = map[string]bool{}
	}
	d.found[name] = true
}

// Lose undoes Found.
func (d *Deferred) Lose(name string) { delete(d.found, name) }

// Hide takes the functions that have not been found out of a request, once its tool choice has been set.
func (d *Deferred) Hide(request *turn.Request) {
	request.Tools = slices.DeleteFunc(request.Tools, func(tool turn.Tool) bool {
		return d.waiting[tool.Name] && !d.found[tool.Name] && !d.ShowAll && tool.Name != request.ToolChoice.Name
	})
}
