package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

func connectCommand() *cobra.Command {
	var profile string
	tools := slices.Sorted(maps.Keys(recipes))
	command := &cobra.Command{
		Use:   "connect TOOL",
		Short: "Print the settings that point a tool at Switchboard",
		Long: "Print the settings that point a tool at Switchboard. " +
			"It changes nothing, and prints no secret.\n\nThe tools: " + strings.Join(tools, ", ") + ".",
		Example: `  switchboard connect zed
  eval "$(switchboard connect claude --profile codex)"`,
		ValidArgsFunction: cobra.FixedCompletions(tools, cobra.ShellCompDirectiveNoFileComp),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(tools, strings.ToLower(args[0])) {
				return fmt.Errorf("name one of %s. Any other OpenAI client takes what `connect openai` prints",
					strings.Join(tools, ", "))
			}
			return nil
		},
		RunE: remote(func(c *call, args []string) error {
			tool := strings.ToLower(args[0])
			fill, err := c.recipeValues(tool, profile)
			if err != nil {
				return err
			}
			filledIn := recipe{
				Tool: tool, Where: fill.Replace(recipes[tool].Where), Settings: fill.Replace(recipes[tool].Settings),
			}
			if !c.asJSON {
				c.notef("%s\n\n", filledIn.Where)
			}
			return c.show(filledIn, filledIn.Settings)
		}),
	}
	profileFlag(command, &profile)
	return command
}

func (c *call) recipeValues(tool, profile string) (*strings.Replacer, error) {
	model, err := c.model(profile)
	if err != nil {
		return nil, err
	}
	profile = strings.TrimPrefix(model, "bridge/")
	known, err := profileNames(c)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(known, profile) {
		return nil, fmt.Errorf("there is no profile %q. The profiles are: %s", profile, strings.Join(known, ", "))
	}

	// Another program may start ours with a different PATH and none of our variables.
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	folder, err := sdk.DataDir(dataDir(c.command))
	if err != nil {
		return nil, err
	}
	profiles, err := c.withFallbacks(profile)
	if err != nil {
		return nil, err
	}
	create := "switchboard tokens create " + tool + " --profile " + strings.Join(profiles, ",")
	if dataDir(c.command) != "" {
		create += " --data-dir " + shellescape.Quote(folder)
	}
	models, err := c.modelValues(profile)
	if err != nil {
		return nil, err
	}
	return strings.NewReplacer(append(models,
		"{url}", c.URL, "{new}", create, "{mcp}", shellescape.Quote(self)+" mcp --data-dir "+shellescape.Quote(folder))...), nil
}

// usualContext stands in for the size of a model's context when its CLI does not know that.
const usualContext = 200_000

// modelValues gives, in pairs, the words that depend on a profile's models and their values. Claude Code asks for a
// family of models by its name, as for a subagent. A profile that has no such model, or is held to one, gives its own.
func (c *call) modelValues(profile string) ([]string, error) {
	own, err := body(c.GetProfileModelWithResponse(c.ctx, profile))
	if err != nil {
		return nil, err
	}
	listed, err := body(c.ListModelsWithResponse(c.ctx))
	if err != nil {
		return nil, err
	}
	pairs := []string{"{model}", own.ID, "{context}", strconv.Itoa(cmp.Or(own.ContextWindow, usualContext))}
	for _, family := range []string{"fable", "opus", "sonnet", "haiku"} {
		member := own.ID + "/" + family
		if own.NativeModel != nil || !slices.ContainsFunc(listed.Data, func(m api.Model) bool { return m.ID == member }) {
			member = own.ID
		}
		pairs = append(pairs, "{"+family+"}", member)
	}
	return pairs, nil
}
