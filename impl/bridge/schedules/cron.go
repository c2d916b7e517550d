package schedules

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a container may have no time zones of its own

	"github.com/robfig/cron/v3"

	"github.com/switchboard/switchboard/impl/platform/problem"
)

// Times is a cron expression in a time zone.
type Times struct {
	spec *cron.SpecSchedule
	zone *time.Location
}

// toSunday matches an item of the last field that is Sunday as 7, or a range that ends on Sunday.
var toSunday = regexp.MustCompile(`^(?:7|([1-7]|mon|tue|wed|thu|fri|sat)-(?:7|sun)(?:/([1-7]))?)$`)

// withSundayAsZero rewrites the days of the week for the parser, whose week runs from 0 to 6.
func withSundayAsZero(field string) string {
	names := strings.Fields("sun mon tue wed thu fri sat")
	var days []string
	for item := range strings.SplitSeq(field, ",") {
		found := toSunday.FindStringSubmatch(item)
		if found == nil {
			days = append(days, item)
			continue
		}
		first, _ := strconv.Atoi(cmp.Or(found[1], "7"))
		step, _ := strconv.Atoi(cmp.Or(found[2], "1"))
		for day := max(first, slices.Index(names, found[1])); day <= 7; day += step {
			days = append(days, names[day%7])
		}
	}
	return strings.Join(days, ",")
}

// ParseTimes reads five fields, or a word such as @daily. An empty zone is the server's own.
func ParseTimes(expression, zone string) (Times, error) {
	location, err := time.LoadLocation(cmp.Or(strings.TrimSpace(zone), "Local"))
	if err != nil {
		return Times{}, problem.Invalid("timezone: %.100q is not known. Write one as in Europe/Berlin or UTC, with its capitals.", zone)
	}
	fields := strings.Fields(strings.ToLower(expression))
	if len(fields) == 5 {
		fields[4] = withSundayAsZero(fields[4])
	}
	const advice = "Give minute, hour, day of the month, month and day of the week, as in \"0 3 * * mon-fri\", or a word such as @daily."
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return Times{}, problem.Invalid("cron: %.200s. %s", err, advice)
	}
	spec, hasTimes := parsed.(*cron.SpecSchedule)
	if !hasTimes {
		return Times{}, problem.Invalid("cron: @every is not taken. %s", advice)
	}
	times := Times{spec: spec, zone: location}
	if times.Next(time.Now()).IsZero() {
		return Times{}, problem.Invalid("cron: it names a day that never comes.")
	}
	return times, nil
}

// Next returns the first time after another. Across a change of daylight saving, a time of day comes once: at the change
// if the clocks skip it, and the first time round if they repeat it. An expression for every hour goes by the hours that
// really pass.
func (t Times) Next(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	if t.spec.Hour&everyHour == everyHour {
		return t.spec.Next(after.In(t.zone))
	}
	for reading := t.reading(after); ; {
		if reading = t.spec.Next(reading); reading.IsZero() {
			return reading
		}
		if moment := t.firstMoment(reading); moment.After(after) {
			return moment
		}
	}
}

// reading is what the zone's clocks show at a moment, written as a time in UTC, which has no changes.
func (t Times) reading(moment time.Time) time.Time {
	_, offset := moment.In(t.zone).Zone()
	return moment.UTC().Add(time.Duration(offset) * time.Second)
}

// firstMoment returns when the zone's clocks first show a reading, or jump over it.
func (t Times) firstMoment(reading time.Time) time.Time {
	dayBefore := reading.Add(-24 * time.Hour).In(t.zone)
	_, change := dayBefore.ZoneBounds()
	moment := reading.Add(-t.reading(dayBefore).Sub(dayBefore))
	if change.IsZero() || moment.Before(change) {
		return moment
	}
	return change.Add(max(0, reading.Sub(t.reading(change))))
}
