package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/impl/sdk"
)

// recipe is how one tool is pointed at the server. {url}, {model}, {new} and {mcp} are filled in.
type recipe struct {
	Tool string `json:"tool"`
	// Where says what to do with the settings.
	Where    string `json:"where"`
	Settings string `json:"settings"`
}

var recipes = map[string]recipe{
	"openai": {
		Where:    "Run these in the shell of any program on an OpenAI SDK. The model is {model}.",
		Settings: "export OPENAI_BASE_URL={url}/v1\nexport OPENAI_API_KEY=$({new})",
	},
	"anthropic": {
		Where:    "Run these in the shell of any program on an Anthropic SDK. The model is {model}.",
		Settings: "export ANTHROPIC_BASE_URL={url}\nexport ANTHROPIC_API_KEY=$({new})",
	},
	"aider": {
		Where:    "Run these in your project.",
		Settings: "export OPENAI_API_BASE={url}/v1\nexport OPENAI_API_KEY=$({new})\naider --model openai/{model}",
	},
	"cline": {
		Where: "In Cline or Roo Code, choose the provider \"OpenAI Compatible\", and give it the token that " +
			"`{new}` prints.",
		Settings: "Base URL  {url}/v1\nModel     {model}",
	},
	"opencode": {
		Where: "Put this in opencode.json, and set SWITCHBOARD_TOKEN to what `{new}` prints.",
		Settings: `{
  "model": "switchboard/{model}",
  "provider": {
    "switchboard": {
      "npm": "@ai-sdk/openai-compatible",
      "options": {"baseURL": "{url}/v1", "apiKey": "{env:SWITCHBOARD_TOKEN}"},
      "models": {"{model}": {}}
    }
  }
}`,
	},
	"continue": {
		Where: "Add this to Continue's config.yaml, with the TOKEN that `{new}` prints.",
		Settings: `models:
  - name: Switchboard
    provider: openai
    model: {model}
    apiBase: {url}/v1
    apiKey: TOKEN`,
	},
	"zed": {
		Where: "Add this to Zed's settings.json. In its provider settings, give it the token that `{new}` prints.",
		Settings: `{
  "language_models": {
    "openai_compatible": {
      "Switchboard": {
        "api_url": "{url}/v1",
        "available_models": [{"name": "{model}", "max_tokens": 200000}]
      }
    }
  }
}`,
	},
	"claude": {
		Where:    "This gives Claude Code Switchboard's tools, by MCP.",
		Settings: "claude mcp add --scope user switchboard -- {mcp}",
	},
	"codex": {Where: "This gives Codex Switchboard's tools, by MCP.", Settings: "codex mcp add switchboard -- {mcp}"},
}

func connectCommand() *cobra.Command {
	var profile string
	tools := slices.Sorted(maps.Keys(recipes))
	command := &cobra.Command{
		Use:   "connect TOOL",
		Short: "Print the settings that point a tool at Switchboard",
		Long: "Print the settings that point a tool at Switchboard. " +
			"It changes nothing, and prints no secret.\n\nThe tools: " + strings.Join(tools, ", ") + ".",
		Example: `  switchboard connect zed
  eval "$(switchboard connect openai --profile codex)"`,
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
	create := "switchboard tokens create " + tool + " --profile " + profile
	if dataDir(c.command) != "" {
		create += " --data-dir " + shellQuote(folder)
	}
	return strings.NewReplacer("{url}", c.URL, "{model}", "bridge/"+profile, "{new}", create, "{mcp}",
		shellQuote(self)+" mcp --data-dir "+shellQuote(folder)), nil
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
