package trust

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"basalt/api"
	"basalt/internal/wire"
)

// Service is what a connection to a controller is for. All share one port, and TLS names the one wanted.
type Service string

// The services.
const (
	ServiceJoin  Service = "basalt-join/1"
	ServiceAgent Service = "basalt-agent/1"
	ServiceRaft  Service = "basalt-raft/1"
)

const (
	handshakeTimeout = 10 * time.Second
	maxJoinBytes     = 16 << 10
)

// Gate is a controller's end of connections.
type Gate struct {
	authority *Authority
	config    *tls.Config
}

// NewGate returns the gate of the controller with this identity.
func NewGate(authority *Authority, identity *Identity) *Gate {
	return &Gate{authority, &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           identity.chain(),
		ClientAuth:             tls.VerifyClientCertIfGiven,
		ClientCAs:              poolOf(identity.authority),
		NextProtos:             []string{string(ServiceJoin), string(ServiceAgent), string(ServiceRaft)},
		SessionTicketsDisabled: true,
	}}
}

// Peer is a connection whose other end is entitled to its service.
type Peer struct {
	net.Conn
	Service Service
	Name    string // empty for ServiceJoin
}

// Accept shakes hands. A host that has come to join is answered here, and nothing more is to be read from it.
func (g *Gate) Accept(raw net.Conn) (Peer, error) {
	conn := tls.Server(raw, g.config)
	if err := errors.Join(conn.SetDeadline(time.Now().Add(handshakeTimeout)), conn.Handshake()); err != nil {
		return Peer{}, err
	}
	state := conn.ConnectionState()
	peer := Peer{Conn: conn, Service: Service(state.NegotiatedProtocol)}
	if peer.Service == ServiceJoin {
		request := new(api.JoinRequest)
		if err := wire.NewReader(io.LimitReader(conn, maxJoinBytes)).Read(request); err != nil {
			return Peer{}, err
		}
		return peer, wire.Write(conn, g.authority.Admit(request))
	}
	var role Role
	if len(state.VerifiedChains) > 0 {
		certificate := state.VerifiedChains[0][0]
		peer.Name, role = certificate.Subject.CommonName, roleOf(certificate)
	}
	if peer.Service == ServiceAgent && role == RoleHost || peer.Service == ServiceRaft && role == RoleController {
		return peer, conn.SetDeadline(time.Time{})
	}
	return Peer{}, fmt.Errorf("the peer has no certificate for service %q", peer.Service)
}

// Dial connects to a controller of the identity's cluster.
func (i *Identity) Dial(ctx context.Context, address string, service Service) (net.Conn, error) {
	return dial(ctx, address, service, &tls.Config{Certificates: i.chain(), RootCAs: poolOf(i.authority)})
}

func dial(ctx context.Context, address string, service Service, config *tls.Config) (net.Conn, error) {
	config.MinVersion, config.ServerName, config.NextProtos = tls.VersionTLS13, controllerName, []string{string(service)}
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: handshakeTimeout}, Config: config}
	return dialer.DialContext(ctx, "tcp", address)
}

// Join trades a token for a host's identity. The key is made here and never leaves the host, and the token is shown
// only to a controller of the authority that it names.
func Join(ctx context.Context, address, host string, token Token) (*Identity, error) {
	var authority *x509.Certificate
	conn, err := dial(ctx, address, ServiceJoin, &tls.Config{
		InsecureSkipVerify: true, // VerifyConnection does it, as the authority arrives with the handshake
		VerifyConnection: func(state tls.ConnectionState) error {
			authority = state.PeerCertificates[len(state.PeerCertificates)-1]
			if expected, _ := token.parts(); fingerprint(authority) != expected {
				return errors.New("the controller belongs to another cluster than the token")
			}
			_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: poolOf(authority), DNSName: controllerName})
			return err
		},
	})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	key := newKey()
	csr, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: pkix.Name{CommonName: host}}, key)
	if err != nil {
		return nil, err
	}
	response := new(api.JoinResponse)
	if err := errors.Join(
		conn.SetDeadline(time.Now().Add(handshakeTimeout)),
		wire.Write(conn, &api.JoinRequest{Token: string(token), CertificateRequest: csr}),
		wire.NewReader(conn).Read(response),
	); err != nil {
		return nil, err
	}
	if response.Refusal != "" {
		return nil, errors.New(response.Refusal)
	}
	return newIdentity(key, response.Certificate, authority.Raw)
}
