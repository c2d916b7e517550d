package wordmodel_test

import (
	"encoding/csv"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/impl/inbox/classify/wordmodel"
)

// banking77 returns rows of text and intent. The set is PolyAI's (Casanueva and others, 2020; CC BY 4.0).
func banking77(tb testing.TB, part string) [][]string {
	tb.Helper()
	file, err := os.Open(shared.Path(tb, "cases/banking77/"+part+".csv"))
	require.NoError(tb, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(tb, err)
	return rows[1:]
}

// draw makes an action of each intent, with its name, no description and at most limit examples.
func draw(rows [][]string, limit int, seed uint64) []wordmodel.Action {
	examples := map[string][]string{}
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(rows)) {
		if text, intent := rows[i][0], rows[i][1]; len(examples[intent]) < limit {
			examples[intent] = append(examples[intent], text)
		}
	}
	var actions []wordmodel.Action
	for _, name := range slices.Sorted(maps.Keys(examples)) {
		actions = append(actions, wordmodel.Action{Name: name, Examples: examples[name]})
	}
	return actions
}

// score holds percentages, as means over the draws.
type score struct{ accuracy, cutoffCost, offTopicCaught float64 }

func measure(tb testing.TB, examples, draws int) (score, *wordmodel.Model) {
	tb.Helper()
	train, test, strays := banking77(tb, "train"), banking77(tb, "test"), offTopic(tb)
	var s score
	var model *wordmodel.Model
	for seed := range draws {
		model = wordmodel.Train(draw(train, examples, uint64(seed)))
		for _, row := range test {
			if guess := model.Classify(row[0], ""); guess.Action == row[1] {
				s.accuracy += 100 / float64(draws*len(test))
				if guess.Confidence < wordmodel.Cutoff {
					s.cutoffCost += 100 / float64(draws*len(test))
				}
			}
		}
		for _, text := range strays {
			if routed(model, text, "") == "" {
				s.offTopicCaught += 100 / float64(draws*len(strays))
			}
		}
	}
	return s, model
}

var settings = []struct {
	name            string
	examples, draws int
	target          float64
	baseline        float64 // TF-IDF over word 1-2-grams and character 3-5-grams, nearest centroid
	long            bool
}{
	{name: "10 examples", examples: 10, draws: 5, target: 76, baseline: 72.5},
	{name: "all examples", examples: 1000, draws: 1, target: 89, baseline: 82.6, long: true},
}

func TestBanking77TargetsAreMet(t *testing.T) {
	t.Parallel()
	for _, setting := range settings {
		t.Run(setting.name, func(t *testing.T) {
			t.Parallel()
			if setting.long {
				shared.OnlyLong(t)
			}
			s, _ := measure(t, setting.examples, setting.draws)
			assert.GreaterOrEqual(t, s.accuracy, setting.target)
			assert.LessOrEqual(t, s.cutoffCost, 3.0)
			assert.GreaterOrEqual(t, s.offTopicCaught, 60.0)
		})
	}
}

// BenchmarkBanking77 times one message, and reports the scores beside it.
func BenchmarkBanking77(b *testing.B) {
	for _, setting := range settings {
		b.Run(setting.name, func(b *testing.B) {
			s, model := measure(b, setting.examples, setting.draws)
			test := banking77(b, "test")
			for i := 0; b.Loop(); i++ {
				model.Classify(test[i%len(test)][0], "")
			}
			b.ReportMetric(s.accuracy, "%right")
			b.ReportMetric(setting.baseline, "%baseline")
			b.ReportMetric(s.cutoffCost, "%lost-to-cutoff")
			b.ReportMetric(s.offTopicCaught, "%off-topic-caught")
		})
	}
}

func BenchmarkTrainOnAllOfBanking77(b *testing.B) {
	actions := draw(banking77(b, "train"), 1000, 0)
	for b.Loop() {
		wordmodel.Train(actions)
	}
}
