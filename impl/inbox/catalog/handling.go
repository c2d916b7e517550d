package catalog

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// checkHandling normalizes where an action's messages go and how soon they are due, and refuses what cannot work. The
// prefix begins the name of each field in an error.
func checkHandling(prefix string, action *models.InboxAction) (err error) {
	for field, address := range map[string]*string{"email": &action.Email, "escalate_to": &action.EscalateTo} {
		if *address = strings.TrimSpace(*address); *address != "" {
			if *address, err = bareAddress(prefix+field, *address); err != nil {
				return err
			}
		}
	}
	if action.Repliers, err = normalizeRepliers(prefix+"repliers", action.Repliers); err != nil {
		return err
	}
	if action.WebhookURL = strings.TrimSpace(action.WebhookURL); action.WebhookURL != "" {
		if err := webhook.CheckURL(action.WebhookURL); err != nil {
			return problem.Invalid("%swebhook_url: %s.", prefix, err)
		}
	}
	action.AnswerWithin = strings.TrimSpace(action.AnswerWithin)
	switch within := readDuration(action.AnswerWithin); {
	case action.AnswerWithin == "" && action.EscalateTo != "":
		return problem.Invalid("%sescalate_to: nothing is ever overdue without %sanswer_within.", prefix, prefix)
	case action.AnswerWithin != "" && (within < time.Second || within > maxAnswerWithin):
		return problem.Invalid("%sanswer_within: %q is not a time of up to a year, such as 30m, 4h or 2 days.",
			prefix, action.AnswerWithin)
	}
	return nil
}

const (
	day             = 24 * time.Hour
	maxAnswerWithin = 366 * day
)

var (
	durationPart = regexp.MustCompile(`^(\d{1,6}(?:\.\d+)?) *([a-z]+) *`)
	units        = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
		"d": day, "day": day,
		"w": 7 * day, "week": 7 * day,
	}
)

// readDuration takes numbers with units, such as "1h30m" or "2 days". It returns zero for anything else.
func readDuration(text string) time.Duration {
	var seconds float64
	for text = strings.ToLower(text); text != ""; {
		part := durationPart.FindStringSubmatch(text)
		if part == nil {
			return 0
		}
		name := part[2]
		if len(name) > len("ms") {
			name = strings.TrimSuffix(name, "s")
		}
		unit, known := units[name]
		if !known {
			return 0
		}
		count, _ := strconv.ParseFloat(part[1], 64) // the pattern has checked it
		seconds += count * unit.Seconds()
		text = text[len(part[0]):]
	}
	return time.Duration(min(seconds, 2*maxAnswerWithin.Seconds()) * float64(time.Second))
}

// TimeToAnswer is zero for an action that has none.
func (a *Action) TimeToAnswer() time.Duration { return readDuration(a.AnswerWithin) }
