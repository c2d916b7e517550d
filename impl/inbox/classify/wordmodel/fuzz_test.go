package wordmodel_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/impl/inbox/classify/wordmodel"
)

func FuzzClassify(f *testing.F) {
	f.Add("I was charged twice", "Refund", "Hello,\n\nyou've charged me 2×. 請求書 ใบแจ้งหนี้\n> quoted")
	f.Add("", "\u0301\xff", "'")
	f.Fuzz(func(t *testing.T, example, subject, body string) {
		model := wordmodel.Train([]wordmodel.Action{
			{Name: "billing", Examples: []string{example}}, {Name: "hours", Description: "Opening hours"},
		})
		guess := model.Classify(subject, body)
		assert.Contains(t, []string{"", "billing", "hours"}, guess.Action)
		assert.True(t, guess.Confidence >= 0 && guess.Confidence <= 1, guess.Confidence)
	})
}
