package catalog

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestATimeToAnswerIsReadAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]time.Duration{
		"4h": 4 * time.Hour, "1h30m": 90 * time.Minute, "1.5 Hours": 90 * time.Minute, "2 days": 2 * day,
		"1d 12h":  36 * time.Hour,
		"30 mins": 30 * time.Minute, "1w": 7 * day,
		"4": 0, "soon": 0, "1 month": 0, "5ms": 0, "-4h": 0, "2 working days": 0,
	} {
		assert.Equal(t, want, readDuration(text), text)
	}
}
