package schedules_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/schedules"
)

func TestTimesAcrossChangesOfTheClocks(t *testing.T) {
	t.Parallel()
	// In 2027 Berlin goes from 02:00 to 03:00 on 28 March, and from 03:00 back to 02:00 on 31 October.
	for _, c := range []struct{ cron, zone, after, next string }{
		{"30 2 * * *", "Europe/Berlin", "03-27 00:00", "03-27 01:30, 03-28 01:00, 03-29 00:30"},
		{"0,30 2,3 * * *", "Europe/Berlin", "03-28 00:00", "03-28 01:00, 03-28 01:30, 03-29 00:00"},
		{"30 2 * * *", "Europe/Berlin", "10-30 00:00", "10-30 00:30, 10-31 00:30, 11-01 01:30"},
		{"30 2 * * *", "Europe/Berlin", "10-31 01:10", "11-01 01:30"},
		{"0 3 * * *", "Europe/Berlin", "10-30 12:00", "10-31 02:00, 11-01 02:00"},
		{"30 * * * *", "Europe/Berlin", "10-31 00:00", "10-31 00:30, 10-31 01:30, 10-31 02:30"},
		{"30 1 * * *", "America/New_York", "11-06 12:00", "11-07 05:30, 11-08 06:30"},
		{"@daily", "America/Santiago", "09-04 12:00", "09-05 04:00, 09-06 03:00"}, // its midnight is skipped
		{"15 2 * * *", "Australia/Lord_Howe", "10-02 00:00", "10-02 15:30, 10-03 15:15"},
		{" 0\t9 * JAN  Mon-Fri\r\n", " Asia/Kolkata", "01-01 12:00", "01-04 03:30"},
		{"0 9 * * Sat-Sun", "UTC", "01-01 00:00", "01-02 09:00, 01-03 09:00, 01-09 09:00"},
		{"0 9 * * 1-7/2", "UTC", "01-01 12:00", "01-03 09:00, 01-04 09:00, 01-06 09:00"},
		{"0 9 * * 7", "UTC", "01-01 00:00", "01-03 09:00, 01-10 09:00"},
		{"0 9 * * 1,6-7", "UTC", "01-01 00:00", "01-02 09:00, 01-03 09:00, 01-04 09:00, 01-09 09:00"},
	} {
		times, err := schedules.ParseTimes(c.cron, c.zone)
		require.NoError(t, err, c)
		moment, err := time.Parse("2006-01-02 15:04", "2027-"+c.after)
		require.NoError(t, err)
		var next []string
		for range strings.SplitSeq(c.next, ",") {
			moment = times.Next(moment)
			next = append(next, moment.UTC().Format("01-02 15:04"))
		}
		assert.Equal(t, c.next, strings.Join(next, ", "), "%q in %s", c.cron, c.zone)
	}
}

func TestATimeOfDayComesOnceEachDayOfTheYear(t *testing.T) {
	t.Parallel()
	for _, zone := range []string{"Europe/London", "America/Havana", "America/Nuuk", "Pacific/Chatham", "Africa/Cairo"} {
		location, err := time.LoadLocation(zone)
		require.NoError(t, err)
		for hour := range 24 {
			times, err := schedules.ParseTimes(fmt.Sprintf("30 %d * * *", hour), zone)
			require.NoError(t, err)
			moment := time.Date(2027, time.January, 1, 0, 0, 0, 0, location)
			for range 365 {
				moment = times.Next(moment)
			}
			assert.True(t, moment.Equal(time.Date(2027, time.December, 31, hour, 30, 0, 0, location)), "%s: %s", zone, moment)
		}
	}
}

func TestTimesThatCannotBeKeptAreRefused(t *testing.T) {
	t.Parallel()
	for expression, cause := range map[string]string{
		"": "empty", "* * * *": "5 fields", "0 0 3 * * *": "5 fields", "61 * * * *": "maximum", "0 0 30 2 *": "never",
		"@every 1s": "@every", "TZ=UTC": "5 fields", "CRON_TZ=UTC 0 3 * * *": "5 fields", "*/0 * * * *": "positive",
	} {
		_, err := schedules.ParseTimes(expression, "")
		assert.ErrorContains(t, err, cause, expression)
	}
}

func FuzzAnExpressionIsRefusedOrMovesForward(f *testing.F) {
	for _, expression := range []string{"30 2 * * fri-7/2,1", "@Daily", "*/5 * 29 feb *", "TZ=UTC", "0 0 30 2 *"} {
		f.Add(expression, uint32(1_774_746_000))
	}
	f.Fuzz(func(t *testing.T, expression string, seconds uint32) {
		times, err := schedules.ParseTimes(expression, "Europe/Berlin")
		if err != nil {
			require.ErrorContains(t, err, "cron: ")
			return
		}
		after := time.Unix(int64(seconds), 0)
		next := times.Next(after)
		require.True(t, next.IsZero() || next.After(after), "%s", next)
	})
}
