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

// Topic is a kind of change that a server has to hear of, because it waits for it or has cached something.
type Topic string

// AnyKey is the key of a change that may concern anything in its topic. Every listener is also called with it when
// changes may have been missed.
const AnyKey = ""

// notifyChannel is the PostgreSQL channel on which the nodes publish their changes.
const notifyChannel = "switchboard"

// publication names one changed thing.
type publication struct {
	topic Topic
	key   string
}

// Publish calls the topic's listeners on every node with the key, once the transaction commits. A key is one short line.
func (tx *Tx) Publish(topic Topic, key string) {
	tx.AfterCommit(func() { tx.db.listeners.call(publication{topic, key}) })
	tx.PublishToOthers(topic, key)
}

// PublishToOthers is Publish for every node but this one.
func (tx *Tx) PublishToOthers(topic Topic, key string) {
	tx.publications = append(tx.publications, publication{topic, key})
}

// Listen adds a listener for as long as the DB is open. The listener must not block or call Write.
func (db *DB) Listen(topic Topic, listener func(key string)) {
	l := &db.listeners
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byTopic == nil {
		l.byTopic = map[Topic][]func(string){}
	}
	l.byTopic[topic] = append(l.byTopic[topic], listener)
}

type listeners struct {
	mu      sync.RWMutex
	byTopic map[Topic][]func(key string)
}

func (l *listeners) call(p publication) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, listener := range l.byTopic[p.topic] {
		listener(p.key)
	}
}

// callAll tells every listener that anything may have changed.
func (l *listeners) callAll() {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, ofTopic := range l.byTopic {
		for _, listener := range ofTopic {
			listener(AnyKey)
		}
	}
}

// notifyOthers adds a group's publications to its transaction. PostgreSQL sends them on commit, and drops repeats.
func (db *DB) notifyOthers(tx *sql.Tx, group []*write) error {
	if !db.Shared() {
		return nil
	}
	var payloads []string
	for _, w := range group {
		if w.err != nil {
			continue
		}
		for _, p := range w.tx.publications {
			payloads = append(payloads, db.process+" "+string(p.topic)+" "+p.key)
		}
	}
	if len(payloads) == 0 {
		return nil
	}
	_, err := tx.Exec("SELECT pg_notify($1, payload) FROM unnest($2::text[]) AS payload", notifyChannel, payloads)
	return err
}

// listenToOthers passes other nodes' publications to the listeners until Close, and connects again after any failure.
// It does not report failures, since the queries that fail in the same outage do.
func (db *DB) listenToOthers(p *postgres) {
	for db.open.Err() == nil {
		if connection, err := pgx.ConnectConfig(db.open, p.config); err == nil {
			db.listenOn(connection)
			_ = connection.Close(db.open)
		}
		sleep(db.open, time.Second)
	}
}

// listenOn returns when the connection fails.
func (db *DB) listenOn(connection *pgx.Conn) {
	if db.subscribe(connection) != nil {
		return
	}
	db.listeners.callAll() // changes were missed while there was no connection
	for {
		notification, err := db.nextNotification(connection)
		if err != nil {
			return
		}
		if notification == nil {
			continue
		}
		parts := strings.SplitN(notification.Payload, " ", 3)
		if len(parts) == 3 && parts[0] != db.process {
			db.listeners.call(publication{Topic(parts[1]), parts[2]})
		}
	}
}

// nextNotification returns nil if none has come for a while and the connection is still alive.
func (db *DB) nextNotification(connection *pgx.Conn) (*pgconn.Notification, error) {
	ctx, cancel := context.WithTimeout(db.open, stallLimit)
	defer cancel()
	notification, err := connection.WaitForNotification(ctx)
	if notification == nil && ctx.Err() != nil {
		return nil, db.subscribe(connection) // subscribing again does no harm, and tests the connection
	}
	return notification, err
}

func (db *DB) subscribe(connection *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(db.open, stallLimit)
	defer cancel()
	_, err := connection.Exec(ctx, "LISTEN "+notifyChannel)
	return err
}
