package cli

// recipe is how one tool is pointed at the server. The words in braces are filled in by recipeValues.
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
	"llm": {
		Where: "Add this to extra-openai-models.yaml, in the folder that `dirname \"$(llm logs path)\"` prints. " +
			"Then run `llm keys set switchboard --value \"$({new})\"`, and use `llm -m switchboard`.",
		Settings: `- model_id: switchboard
  model_name: {model}
  api_base: {url}/v1
  api_key_name: switchboard
  supports_tools: true
  supports_schema: true
  vision: true`,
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
        "available_models": [{"name": "{model}", "max_tokens": {context}}]
      }
    }
  }
}`,
	},
	// The workers follow the CLIs' own settings files, so these two recipes leave those alone.
	"claude": {
		Where: "Run these in a shell, and then run claude in it. Your other shells and your agent jobs stay as they are.",
		Settings: `# Claude Code on Switchboard's model
unset ANTHROPIC_API_KEY
export ANTHROPIC_BASE_URL={url}
export ANTHROPIC_AUTH_TOKEN=$({new})
export ANTHROPIC_MODEL={model}
export ANTHROPIC_DEFAULT_FABLE_MODEL={fable}
export ANTHROPIC_DEFAULT_OPUS_MODEL={opus}
export ANTHROPIC_DEFAULT_SONNET_MODEL={sonnet}
export ANTHROPIC_DEFAULT_HAIKU_MODEL={haiku}
export CLAUDE_CODE_MAX_CONTEXT_TOKENS={context}

# Switchboard's tools in Claude Code, by MCP
# This needs none of the above. To add them, run this once:
#   claude mcp add --scope user switchboard -- {mcp}`,
	},
	"codex": {
		Where: "Run these in a shell, and then run codex in it. Your other shells and your agent jobs stay as they are.",
		Settings: `# Codex on Switchboard's model
export SWITCHBOARD_CODEX_TOKEN=$({new})
codex() {
  command codex -c model={model} -c model_context_window={context} -c model_provider=switchboard \
    -c model_providers.switchboard.name=Switchboard \
    -c model_providers.switchboard.base_url={url}/v1 \
    -c model_providers.switchboard.env_key=SWITCHBOARD_CODEX_TOKEN "$@"
}

# Switchboard's tools in Codex, by MCP
# This needs none of the above. To add them, run this once:
#   codex mcp add switchboard -- {mcp}`,
	},
}
