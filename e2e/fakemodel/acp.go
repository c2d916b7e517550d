package fakemodel

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"

	"github.com/switchboard/switchboard/e2e/shared"
)

// ACPAgents names the pinned agents that speak the Agent Client Protocol.
var ACPAgents = []string{"opencode", "gemini"}

// acpAgent points an agent at the model, and turns off whatever it would fetch or would ask a model on the side.
func (m *Model) acpAgent(cli CLI) CLI {
	name, home := cli.Worker, cli.Env["HOME"]
	cli.Worker = "acp"
	if name == "opencode" {
		cli.Args = []string{"acp"}
		maps.Copy(cli.Env, map[string]string{
			"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
		})
		m.writeJSON(filepath.Join(home, ".config", "opencode", "opencode.json"), object{
			"model": "fake/large", "enabled_providers": []string{"fake"}, "agent": object{"title": object{"disable": true}},
			"provider": object{"fake": object{
				"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": m.URL + EndpointPath, "apiKey": Key},
				"models": object{
					"large": object{"modalities": object{"input": []string{"text", "image"}, "output": []string{"text"}}},
					"small": object{},
				},
			}},
		})
		return cli
	}
	cli.Args = []string{"--acp"}
	maps.Copy(cli.Env, map[string]string{
		"GEMINI_API_KEY": Key, "GOOGLE_GEMINI_BASE_URL": m.URL, "GEMINI_MODEL": "gemini-2.5-pro", "GEMINI_CLI_NO_RELAUNCH": "true",
		"NODE_COMPILE_CACHE": filepath.Join(shared.Root(), "tools", "node_modules", ".cache", "gemini"),
	})
	node := filepath.Join(shared.Root(), "tools", "conda", "bin", "node")
	if err := os.Symlink(node, filepath.Join(cli.Env["PATH"], "node")); err != nil {
		m.tb.Fatal(err)
	}
	m.writeJSON(filepath.Join(home, ".gemini", "settings.json"), object{
		"security": object{"auth": object{"selectedType": "gemini-api-key"}},
		"privacy":  object{"usageStatisticsEnabled": false}, "general": object{"enableAutoUpdate": false},
		"tools": object{"useRipgrep": false},
	})
	return cli
}

func (m *Model) writeJSON(path string, value object) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.tb.Fatal(err)
	}
	if err := os.WriteFile(path, encode(value), 0o600); err != nil {
		m.tb.Fatal(err)
	}
}

// openCode is pinned among the clients, since it is one of those too.
func (m *Model) openCode() string {
	if runtime.GOOS != "linux" {
		m.tb.Skip("tools/clients pins OpenCode's Linux builds only")
	}
	build := map[string]string{"amd64": "opencode-linux-x64", "arm64": "opencode-linux-arm64"}[runtime.GOARCH]
	return filepath.Join(shared.Root(), "tools", "clients", "node_modules", build, "bin", "opencode")
}
