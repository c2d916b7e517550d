package clock_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/platform/clock"
)

func TestAdvancingEndsOnlyTheDeadlinesThatItPasses(t *testing.T) {
	t.Parallel()
	var c clock.Clock
	late := errors.New("late")
	hour, cancelHour := c.WithTimeout(t.Context(), time.Hour, late)
	defer cancelHour()
	day, cancelDay := c.WithTimeout(t.Context(), 24*time.Hour, late)
	defer cancelDay()

	c.Advance(2 * time.Hour)
	<-hour.Done()
	require.ErrorIs(t, context.Cause(hour), late)
	require.NoError(t, day.Err())
	assert.Greater(t, time.Until(c.Now()), time.Hour)
}
