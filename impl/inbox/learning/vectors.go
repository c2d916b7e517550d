package learning

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
	"sync/atomic"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/models"
)

const (
	// fewTexts can be encoded in a second or so.
	fewTexts = 64
	// rowsAtOnce keeps a statement within what the databases allow.
	rowsAtOnce = 500
)

// ErrOutdated says that encoding stopped because the texts have changed. What was done is kept.
var ErrOutdated = errors.New("the texts have changed")

// Vectors keeps the vectors of one set of texts in the database, so that each text is encoded once. Only Left is safe
// for concurrent use.
type Vectors struct {
	DB *models.DB
	// Use names the set.
	Use       string
	MaxTokens int

	encoderID string
	byHash    map[string]encoder.Vector
	left      atomic.Int64
}

// Left is how many texts are waiting to be encoded.
func (v *Vectors) Left() int { return int(v.left.Load()) }

// For returns a vector for each text, or nil if there is no encoder. It deletes the stored vectors of all other texts,
// since a vector gives away much of what its text said. If encoding will take a while, it calls meanwhile first.
func (v *Vectors) For(
	ctx context.Context, round Round, e *encoder.Encoder, texts []string, meanwhile func() error,
) (map[string]encoder.Vector, error) {
	defer v.left.Store(0)
	wanted := make(map[string]string, len(texts))
	for _, text := range texts {
		hash := sha256.Sum256([]byte(text))
		wanted[hex.EncodeToString(hash[:16])] = text
	}
	if err := v.forgetOthers(ctx, wanted); err != nil {
		return nil, err
	}
	if e == nil {
		v.encoderID, v.byHash = "", nil
		return nil, nil
	}
	if v.encoderID != e.ID {
		v.encoderID, v.byHash = e.ID, map[string]encoder.Vector{}
	}
	if err := v.read(ctx, e, v.missing(wanted)); err != nil {
		return nil, err
	}
	missing := v.missing(wanted)
	v.left.Store(int64(len(missing)))
	if len(missing) > fewTexts {
		if err := meanwhile(); err != nil {
			return nil, err
		}
	}
	for hashes := range slices.Chunk(missing, fewTexts) {
		if err := v.encode(ctx, e, hashes, wanted); err != nil {
			return nil, err
		}
		select {
		case <-round.Outdated:
			if v.Left() > fewTexts {
				return nil, ErrOutdated
			}
		default:
		}
	}
	byText := make(map[string]encoder.Vector, len(wanted))
	for hash, text := range wanted {
		byText[text] = v.byHash[hash]
	}
	return byText, nil
}

func (v *Vectors) rows(db *gorm.DB) *gorm.DB {
	return db.Model(&models.InboxVector{}).Where("used_for = ?", v.Use)
}

func (v *Vectors) missing(wanted map[string]string) (hashes []string) {
	for hash := range wanted {
		if v.byHash[hash] == nil {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}

// forgetOthers covers every encoder's vectors, since nodes may differ in theirs, and an owner may have changed it.
func (v *Vectors) forgetOthers(ctx context.Context, wanted map[string]string) error {
	var stored []string
	if err := v.rows(v.DB.Read(ctx)).Distinct().Pluck("text_hash", &stored).Error; err != nil {
		return err
	}
	isWanted := func(hash string) bool {
		_, found := wanted[hash]
		return found
	}
	for hash := range v.byHash {
		if !isWanted(hash) {
			delete(v.byHash, hash)
		}
	}
	for hashes := range slices.Chunk(slices.DeleteFunc(stored, isWanted), rowsAtOnce) {
		err := v.DB.Write(ctx, func(tx *models.Tx) error {
			return v.rows(tx.DB).Delete(&models.InboxVector{}, "text_hash IN ?", hashes).Error
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *Vectors) read(ctx context.Context, e *encoder.Encoder, missing []string) error {
	for hashes := range slices.Chunk(missing, rowsAtOnce) {
		var rows []models.InboxVector
		if err := v.rows(v.DB.Read(ctx)).Find(&rows, "encoder = ? AND text_hash IN ?", e.ID, hashes).Error; err != nil {
			return err
		}
		for _, row := range rows {
			vector := make([]float32, e.Dimensions())
			if _, err := binary.Decode(row.Vector, binary.LittleEndian, vector); err == nil { // else it is encoded again
				v.byHash[row.TextHash] = vector
			}
		}
	}
	return nil
}

func (v *Vectors) encode(ctx context.Context, e *encoder.Encoder, hashes []string, texts map[string]string) error {
	vectors, rows := make([]encoder.Vector, len(hashes)), make([]models.InboxVector, len(hashes))
	for i, hash := range hashes {
		encoding, err := e.Encode(texts[hash], v.MaxTokens)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		vectors[i] = encoding.Vector
		rows[i] = models.InboxVector{UsedFor: v.Use, TextHash: hash, Encoder: e.ID, Vector: encoding.Vector.Bytes()}
		v.left.Add(-1)
	}
	err := v.DB.Write(ctx, func(tx *models.Tx) error {
		return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&rows).Error
	})
	if err != nil {
		return err
	}
	for i, hash := range hashes {
		v.byHash[hash] = vectors[i]
	}
	return nil
}
