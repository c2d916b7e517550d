package codex

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// catalog is the list of models that comes with one version of Codex.
type catalog struct {
	version string
	// path holds the list, rewritten for inference.
	path   string
	Models []model `json:"models"`
}

type model struct {
	Name          string `json:"slug"`
	Visibility    string `json:"visibility"`
	ContextWindow int    `json:"context_window"`
	Levels        []struct {
		Effort string `json:"effort"`
	} `json:"supported_reasoning_levels"`
}

// loadCatalog returns the catalogue of the installed version, which is known if that version has not changed.
func loadCatalog(ctx context.Context, p *program.Program, known *catalog) (*catalog, error) {
	command, version, err := p.Locate(ctx)
	if err != nil {
		return nil, err
	}
	if known != nil && known.version == version {
		return known, nil
	}
	bundled, err := p.Output(ctx, command, "debug", "models", "--bundled")
	if err != nil {
		return nil, err
	}
	dir, err := p.Scratch("catalog")
	if err != nil {
		return nil, err
	}
	c := &catalog{version: version, path: filepath.Join(dir, "models.json")}
	if err := c.rewrite(bundled); err != nil {
		return nil, p.Fail(turn.FailCLICrashed, "its list of models cannot be used: "+err.Error())
	}
	return c, nil
}

func (c *catalog) rewrite(bundled []byte) error {
	var whole struct {
		Models []map[string]json.RawMessage `json:"models"`
	}
	for _, into := range []any{c, &whole} {
		if err := json.Unmarshal(bundled, into); err != nil {
			return err
		}
	}
	for _, entry := range whole.Models {
		maps.Copy(entry, directTools)
	}
	rewritten, err := json.Marshal(whole)
	if err != nil {
		return err
	}
	return renameio.WriteFile(c.path, rewritten, 0o600)
}

// effort is the model's nearest level. One that is not listed is taken to have the usual three.
func (c *catalog) effort(name, wanted string) string {
	available := []string{"low", "medium", "high"}
	if i := slices.IndexFunc(c.Models, func(m model) bool { return m.Name == name }); i >= 0 {
		available = nil
		for _, level := range c.Models[i].Levels {
			available = append(available, level.Effort)
		}
	}
	return turn.NearestEffort(wanted, available)
}

// listed returns the models that Codex shows to its users. own is the one that the profile runs.
func (c *catalog) listed(own string) worker.Models {
	listed := worker.Models{ContextWindows: map[string]int{}}
	for _, m := range c.Models {
		listed.ContextWindows[m.Name] = m.ContextWindow
		if m.Visibility == "list" {
			listed.Names = append(listed.Names, m.Name)
		}
	}
	listed.ContextWindows[""] = listed.ContextWindows[own]
	return listed
}
