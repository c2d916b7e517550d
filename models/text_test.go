package models

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"golang.org/x/text/unicode/norm"
)

func FuzzTextInPostgres(f *testing.F) {
	f.Add("a\x00\ufdd0\ufdd1\ufdd1\ufdd0")
	f.Add("\xef\xb7\x00\xff")
	f.Fuzz(func(t *testing.T, text string) {
		stored := toPostgres(text)
		assert.True(t, utf8.ValidString(stored))
		assert.NotContains(t, stored, "\x00")
		assert.Equal(t, string([]rune(text)), fromPostgres(stored))
	})
}

func TestWordsAreFoundInAnyScript(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Crème-BRÛLÉE, cre\u0300me": "creme brulee creme", "thanks🙂 ❤\ufe0f 1\ufe0f\u20e3": "thanks 1\u20e3",
		"ΟΔΟΣ οδός": "οδοσ οδοσ",
		"返金をplease": "返 金 を please", "환불을ok": "환 불 을 ok", "ガイド": "ガ イ ド", "हिन्दी भाषा": "हिन्दी भाषा", "\u0301 \x00 *": "",
	} {
		assert.Equal(t, want, norm.NFC.String(strings.Join(words(text), " ")))
	}
}
