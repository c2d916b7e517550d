package router_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/impl/inbox/classify/router"
)

func FuzzClassify(f *testing.F) {
	f.Add("I was charged twice", "Refund", "Hello,\n\nyou've charged me 2×. 請求書 ใบแจ้งหนี้\n> quoted")
	f.Add("", "\u0301\xff", "'")
	f.Fuzz(func(t *testing.T, example, subject, body string) {
		model := train(t, []router.Action{
			{Name: "billing", Examples: []string{example}}, {Name: "hours", Description: "Opening hours"},
		})
		got := guess(model, subject, body)
		assert.Contains(t, []string{"", "billing", "hours"}, got.Action)
		assert.True(t, got.Confidence >= 0 && got.Confidence <= 1, got.Confidence)
	})
}
