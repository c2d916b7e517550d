package precedents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/classify/router"
	"github.com/switchboard/switchboard/impl/inbox/classify/wordmodel"
	"github.com/switchboard/switchboard/impl/inbox/learning"
	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/models"
)

const (
	// maxMatches is how many answers a handler is given.
	maxMatches = 3
	// maxCompared is how many characters of a message's body, its parameters and an answer are compared.
	maxCompared = 1000
	// Under these cosines, two messages have too little in common for one's answer to help the other.
	leastByWords, leastByMeaning = 0.12, 0.4
)

// Match is an answer with how alike the two messages are, from 0 to 1.
type Match struct {
	models.InboxPrecedent
	Similarity float64
}

// index never changes. It has no vectors without an encoder.
type index struct {
	entries []entry
	words   *wordmodel.Index
	encoder *encoder.Encoder
	vectors map[string]encoder.Vector
}

type entry struct{ responseID, messageID, question string }

// question is what a message asks. One that names its action may have nothing but parameters.
func question(subject, body, parameters string) string {
	if subject == "" && body == "" {
		body = parameters
	}
	return fmt.Sprintf("%s\n%.*s", subject, maxCompared, body)
}

func (l *Library) reindex(ctx context.Context, round learning.Round) error {
	var rows []struct{ ResponseID, MessageID, Subject, Body, Parameters, Text string }
	err := l.db.Read(ctx).Raw(fmt.Sprintf(`SELECT p.response_id, p.message_id, m.subject,
		substr(m.body, 1, %[1]d) AS body, substr(m.parameters, 1, %[1]d) AS parameters, substr(p.text, 1, %[1]d) AS text
		FROM inbox_precedents AS p JOIN inbox_messages AS m ON m.id = p.message_id ORDER BY p.seq DESC`, maxCompared)).
		Scan(&rows).Error
	if err != nil {
		return err
	}
	var byWords index
	var questions, withAnswers []string
	for _, row := range rows {
		asked := question(row.Subject, row.Body, row.Parameters)
		byWords.entries = append(byWords.entries, entry{row.ResponseID, row.MessageID, asked})
		questions, withAnswers = append(questions, asked), append(withAnswers, asked+"\n"+row.Text)
	}
	byWords.words = wordmodel.NewIndex(withAnswers)
	l.index.CompareAndSwap(nil, &byWords)
	useWords := func() error {
		l.index.Store(&byWords)
		round.Usable()
		return nil
	}

	next := byWords
	next.encoder = l.encoders.Refresh().Encoder
	next.vectors, err = l.vectors.For(ctx, round, next.encoder, questions, useWords)
	switch {
	case errors.Is(err, learning.ErrOutdated):
		return nil
	case err != nil:
		return errors.Join(err, useWords())
	}
	l.index.Store(&next)
	return nil
}

// Similar returns the few answers whose messages are most like m, best first. The message need not have been stored.
func (l *Library) Similar(ctx context.Context, m models.InboxMessage) ([]Match, error) {
	current := l.index.Load()
	if current == nil || len(current.entries) == 0 {
		return nil, nil
	}
	similarity, least := l.compare(current, question(m.Subject, m.Body, m.Parameters))
	var candidates []int
	for i, e := range current.entries {
		if similarity[i] >= least && e.messageID != m.ID {
			candidates = append(candidates, i)
		}
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(similarity[b], similarity[a]) })

	// The text is read from the database, since the index may still list an answer that was withdrawn or corrected.
	// A few more are tried than are needed, in case of those and of repeats.
	var matches []Match
	for _, i := range candidates[:min(len(candidates), 4*maxMatches)] {
		var p models.InboxPrecedent
		if err := l.db.Read(ctx).Limit(1).Find(&p, "response_id = ?", current.entries[i].responseID).Error; err != nil {
			return nil, err
		}
		if p.Text != "" && !slices.ContainsFunc(matches, func(known Match) bool { return known.Text == p.Text }) {
			matches = append(matches, Match{p, min(float64(similarity[i]), 1)})
		}
		if len(matches) == maxMatches {
			break
		}
	}
	return matches, nil
}

// SimilarToStored is Similar for the message with an id, or a 404.
func (l *Library) SimilarToStored(ctx context.Context, messageID string) ([]Match, error) {
	m, err := inbox.ByID[models.InboxMessage](l.db.Read(ctx), "message", messageID)
	if err != nil {
		return nil, err
	}
	return l.Similar(ctx, m)
}

// compare returns a cosine for each entry, and the least that counts.
func (l *Library) compare(current *index, asked string) (cosines []float32, least float32) {
	if current.encoder != nil {
		encoding, err := current.encoder.Encode(asked, router.MaxTokens)
		if err == nil {
			for _, e := range current.entries {
				cosines = append(cosines, float32(encoding.Vector.Cosine(current.vectors[e.question])))
			}
			return cosines, leastByMeaning
		}
		l.log.Error("precedents were found by words alone", "error", err)
	}
	return current.words.Cosines(asked), leastByWords
}
