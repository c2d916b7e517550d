package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/impl/inbox/classify/router"
)

// all is more examples than any intent has.
const all = 1000

// inbox is a case to measure. Its draws differ in their examples, or in their actions too.
type inbox struct {
	name  string
	draws []draw
}

type draw struct {
	actions            []router.Action
	messages, offTopic rows
	// asBody sends each text as a body in place of a subject.
	asBody bool
}

// whole is an inbox with an action for every intent.
func whole(name string, train, messages, offTopic rows, examples, draws int) inbox {
	in := inbox{name: name}
	for seed := range uint64(draws) {
		in.draws = append(in.draws, draw{actions: train.actions(examples, seed), messages: messages, offTopic: offTopic})
	}
	return in
}

// three is an inbox with three of the intents, and ten examples for each.
func three(name string, train, messages, offTopic rows) inbox {
	in := inbox{name: name}
	for seed := range uint64(20) {
		intents := shuffled(train.intents(), seed)[:3]
		in.draws = append(in.draws, draw{
			actions: train.of(intents).actions(10, seed), messages: messages.of(intents), offTopic: offTopic,
		})
	}
	return in
}

// share counts how often something was so.
type share struct{ yes, of int }

func (s *share) count(yes bool) {
	if s.of++; yes {
		s.yes++
	}
}

func (s share) percent() float64 { return 100 * float64(s.yes) / float64(max(s.of, 1)) }

func (s share) String() string { return fmt.Sprintf("%.1f%%", s.percent()) }

// result is how an inbox's messages were routed.
type result struct {
	// ranked had the right action first, and routed reached the cut-off too.
	ranked, routed share
	// refused is of the off-topic texts.
	refused share
	// sure is of all messages, and rightWhenSure of those.
	sure, rightWhenSure share
}

// measure routes an inbox's messages, by meaning if there are vectors. The settings may be zero.
func measure(in inbox, vectors *vectorCache, settings router.Settings) (r result, err error) {
	for _, d := range in.draws {
		lessons, err := lessonsFor(d.actions, vectors, settings)
		if err != nil {
			return r, err
		}
		model, err := router.Train(context.Background(), lessons)
		if err != nil {
			return r, err
		}
		for i, message := range slices.Concat(d.messages, d.offTopic) {
			subject, body := message.text, ""
			if d.asBody {
				subject, body = "", message.text
			}
			guess, err := model.Classify(subject, body)
			if err != nil {
				return r, err
			}
			if i >= len(d.messages) {
				r.refused.count(guess.Confidence < router.Cutoff)
				continue
			}
			right := guess.Action == message.intent
			r.ranked.count(right)
			r.routed.count(right && guess.Confidence >= router.Cutoff)
			r.sure.count(guess.Confidence >= router.Sure)
			if guess.Confidence >= router.Sure {
				r.rightWhenSure.count(right)
			}
		}
	}
	return r, nil
}

func lessonsFor(actions []router.Action, vectors *vectorCache, settings router.Settings) (router.Lessons, error) {
	if vectors == nil {
		return router.Lessons{Actions: actions, ByWords: settings}, nil
	}
	for _, text := range router.Texts(actions) {
		if _, err := vectors.encode(text); err != nil {
			return router.Lessons{}, err
		}
	}
	return router.Lessons{Actions: actions, Vectors: vectors.known, Encode: vectors.encode, ByMeaning: settings}, nil
}

// report prints a table in Markdown, with the baseline's figures if there is an encoder.
func report(inboxes []inbox, o options) error {
	fmt.Println("| inbox | method | right before the cut-off | right at it | off-topic refused | sure | right when sure |")
	fmt.Println("|---|---|---|---|---|---|---|")
	printRow := func(name, method string, r result) {
		fmt.Printf("| %s | %s | %s | %s | %s | %s | %s |\n",
			name, method, r.ranked, r.routed, r.refused, r.sure, r.rightWhenSure)
	}
	for _, in := range inboxes {
		if !o.only.MatchString(in.name) {
			continue
		}
		r, err := measure(in, nil, router.Settings{})
		if err != nil {
			return err
		}
		printRow(in.name, "words", r)
		if o.vectors == nil {
			continue
		}
		if r, err = measure(in, o.vectors, router.Settings{}); err != nil {
			return err
		}
		printRow(in.name, "encoder", r)
		plain, err := baseline(in, o.vectors, r.refused)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | baseline | %s | %s | %s | | |\n", in.name, plain.ranked, plain.routed, plain.refused)
	}
	return nil
}
