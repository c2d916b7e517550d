// Package history stores inference requests. An editor resends its whole conversation at every step,
// so each message and attachment is stored once, by hash, and a request names only the end of a chain of them.
package history

import (
	"encoding/json"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/models"
)

// root is a stored request. Each field is a hash.
type root struct {
	// System is apart from Setup because some clients put the time into it, and never change their tools.
	System  string `json:"system"`
	Setup   string `json:"setup"`
	History string `json:"history"`
}

// Request is a request that has been hashed, which is too slow to do inside a transaction.
type Request struct {
	// Hash is the name under which Load finds it.
	Hash string

	// top holds the blobs of the root, the system prompt and the setup, which is all of the request but its messages.
	top []models.Blob
	// parts are what the root names.
	parts []models.BlobPart
	links []models.HistoryLink
	// messages holds the blobs of each message: its own first, then those of its attachments.
	messages [][]models.Blob
}

// Encode prepares a principal's request for Save.
func Encode(principal string, request turn.Request) (*Request, error) {
	var failed error
	blob := func(value any) models.Blob {
		data, err := json.Marshal(value)
		if err != nil {
			failed = err
		}
		return models.NewBlob(principal, data)
	}

	encoded := &Request{}
	end := ""
	for _, message := range request.Messages {
		message, attachments := withoutAttachments(principal, message)
		own := blob(message)
		link := models.HistoryLink{Hash: models.Hash([]byte(end), []byte(own.Hash)), Parent: end, Message: own.Hash}
		encoded.links = append(encoded.links, link)
		encoded.messages = append(encoded.messages, append([]models.Blob{own}, attachments...))
		end = link.Hash
	}
	system := blob(request.System)
	request.System, request.Messages = nil, nil
	setup := blob(request)
	top := blob(root{System: system.Hash, Setup: setup.Hash, History: end})
	encoded.Hash, encoded.top = top.Hash, []models.Blob{top, system, setup}
	for _, part := range []string{system.Hash, setup.Hash, end} {
		encoded.parts = append(encoded.parts, models.BlobPart{Whole: top.Hash, Part: part})
	}
	return encoded, failed
}

// withoutAttachments puts the hash of each picture and PDF in the place of its data.
func withoutAttachments(principal string, message turn.Message) (_ turn.Message, attachments []models.Blob) {
	message.Parts = slices.Clone(message.Parts)
	detach := func(data string) (hash string) {
		blob := models.NewBlob(principal, []byte(data))
		attachments = append(attachments, blob)
		return blob.Hash
	}
	for i, part := range message.Parts {
		switch {
		case part.Image != nil:
			message.Parts[i].Image = &turn.Image{MediaType: part.Image.MediaType, Data: detach(part.Image.Data)}
		case part.PDF != nil:
			message.Parts[i].PDF = &turn.PDF{Name: part.PDF.Name, Data: detach(part.PDF.Data)}
		}
	}
	return message, attachments
}

// Save stores what is new, and returns the indexes of the messages that this principal has never sent before.
func (r *Request) Save(tx *models.Tx) (fresh []int, err error) {
	known, err := r.storedLinks(tx)
	if err != nil {
		return nil, err
	}
	blobs := slices.Concat(r.top, slices.Concat(r.messages[known:]...))
	stored := map[string]bool{}
	for batch := range slices.Chunk(blobs, models.BatchSize) {
		if err := find(tx, &models.Blob{}, batch, func(b models.Blob) string { return b.Hash }, stored); err != nil {
			return nil, err
		}
	}
	parts := slices.Clone(r.parts)
	for i := known; i < len(r.messages); i++ {
		for _, attachment := range r.messages[i][1:] {
			parts = append(parts, models.BlobPart{Whole: r.messages[i][0].Hash, Part: attachment.Hash})
		}
		if !stored[r.messages[i][0].Hash] {
			fresh = append(fresh, i)
		}
	}
	blobs = slices.DeleteFunc(blobs, func(b models.Blob) bool { return stored[b.Hash] })
	if err := models.InsertMissing(tx, blobs); err != nil {
		return nil, err
	}
	if err := models.InsertMissing(tx, parts); err != nil {
		return nil, err
	}
	return fresh, models.InsertMissing(tx, r.links[known:])
}

// storedLinks counts the links that are stored already. It looks from the end, where the answer nearly always is.
func (r *Request) storedLinks(tx *models.Tx) (int, error) {
	stored := map[string]bool{}
	for end, size := len(r.links), 16; end > 0; end, size = end-size, models.BatchSize {
		start := max(0, end-size)
		if err := find(tx, &models.HistoryLink{}, r.links[start:end], func(l models.HistoryLink) string {
			return l.Hash
		}, stored); err != nil {
			return 0, err
		}
		if len(stored) > 0 { // a stored link has all its parents
			return start + len(stored), nil
		}
	}
	return 0, nil
}

// find sets stored[hash] for each of the rows that is in its table.
func find[Row any](tx *models.Tx, table *Row, rows []Row, hash func(Row) string, stored map[string]bool) error {
	hashes := make([]string, len(rows))
	for i, row := range rows {
		hashes[i] = hash(row)
	}
	var found []string
	err := tx.Model(table).Where("hash IN ?", hashes).Pluck("hash", &found).Error
	for _, hash := range found {
		stored[hash] = true
	}
	return err
}

// Load returns the request that was saved under a hash.
func Load(db *gorm.DB, hash string) (request turn.Request, err error) {
	var top root
	if err := decode(db, []string{hash}, &top); err != nil {
		return request, err
	}
	var messages []string
	err = db.Raw(`
		WITH RECURSIVE chain (parent, message, depth) AS (
			SELECT parent, message, 0 FROM history_links WHERE hash = ?
			UNION ALL
			SELECT link.parent, link.message, depth + 1 FROM history_links AS link JOIN chain ON link.hash = chain.parent
		) SELECT message FROM chain ORDER BY depth DESC`, top.History).Scan(&messages).Error
	if err != nil {
		return request, err
	}
	request.Messages = make([]turn.Message, len(messages))
	targets := []any{&request, &request.System}
	for i := range request.Messages {
		targets = append(targets, &request.Messages[i])
	}
	if err := decode(db, append([]string{top.Setup, top.System}, messages...), targets...); err != nil {
		return request, err
	}
	return request, loadAttachments(db, request.Messages)
}

func decode(db *gorm.DB, hashes []string, targets ...any) error {
	content, err := models.LoadBlobs(db, hashes...)
	if err != nil {
		return fmt.Errorf("load a stored request: %w", err)
	}
	for i, hash := range hashes {
		if err := json.Unmarshal(content[hash], targets[i]); err != nil {
			return fmt.Errorf("decode a stored request: %w", err)
		}
	}
	return nil
}

// loadAttachments is the reverse of withoutAttachments.
func loadAttachments(db *gorm.DB, messages []turn.Message) error {
	var fields []*string
	var hashes []string
	for _, message := range messages {
		for _, part := range message.Parts {
			switch {
			case part.Image != nil:
				fields, hashes = append(fields, &part.Image.Data), append(hashes, part.Image.Data)
			case part.PDF != nil:
				fields, hashes = append(fields, &part.PDF.Data), append(hashes, part.PDF.Data)
			}
		}
	}
	content, err := models.LoadBlobs(db, hashes...)
	for i, field := range fields {
		*field = string(content[hashes[i]])
	}
	return err
}
