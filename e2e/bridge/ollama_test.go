//go:build integration

package bridge_test

import (
	"cmp"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

// smallModel is the smallest model that is tuned to follow instructions. It is too small to call tools unless forced.
const smallModel = "HuggingFaceTB/SmolLM2-135M-Instruct"

// downloadModel returns a folder with the model's files, which it keeps in the user's cache.
func downloadModel(t *testing.T) string {
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	dir := filepath.Join(cache, "switchboard-tests", path.Base(smallModel))
	require.NoError(t, os.MkdirAll(dir, 0o700))
	for name := range strings.FieldsSeq("config.json tokenizer.json tokenizer_config.json special_tokens_map.json model.safetensors") {
		file := filepath.Join(dir, name)
		if _, err := os.Stat(file); err == nil {
			continue
		}
		response, err := http.Get(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co") + "/" + smallModel + "/resolve/main/" + name)
		if (err != nil || response.StatusCode != http.StatusOK) && os.Getenv("CI") == "" {
			t.Skipf("%s cannot be had from the model hub: %v", smallModel, err)
		}
		require.NoError(t, err)
		data, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		require.Equal(t, http.StatusOK, response.StatusCode)
		require.NoError(t, errors.Join(os.WriteFile(file+".part", data, 0o600), os.Rename(file+".part", file)))
	}
	return dir
}

// startOllama serves the model under the name "small", and returns the address of the OpenAI-compatible routes.
func startOllama(t *testing.T) string {
	weights, home := downloadModel(t), t.TempDir()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := free.Addr().String()
	require.NoError(t, free.Close())
	ollama := func(args ...string) *exec.Cmd {
		command := exec.Command(filepath.Join(shared.Root(), "tools", "conda", "bin", "ollama"), args...)
		command.Dir, command.Env = home, []string{
			"HOME=" + home, "OLLAMA_HOST=" + address, "OLLAMA_NO_CLOUD=1", "OLLAMA_CONTEXT_LENGTH=128",
		}
		return command
	}
	server := ollama("serve")
	require.NoError(t, server.Start())
	t.Cleanup(func() { assert.NoError(t, errors.Join(server.Process.Signal(os.Interrupt), server.Wait())) })
	harness.Eventually(t, "Ollama answers", func() bool { return ollama("list").Run() == nil })

	plant(t, filepath.Join(home, "Modelfile"), "FROM "+weights+`
PARAMETER stop <|im_end|>
TEMPLATE """{{range .Messages}}<|im_start|>{{.Role}}
{{.Content}}<|im_end|>
{{end}}<|im_start|>assistant
"""`)
	output, err := ollama("create", "small").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return "http://" + address + "/v1"
}

func TestARealModelOnOllama(t *testing.T) {
	t.Parallel()
	shared.OnlyLong(t)
	base := startOllama(t)
	b := serveHere(t, harness.Config{
		"default": harness.Config{"worker": "openai", "base_url": base, "model": "small"},
		"no-v1":   harness.Config{"worker": "openai", "base_url": strings.TrimSuffix(base, "/v1"), "model": "small"},
		"typo":    harness.Config{"worker": "openai", "base_url": base, "model": "smal"},
	})
	var codes []string
	for _, profile := range b.status().Readiness.Profiles {
		codes = append(codes, profile.Code)
	}
	assert.Equal(t, []string{"", "cli_error", "native_model_not_found"}, codes)

	steady := object{"temperature": 0, "max_tokens": 12, "max_output_tokens": 16}
	for route, dialect := range dialects {
		request := question(route, "What is the capital of France?", steady)
		assert.Contains(t, dialect.whole(b, harness.JSON(request)).Text, "Paris", route)
		request["stream"] = true
		assert.Contains(t, dialect.pieces(b, harness.JSON(request)).Text, "Paris", route)
	}
	cut := b.complete(ask("Tell a long story.", steady, object{"max_tokens": 5}))
	assert.Equal(t, api.FinishReasonLength, cut.Choices[0].FinishReason)
	assert.Equal(t, 5, cut.Usage.CompletionTokens)
	assert.NotContains(t, b.say(ask("What is the capital of France?", steady, object{"stop": "Paris"})), "Paris")

	schema := object{"type": "object", "required": []string{"colour"}, "additionalProperties": false,
		"properties": object{"colour": object{"enum": []string{"red", "green"}}}}
	format := object{"type": "json_schema", "json_schema": object{"name": "colour", "schema": schema}}
	assert.Regexp(t, "red|green", gjson.Get(b.say(ask("Grass?", steady, object{"response_format": format})), "colour").Str)

	b.post(completions, ask("Hi", tools("weigh"))).Refused(t, 400, "provider_rejected") // its template has no tools
	b.post(completions, ask("Hi", object{"model": "typo"})).Refused(t, 404, "native_model_not_found")
	for range 2 { // the second comes from Ollama's cache
		b.say(ask(strings.Repeat("word ", 60), object{"max_tokens": 1}))
	}
	b.post(completions, ask(strings.Repeat("word ", 300), object{"max_tokens": 1})).Refused(t, 400, "context_length_exceeded")
}
