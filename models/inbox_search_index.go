package models

import (
	"context"
	"strings"

	"github.com/tidwall/gjson"
)

// The inbox's full-text search uses FTS4 on SQLite, and a tsvector under a GIN index on PostgreSQL. FTS4 writes to disk at
// every savepoint, so messages are indexed in batches after they are stored, and not one by one.

// These keep the writer's turn short, even when every message is as long as it may be.
const (
	indexBatch      = 500
	indexBatchBytes = 1 << 20
)

const isUnindexed = "seq > coalesce((SELECT docid FROM inbox_search ORDER BY docid DESC LIMIT 1), 0)"

// IndexMessages brings the search index up to date with the messages that are stored by now.
func (db *DB) IndexMessages(ctx context.Context) error {
	var newest, reached int64
	err := db.Read(ctx).Raw("SELECT coalesce(max(seq), 0) FROM inbox_messages WHERE " + isUnindexed).Scan(&newest).Error
	for err == nil && reached < newest {
		err = db.Write(ctx, func(tx *Tx) error {
			batch, err := nextToIndex(tx)
			if err != nil {
				return err
			}
			if len(batch) == 0 { // someone else has indexed or deleted them
				reached = newest
				return nil
			}
			reached = batch[len(batch)-1].Seq
			return index(tx, batch)
		})
	}
	return err
}

// nextToIndex returns messages in ascending order, because FTS4 writes to disk whenever a docid is lower than the last.
func nextToIndex(tx *Tx) ([]InboxMessage, error) {
	const columns = "seq, id, thread_id, principal, responded_at, agent, on_behalf_of, subject, body, parameters"
	rows, err := tx.Raw("SELECT "+columns+" FROM inbox_messages WHERE "+isUnindexed+" ORDER BY seq LIMIT ?", indexBatch).
		Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var batch []InboxMessage
	size := 0
	for size < indexBatchBytes && rows.Next() {
		var m InboxMessage
		err := rows.Scan(&m.Seq, &m.ID, &m.ThreadID, &m.Principal, &m.RespondedAt, &m.Agent, &m.OnBehalfOf, &m.Subject,
			&m.Body, &m.Parameters)
		if err != nil {
			return nil, err
		}
		batch = append(batch, m)
		size += len(m.Body) + len(m.Parameters)
	}
	return batch, rows.Err()
}

func index(tx *Tx, batch []InboxMessage) error {
	insert, row := "INSERT INTO inbox_search (docid, words) VALUES ", "(?, ?)"
	if tx.db.Shared() {
		insert, row = "INSERT INTO inbox_search (docid, words, words_in_order) VALUES ", "(?, ?, ?)"
	}
	var values []any
	for _, m := range batch {
		found, err := wordsOfMessage(tx, m)
		if err != nil {
			return err
		}
		if tx.db.Shared() {
			values = append(values, m.Seq, tsvector(found), " "+inOrder(found))
		} else {
			values = append(values, m.Seq, strings.Join(found, " "))
		}
	}
	return tx.Exec(insert+row+strings.Repeat(", "+row, len(batch)-1), values...).Error
}

func wordsOfMessage(tx *Tx, m InboxMessage) ([]string, error) {
	found := words(m.ID, m.ThreadID, m.Principal, m.Agent, m.OnBehalfOf, m.Subject, m.Body, jsonValues(m.Parameters))
	if m.RespondedAt == nil {
		return found, nil
	}
	var responses []InboxResponse
	if err := tx.Order("seq").Find(&responses, "message_id = ?", m.ID).Error; err != nil {
		return nil, err
	}
	for _, response := range responses {
		found = append(found, response.words()...)
	}
	return found, nil
}

// IndexResponse adds a response's words to its message's. A message that is not indexed yet gets them when it is.
func (tx *Tx) IndexResponse(m InboxMessage, response InboxResponse) error {
	found := response.words()
	if tx.db.Shared() {
		return appendInPostgres(tx, m.Seq, found)
	}
	return tx.Exec("UPDATE inbox_search SET words = words || ' ' || ? WHERE docid = ?", strings.Join(found, " "),
		m.Seq).Error
}

func (r InboxResponse) words() []string { return words(r.Body, jsonValues(r.StructuredData)) }

// jsonValues returns the values in a JSON text, without its keys.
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
