package models

import (
	"context"
	"database/sql"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Topic is a kind of change that a server has to hear of, because it waits for it or has kept something in memory.
type Topic string

// Anything is the key of news that may be about anything in its topic. Every listener hears it when news may have been
// missed.
const Anything = ""

const channel = "switchboard"

type news struct {
	topic Topic
	key   string
}

// Tell has the topic's listeners on every node hear the key once the transaction commits. A key is one short line.
func (tx *Tx) Tell(topic Topic, key string) {
	tx.AfterCommit(func() { tx.db.listeners.tell(news{topic, key}) })
	tx.TellOthers(topic, key)
}

// TellOthers is Tell for every node but this one.
func (tx *Tx) TellOthers(topic Topic, key string) { tx.news = append(tx.news, news{topic, key}) }

// Listen adds a listener for as long as the DB is open. It must not block or call Write.
func (db *DB) Listen(topic Topic, hear func(key string)) {
	l := &db.listeners
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byTopic == nil {
		l.byTopic = map[Topic][]func(string){}
	}
	l.byTopic[topic] = append(l.byTopic[topic], hear)
}

type listeners struct {
	mu      sync.RWMutex
	byTopic map[Topic][]func(key string)
}

func (l *listeners) tell(n news) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, hear := range l.byTopic[n.topic] {
		hear(n.key)
	}
}

func (l *listeners) tellAnything() {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, all := range l.byTopic {
		for _, hear := range all {
			hear(Anything)
		}
	}
}

// publish adds a group's news to its transaction. PostgreSQL sends it on commit, and drops repeats.
func (db *DB) publish(tx *sql.Tx, group []*write) error {
	if !db.Shared() {
		return nil
	}
	var payloads []string
	for _, w := range group {
		for i := 0; w.err == nil && i < len(w.tx.news); i++ {
			payloads = append(payloads, db.process+" "+string(w.tx.news[i].topic)+" "+w.tx.news[i].key)
		}
	}
	if len(payloads) == 0 {
		return nil
	}
	_, err := tx.Exec("SELECT pg_notify($1, payload) FROM unnest($2::text[]) AS payload", channel, payloads)
	return err
}

// hearOthers listens until Close, and connects again after any failure. The failures of queries report an outage.
func (db *DB) hearOthers(p *postgres) {
	for db.open.Err() == nil {
		if listener, err := pgx.ConnectConfig(db.open, p.config); err == nil {
			db.hear(listener)
			_ = listener.Close(db.open)
		}
		select {
		case <-time.After(time.Second):
		case <-db.open.Done():
		}
	}
}

// hear returns when the connection fails.
func (db *DB) hear(listener *pgx.Conn) {
	// Saying it again does no harm, and shows whether a quiet connection is alive.
	listen := func() error {
		ctx, cancel := context.WithTimeout(db.open, stallLimit)
		defer cancel()
		_, err := listener.Exec(ctx, "LISTEN "+channel)
		return err
	}
	err := listen()
	if err == nil {
		db.listeners.tellAnything()
	}
	for err == nil {
		quiet, cancel := context.WithTimeout(db.open, stallLimit)
		var heard *pgconn.Notification
		if heard, err = listener.WaitForNotification(quiet); heard != nil {
			if parts := strings.SplitN(heard.Payload, " ", 3); len(parts) == 3 && parts[0] != db.process {
				db.listeners.tell(news{Topic(parts[1]), parts[2]})
			}
		} else if quiet.Err() != nil {
			err = listen()
		}
		cancel()
	}
}
