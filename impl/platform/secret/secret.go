// Package secret seals what must be stored and read back, under the server's secret key.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
)

// ErrWrongKey means that a value was sealed under another secret key, or damaged.
var ErrWrongKey = errors.New("a stored secret was sealed under an earlier secret key, and must be replaced")

// Key is the server's secret key.
type Key struct {
	root []byte
	aead cipher.AEAD
}

// NewKey takes the configured or generated key, which must already be hard to guess.
func NewKey(text string) (*Key, error) {
	key := &Key{root: []byte(text)}
	block, err := aes.NewCipher(key.Derive("seal"))
	if err != nil {
		return nil, err
	}
	key.aead, err = cipher.NewGCMWithRandomNonce(block)
	return key, err
}

// Derive returns 32 secret bytes that are the same for the same purpose on every node.
func (k *Key) Derive(purpose string) []byte {
	mac := hmac.New(sha256.New, k.root)
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// Fingerprint tells this key from others, and gives nothing of it away.
func (k *Key) Fingerprint() []byte { return k.Derive("fingerprint") }

// FingerprintOf tells another secret from the rest, and gives nothing of it away.
func (k *Key) FingerprintOf(secret string) []byte { return k.Derive("fingerprint of " + secret) }

// Seal encrypts and authenticates text.
func (k *Key) Seal(text string) []byte { return k.aead.Seal(nil, nil, []byte(text), nil) }

// Open reverses Seal.
func (k *Key) Open(sealed []byte) (string, error) {
	text, err := k.aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return "", ErrWrongKey
	}
	return string(text), nil
}
