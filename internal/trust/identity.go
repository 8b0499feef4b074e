package trust

import (
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"slices"

	"github.com/google/renameio/v2"
)

// Identity is a daemon's key and certificate, and the authority that it believes.
type Identity struct {
	key         ed25519.PrivateKey
	certificate []byte
	authority   *x509.Certificate
}

func newIdentity(key ed25519.PrivateKey, certificate, authority []byte) (*Identity, error) {
	parsed, err := x509.ParseCertificate(authority)
	return &Identity{key, certificate, parsed}, err
}

// Save writes the identity as one PEM file that only its owner can read.
func (i *Identity) Save(path string) error {
	key, err := x509.MarshalPKCS8PrivateKey(i.key)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.authority.Raw}),
	), 0o600)
}

// LoadIdentity reads what Save wrote.
func LoadIdentity(path string) (*Identity, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(text, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	key, isEd25519 := pair.PrivateKey.(ed25519.PrivateKey)
	if !isEd25519 || len(pair.Certificate) != 2 {
		return nil, fmt.Errorf("%s: expected an Ed25519 key, its certificate and the authority's", path)
	}
	return newIdentity(key, pair.Certificate[0], pair.Certificate[1])
}

func (i *Identity) chain() []tls.Certificate {
	return []tls.Certificate{{Certificate: [][]byte{i.certificate, i.authority.Raw}, PrivateKey: i.key}}
}

func poolOf(authority *x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(authority)
	return pool
}
