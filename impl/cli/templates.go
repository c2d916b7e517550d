package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/yamlfile"
)

func templateCommands() []*cobra.Command {
	return []*cobra.Command{
		{
			Use: "templates", Short: "List the templates", Example: "  switchboard workflows templates", Args: cobra.NoArgs,
			RunE: remote(listTemplates),
		},
		{
			Use: "import FILE", Short: "Create or replace a template from YAML or JSON", Args: cobra.ExactArgs(1),
			Example: `  switchboard workflows import - <<'END'
  id: fix
  inputs: [task]
  steps:
    - {id: write, prompt: "{{input.task}}"}
    - {id: review, profile: codex, readOnly: true, prompt: "Review this work: {{steps.write}}"}
  END`,
			RunE: remote(importTemplate),
		},
		{
			Use: "starters [NAME]", Short: "List the templates to start from, or print one", Args: cobra.MaximumNArgs(1),
			Example: `  switchboard workflows starters
  switchboard workflows starters fix-until-green > fix.yaml`,
			RunE: remote(showStarters),
		},
		onOne("workflows export TEMPLATE", "Print a template as import takes it", templateNames, exportTemplate),
		onOne("workflows delete TEMPLATE", "Delete a template. Its runs go on", templateNames,
			func(c *call, id string) error {
				_, err := c.DeleteTemplateWithResponse(c.ctx, id)
				return c.showDeleted(id, err)
			}),
	}
}

func templateNames(c *call) ([]string, error) {
	status, err := c.status()
	if err != nil {
		return nil, err
	}
	return entries(status.Templates, func(t api.TemplateOutline) (string, string) { return t.ID, t.Description }), nil
}

func listTemplates(c *call, _ []string) error {
	status, err := c.status()
	if err != nil {
		return err
	}
	return c.show(status.Templates,
		table("TEMPLATE INPUTS STEPS DESCRIPTION", status.Templates, func(t api.TemplateOutline) []any {
			return []any{t.ID, join(t.Inputs), len(t.Steps), t.Description}
		}))
}

func importTemplate(c *call, args []string) error {
	text, err := readText(c.command, args[0])
	if err != nil {
		return err
	}
	written, err := yamlToJSON(text)
	if err != nil {
		return fmt.Errorf("%s: %w", inputName(args[0]), err)
	}
	var named struct{ ID string }
	if json.Unmarshal(written, &named) != nil || named.ID == "" {
		return fmt.Errorf("%s: a template needs an id, which is a word, and steps", inputName(args[0]))
	}
	// It is sent as it was written, so that the server names a misspelt key, which decoding it here would drop.
	stored, err := body(c.PutTemplateWithBodyWithResponse(c.ctx, named.ID, "application/json", bytes.NewReader(written)))
	if err != nil {
		return fmt.Errorf("%s: %w", inputName(args[0]), err)
	}
	c.warnOfBrokenSchedules(stored)
	return c.show(stored, "Saved "+stored.ID+".")
}

func yamlToJSON(text string) ([]byte, error) {
	var document yaml.Node
	if err := yamlfile.Decode([]byte(text), &document); err != nil {
		return nil, err
	}
	if document.IsZero() {
		return nil, nil
	}
	return yamlfile.ToJSON(document.Content[0])
}

func exportTemplate(c *call, id string) error {
	list, err := body(c.ListTemplatesWithResponse(c.ctx))
	if err != nil {
		return err
	}
	return c.showTemplate(list, id)
}

func showStarters(c *call, args []string) error {
	list, err := body(c.ListTemplateStartersWithResponse(c.ctx))
	if err != nil {
		return err
	}
	if len(args) > 0 {
		return c.showTemplate(list, args[0])
	}
	return c.show(list, table("TEMPLATE DESCRIPTION", list.Templates, func(t api.Template) []any { return []any{t.ID, t.Description} }))
}

func (c *call) showTemplate(list *api.TemplateList, id string) error {
	found := slices.IndexFunc(list.Templates, func(t api.Template) bool { return t.ID == id })
	if found < 0 {
		return fmt.Errorf("there is no template %q", id)
	}
	return c.showYAML(list.Templates[found])
}
