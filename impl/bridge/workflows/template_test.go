package workflows

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/models"
)

func FuzzWhatIsFilledInIsNeverExpanded(f *testing.F) {
	f.Add("{{ input.task }} after {{steps.write}}, {{other}}", "{{steps.write}}")
	f.Fuzz(func(t *testing.T, prompt, value string) {
		const mark = "\x00"
		if strings.Contains(prompt, mark) ||
			checkPrompt(models.Step{Prompt: prompt}, []string{"task"}, []string{"write"}) != nil {
			return
		}
		results := map[string]string{"write": "done"}
		marked, err := expand(prompt, map[string]string{"task": mark}, results)
		require.NoError(t, err)
		if filled, err := expand(prompt, map[string]string{"task": value}, results); err == nil {
			require.Equal(t, strings.ReplaceAll(marked, mark, value), filled)
		}
	})
}
