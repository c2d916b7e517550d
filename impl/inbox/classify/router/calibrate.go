package router

import (
	"context"
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/impl/inbox/classify/svm"
)

const (
	// Each round of calibration holds out one example in every folds, or fewer in a large inbox.
	folds = 5
	// enoughHeldOut examples end the rounds.
	enoughHeldOut = 1000
	// fewExamples is how many held-out examples count as much as what is assumed of every inbox.
	fewExamples = 20
)

//go:embed strays.txt
var strayList string

// strays are texts that few inboxes have an action for.
var strays = sync.OnceValue(func() []string {
	return slices.DeleteFunc(strings.Split(strayList, "\n"), func(line string) bool {
		return line == "" || strings.HasPrefix(line, "#")
	})
})

// scale turns one inbox's verdicts into confidence that means the same in every inbox.
type scale struct {
	// needed is the fit that has the confidence Cutoff.
	needed float64
	// sharpness makes a verdict's lead the chance that it is right.
	sharpness float64
}

// confidence is under Cutoff for a message that fits too little. Above that it is the chance that the action is right,
// held down for as long as the fit is not well clear of what is needed.
func (s scale) confidence(v verdict) float64 {
	fit := v.fit / s.needed
	if fit < 1 {
		return Cutoff * fit
	}
	return max(Cutoff, min(v.lead(s.sharpness), 1-(1-Cutoff)/math.Pow(fit, 4)))
}

// trial is what one of the settings made of the texts whose place is known.
type trial struct {
	settings Settings
	// right and wrong are the verdicts on held-out examples.
	right, wrong []verdict
	// unlisted are the fits of those examples with their own action taken away, and strays those of off-topic texts.
	unlisted, strays []float64
}

func (m *Model) calibrate(ctx context.Context) error {
	byWords, byMeaning := &trial{settings: m.lessons.ByWords}, &trial{settings: m.lessons.ByMeaning}
	trials := []*trial{byWords}
	if m.scorer.meaning != nil {
		trials = append(trials, byMeaning)
	}
	for _, text := range strays() {
		message := m.readKnown(m.scorer, text)
		for _, t := range trials {
			v, found := m.judge(message, t.settings, noAction)
			if found && m.lessons.Actions[v.action].OffTopic {
				v.fit = 0 // it is refused whatever the cut-off is
			}
			t.strays = append(t.strays, v.fit)
		}
	}
	err := m.holdOut(ctx, func(message []passage, action int) {
		for _, t := range trials {
			switch v, found := m.judge(message, t.settings, noAction); {
			case found && v.action == action:
				t.right = append(t.right, v)
			case found:
				t.wrong = append(t.wrong, v)
			}
			v, _ := m.judge(message, t.settings, action)
			t.unlisted = append(t.unlisted, v.fit)
		}
	})
	m.calibratedOn, m.byWords, m.byMeaning = m.lessons.Actions, byWords.scale(), byMeaning.scale()
	return err
}

// readKnown reads a text whose vector is among the lessons, as a message of one passage.
func (m *Model) readKnown(s scorer, text string) []passage {
	p := s.readWords(text)
	if s.meaning != nil {
		s.addMeaning(&p, m.lessons.Vectors[text])
	}
	return []passage{p}
}

// holdOut calls try with examples, each as read by a scorer that was trained without it.
func (m *Model) holdOut(ctx context.Context, try func(message []passage, action int)) error {
	texts, labels := labelledTexts(m.lessons.Actions)
	var examples []int
	for i, label := range labels {
		if label.Example && !m.lessons.Actions[label.Action].OffTopic {
			examples = append(examples, i)
		}
	}
	stride := max(folds, len(examples)/enoughHeldOut)
	for round, tried := 0, 0; round < min(folds, len(examples)) && tried < enoughHeldOut; round++ {
		var out []int
		for i := round; i < len(examples); i += stride {
			out = append(out, examples[i])
		}
		var keptTexts []string
		var keptLabels []svm.Label
		for i := range texts {
			if _, isOut := slices.BinarySearch(out, i); !isOut {
				keptTexts, keptLabels = append(keptTexts, texts[i]), append(keptLabels, labels[i])
			}
		}
		s, err := trainScorer(ctx, m.lessons, keptTexts, keptLabels)
		if err != nil {
			return err
		}
		for _, i := range out {
			try(m.readKnown(s, texts[i]), labels[i].Action)
		}
		tried += len(out)
	}
	return nil
}

func (t *trial) scale() scale {
	needed, unlisted := quantile(t.strays, t.settings.StraysRefused), t.settings.UnlistedRefused
	if needed < t.settings.LeastFit {
		unlisted = t.settings.UnlistedAlone
	}
	needed = max(needed, quantile(t.unlisted, unlisted))
	if len(t.right) > 0 {
		fits := make([]float64, len(t.right))
		for i, v := range t.right {
			fits[i] = v.fit
		}
		needed = min(needed, quantile(fits, t.settings.MaxLoss))
	}
	return scale{needed: max(needed, t.settings.LeastFit), sharpness: t.sharpness()}
}

// sharpness finds the value at which the leads best foretell which held-out examples were routed right.
func (t *trial) sharpness() float64 {
	best, leastError := 0.0, math.Inf(1)
	for sharpness := 2.0; sharpness <= 16; sharpness++ {
		var squaredError float64
		for _, v := range t.right {
			squaredError += math.Pow(1-v.lead(sharpness), 2)
		}
		for _, v := range t.wrong {
			squaredError += math.Pow(v.lead(sharpness), 2)
		}
		if squaredError < leastError {
			best, leastError = sharpness, squaredError
		}
	}
	// Only mistakes show how far a lead can be trusted.
	trust := float64(len(t.wrong)) / float64(len(t.wrong)+fewExamples)
	return trust*best + (1-trust)*usualSharpness
}

// quantile returns the value that the given share of values lies below, or 0 if there are none. It sorts them.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[min(int(share*float64(len(values))), len(values)-1)]
}
