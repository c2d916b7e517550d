package models

import (
	"context"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"gorm.io/gorm"
)

// The inbox's full-text search: FTS4 on SQLite, and a tsvector under a GIN index on PostgreSQL.
// FTS4 flushes at every savepoint, so messages are indexed in batches after they are stored, not one by one.

// indexBatch keeps the writer's turn short even when every message is as long as it may be.
const (
	indexBatch      = 500
	indexBatchBytes = 1 << 20
)

const unindexed = "seq > coalesce((SELECT docid FROM inbox_search ORDER BY docid DESC LIMIT 1), 0)"

// IndexMessages brings the search index up to date with the messages that are stored by now.
func (db *DB) IndexMessages(ctx context.Context) error {
	var newest, reached int64
	if err := db.Read(ctx).Raw("SELECT coalesce(max(seq), 0) FROM inbox_messages WHERE " + unindexed).
		Scan(&newest).Error; err != nil {
		return err
	}
	for reached < newest {
		err := db.Write(ctx, func(tx *Tx) error {
			messages, err := nextToIndex(tx)
			if len(messages) == 0 {
				reached = newest
				return err
			}
			reached = messages[len(messages)-1].Seq
			return index(tx, messages)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func nextToIndex(tx *Tx) ([]InboxMessage, error) {
	rows, err := tx.Raw(
		"SELECT seq, id, responded_at, agent, on_behalf_of, subject, body, parameters FROM inbox_messages WHERE "+
			unindexed+" ORDER BY seq LIMIT ?", indexBatch).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var messages []InboxMessage
	for size := 0; size < indexBatchBytes && rows.Next(); {
		var m InboxMessage
		if err := rows.Scan(&m.Seq, &m.ID, &m.RespondedAt, &m.Agent, &m.OnBehalfOf, &m.Subject, &m.Body,
			&m.Parameters); err != nil {
			return nil, err
		}
		messages, size = append(messages, m), size+len(m.Body)+len(m.Parameters)
	}
	return messages, rows.Err()
}

func index(tx *Tx, messages []InboxMessage) error {
	var values []any
	for _, m := range messages { // FTS4 flushes whenever a docid is lower than the last, even in a descending index
		found := words(m.Agent, m.OnBehalfOf, m.Subject, m.Body, jsonValues(m.Parameters))
		var responses []InboxResponse
		if m.RespondedAt != nil {
			if err := tx.Find(&responses, "message_id = ?", m.ID).Error; err != nil {
				return err
			}
		}
		for _, r := range responses {
			found = append(found, r.words()...)
		}
		text := strings.Join(found, " ")
		if tx.db.Shared() {
			text = tsvector(found)
		}
		values = append(values, m.Seq, text)
	}
	return tx.Exec("INSERT INTO inbox_search (docid, words) VALUES (?, ?)"+strings.Repeat(", (?, ?)", len(messages)-1),
		values...).Error
}

// IndexResponse adds a response's words to its message's. A message that is not indexed yet gets them when it is.
func (tx *Tx) IndexResponse(m InboxMessage, r InboxResponse) error {
	if tx.db.Shared() {
		return tx.Exec("UPDATE inbox_search SET words = words || ?::tsvector WHERE docid = ? AND "+
			"octet_length(words::text) < ?",
			tsvector(r.words()), m.Seq, maxVector).Error
	}
	return tx.Exec("UPDATE inbox_search SET words = words || ' ' || ? WHERE docid = ?", strings.Join(r.words(), " "),
		m.Seq).Error
}

func (r InboxResponse) words() []string { return words(r.Body, jsonValues(r.StructuredData)) }

func jsonValues(text string) string {
	var values strings.Builder
	var walk func(_, value gjson.Result) bool
	walk = func(_, value gjson.Result) bool {
		if value.Type == gjson.JSON {
			value.ForEach(walk)
		} else {
			values.WriteString(value.String() + " ")
		}
		return true
	}
	walk(gjson.Result{}, gjson.Parse(text))
	return values.String()
}

var searchTerm = regexp.MustCompile(`["“„][^"“”]*["”“]|\S+`)

// phrase is words that must follow each other. With prefix, the last may be the start of a word.
type phrase struct {
	words  []string
	prefix bool
}

// SearchMessages narrows a query on inbox_messages to those that have every word, and returns the column to page by.
func SearchMessages(query *gorm.DB, typed string) (narrowed *gorm.DB, seq string) {
	var phrases []phrase
	for _, term := range searchTerm.FindAllString(typed, -1) {
		if found := words(term); len(found) > 0 {
			phrases = append(phrases, phrase{found, strings.HasSuffix(term, "*")})
		}
	}
	if onPostgres(query) {
		return query.Table("inbox_search").Joins("JOIN inbox_messages ON seq = docid").
			Where("words @@ ?::tsquery", tsquery(phrases)), "docid"
	}
	var match strings.Builder
	for _, p := range phrases {
		match.WriteString(` "` + strings.Join(p.words, " "))
		if p.prefix {
			match.WriteString("*")
		}
		match.WriteString(`"`)
	}
	// CROSS JOIN makes the index drive the query, so that it can stop at a full page.
	return query.Table("inbox_search").Joins("CROSS JOIN inbox_messages ON seq = inbox_search.docid").
		Where("inbox_search MATCH ?", match.String()), "inbox_search.docid"
}
