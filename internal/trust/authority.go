// Package trust is a cluster's own certificate authority, the tokens by which hosts join it, and the mutual TLS
// between its daemons. Nothing here is shared between clusters.
package trust

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"basalt/api"
)

const (
	certificateLife = 20 * 365 * 24 * time.Hour
	clockSkew       = 24 * time.Hour
	// controllerName is in the certificates of controllers alone, so no host can pose as one.
	controllerName = "controller.basalt.invalid"
)

// Role is what a certificate's holder may do.
type Role string

// The roles.
const (
	RoleController Role = "controller"
	RoleHost       Role = "host"
)

// Authority signs the certificates of one cluster.
type Authority struct{ identity *Identity }

// CreateAuthority makes a new cluster's authority and saves it at path.
func CreateAuthority(path string) (*Authority, error) {
	key := newKey()
	template := newTemplate(pkix.Name{CommonName: "Basalt cluster authority"})
	template.IsCA, template.BasicConstraintsValid, template.KeyUsage = true, true, x509.KeyUsageCertSign
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	identity, err := newIdentity(key, certificate, certificate)
	if err != nil {
		return nil, err
	}
	return &Authority{identity}, identity.Save(path)
}

// LoadAuthority reads what CreateAuthority saved.
func LoadAuthority(path string) (*Authority, error) {
	identity, err := LoadIdentity(path)
	return &Authority{identity}, err
}

func newKey() ed25519.PrivateKey {
	// The system's random source does not fail.
	_, key, _ := ed25519.GenerateKey(nil)
	return key
}

func newTemplate(subject pkix.Name) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{Subject: subject, NotBefore: now.Add(-clockSkew), NotAfter: now.Add(certificateLife)}
}

func (a *Authority) sign(name string, role Role, key ed25519.PublicKey) ([]byte, error) {
	template := newTemplate(pkix.Name{CommonName: name, OrganizationalUnit: []string{string(role)}})
	template.KeyUsage, template.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	if role == RoleController {
		template.DNSNames = []string{controllerName}
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	return x509.CreateCertificate(rand.Reader, template, a.identity.authority, key, a.identity.key)
}

// ControllerIdentity issues a fresh identity to a controller, which holds the authority itself.
func (a *Authority) ControllerIdentity(name string) (*Identity, error) {
	key := newKey()
	certificate, err := a.sign(name, RoleController, key.Public().(ed25519.PublicKey))
	if err != nil {
		return nil, err
	}
	return newIdentity(key, certificate, a.identity.authority.Raw)
}

// Token lets one host join until it expires, and tells the host which authority to believe.
// Its form is FINGERPRINT:EXPIRY:SEAL.
type Token string

// Token issues a token. Any controller can check it, as it needs only the authority's key.
func (a *Authority) Token(host string, expires time.Time) Token {
	expiry := strconv.FormatInt(expires.Unix(), 10)
	seal := hmac.New(sha256.New, a.identity.key.Seed())
	seal.Write([]byte("join:" + expiry + ":" + host))
	return Token(fingerprint(a.identity.authority) + ":" + expiry + ":" + hex.EncodeToString(seal.Sum(nil)))
}

func fingerprint(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.Raw)
	return hex.EncodeToString(sum[:])
}

func (t Token) parts() (authority string, expires time.Time) {
	authority, rest, _ := strings.Cut(string(t), ":")
	expiry, _, _ := strings.Cut(rest, ":")
	seconds, _ := strconv.ParseInt(expiry, 10, 64)
	return authority, time.Unix(seconds, 0)
}

// Admit answers a host's request to join.
func (a *Authority) Admit(request *api.JoinRequest) *api.JoinResponse {
	certificate, err := a.certify(request)
	if err != nil {
		return &api.JoinResponse{Refusal: err.Error()}
	}
	return &api.JoinResponse{Certificate: certificate}
}

func (a *Authority) certify(request *api.JoinRequest) ([]byte, error) {
	csr, err := x509.ParseCertificateRequest(request.CertificateRequest)
	if err != nil {
		return nil, err
	}
	host := csr.Subject.CommonName
	_, expires := Token(request.Token).parts()
	if !hmac.Equal([]byte(request.Token), []byte(a.Token(host, expires))) {
		return nil, fmt.Errorf("the token was not issued for host %q of this cluster", host)
	}
	if time.Now().After(expires) {
		return nil, fmt.Errorf("the token expired at %s", expires.Format(time.RFC3339))
	}
	key, isEd25519 := csr.PublicKey.(ed25519.PublicKey)
	if !isEd25519 || csr.CheckSignature() != nil {
		return nil, errors.New("the request is not signed by its own Ed25519 key")
	}
	return a.sign(host, RoleHost, key)
}
