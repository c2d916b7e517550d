package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/inbox/classify/router"
)

// trainingInboxes are made of training data alone. A part of each set is kept back to play the messages.
func trainingInboxes(data string) ([]inbox, error) {
	banking, bankingErr := banking77(data, "train")
	home, homeErr := hwu64(data)
	clinc, clincErr := clinc150(data)
	if err := errors.Join(bankingErr, homeErr, clincErr); err != nil {
		return nil, err
	}
	// A third of HWU64's topics get no action, and so are off-topic. Its small talk is on no topic, and is left out.
	onTopics := func(topics ...string) func(string) bool {
		return func(intent string) bool {
			topic, _, _ := strings.Cut(intent, "_")
			return slices.Contains(topics, topic)
		}
	}
	offTopic, _ := home.where(onTopics("cooking", "news", "qa", "recommendation", "social", "weather")).split(40, 0)
	home = home.where(onTopics(
		"alarm", "audio", "calendar", "datetime", "email", "iot", "lists", "music", "play", "takeaway", "transport"))
	bankingMessages, banking := banking.split(20, 0)
	homeMessages, home := home.split(20, 0)

	// Many of these intents are small talk, which has no word of substance.
	talkMessages, talk := clinc["train"].split(20, 0)

	both, bothMessages := slices.Concat(banking, home), slices.Concat(bankingMessages, homeMessages)

	letters := inbox{name: "one topic, in letters", draws: []draw{{
		actions: banking.actions(10, 0), asBody: true,
		messages: bankingMessages[:300].inLetters(offTopic), offTopic: offTopic[:300].inLetters(offTopic),
	}}}
	return []inbox{
		whole("one topic", banking, bankingMessages, offTopic, 10, 2),
		whole("many topics", home, homeMessages, offTopic, 10, 3),
		whole("with small talk", talk, talkMessages, slices.Concat(clinc["oos_train"], clinc["oos_val"]), 10, 2),
		whole("both", both, bothMessages, offTopic, 10, 1),
		whole("both, names only", both, bothMessages, offTopic, 0, 1),
		three("3 of one topic", banking, bankingMessages, offTopic),
		three("3 of many topics", home, homeMessages, offTopic),
		letters,
		whole("one topic, all examples", banking, bankingMessages, offTopic, all, 1),
	}, nil
}

// check reports on the training inboxes as bench does on the test sets. It is how encoders are compared.
func check(o options) error {
	inboxes, err := trainingInboxes(o.data)
	if err != nil {
		return err
	}
	return report(inboxes, o)
}

// knob is a setting with other values to try.
type knob struct {
	name         string
	field        func(*router.Settings) *float64
	values       []float64
	needsEncoder bool
}

var knobs = []knob{
	{"WordFit", func(s *router.Settings) *float64 { return &s.WordFit }, []float64{0, 0.5, 1}, false},
	{"MeaningMargin", func(s *router.Settings) *float64 { return &s.MeaningMargin }, []float64{1, 2, 4}, true},
	{"MeaningFit", func(s *router.Settings) *float64 { return &s.MeaningFit }, []float64{0, 3, 6}, true},
	{"Nearest", func(s *router.Settings) *float64 { return &s.Nearest }, []float64{0, 3, 6}, true},
	{"MeaningShare", func(s *router.Settings) *float64 { return &s.MeaningShare }, []float64{0.4, 0.6, 0.8, 1}, true},
	{"NearestShare", func(s *router.Settings) *float64 { return &s.NearestShare }, []float64{0, 0.25, 0.5, 1}, true},
	{"LeadPower", func(s *router.Settings) *float64 { return &s.LeadPower }, []float64{0, 0.1, 0.25, 0.5}, false},
	{"WordingFit", func(s *router.Settings) *float64 { return &s.WordingFit }, []float64{0, 0.1, 0.2, 0.4, 0.8}, false},
	{"ChanceFit", func(s *router.Settings) *float64 { return &s.ChanceFit }, []float64{0.1, 0.2, 0.35}, false},
	{"StraysRefused", func(s *router.Settings) *float64 { return &s.StraysRefused }, []float64{0.9, 0.95, 0.98}, false},
	{"UnlistedRefused", func(s *router.Settings) *float64 { return &s.UnlistedRefused }, []float64{0, 0.2, 0.5}, false},
	{"UnlistedAlone", func(s *router.Settings) *float64 { return &s.UnlistedAlone }, []float64{0.2, 0.75, 0.9}, false},
	{"LeastFit", func(s *router.Settings) *float64 { return &s.LeastFit }, []float64{0.035, 0.12}, false},
	{"MaxLoss", func(s *router.Settings) *float64 { return &s.MaxLoss }, []float64{0.02, 0.03, 0.04, 0.05}, false},
}

// tune changes one setting at a time, and prints for each inbox the percentages that are right before the cut-off,
// right at it, and refused of the off-topic texts.
func tune(o options) error {
	inboxes, err := trainingInboxes(o.data)
	if err != nil {
		return err
	}
	inboxes = slices.DeleteFunc(inboxes, func(in inbox) bool { return !o.only.MatchString(in.name) })
	current := router.ByWords
	if o.vectors != nil {
		current = router.ByMeaning
	}
	fmt.Printf("%-22s", "")
	for _, in := range inboxes {
		fmt.Printf(" | %-16.16s", in.name)
	}
	fmt.Println(" | mean")
	if err := try("as it is", current, inboxes, o.vectors); err != nil {
		return err
	}
	for _, k := range knobs {
		for _, value := range k.values {
			changed := current
			if *k.field(&changed) = value; changed == current || k.needsEncoder && o.vectors == nil {
				continue
			}
			if err := try(fmt.Sprint(k.name, " ", value), changed, inboxes, o.vectors); err != nil {
				return err
			}
		}
	}
	return nil
}

func try(name string, settings router.Settings, inboxes []inbox, vectors *vectorCache) error {
	fmt.Printf("%-22s", name)
	var ranked, routed, refused float64
	for _, in := range inboxes {
		r, err := measure(in, vectors, settings)
		if err != nil {
			return err
		}
		fmt.Printf(" | %4.1f %5.1f %5.1f", r.ranked.percent(), r.routed.percent(), r.refused.percent())
		ranked, routed, refused = ranked+r.ranked.percent(), routed+r.routed.percent(), refused+r.refused.percent()
	}
	count := float64(len(inboxes))
	fmt.Printf(" | %4.1f %5.1f %5.1f\n", ranked/count, routed/count, refused/count)
	return nil
}
