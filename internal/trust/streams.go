package trust

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"time"
)

// serviceStream is between the agents of two hosts, on ports of their own.
const serviceStream Service = "basalt-stream/1"

// hostOf returns the host of this cluster that the other end has proved to be.
func (i *Identity) hostOf(state tls.ConnectionState) (string, error) {
	if len(state.PeerCertificates) == 0 || Service(state.NegotiatedProtocol) != serviceStream {
		return "", errors.New("the peer is not an agent")
	}
	peer := state.PeerCertificates[0]
	// A host has one certificate for both ends of a stream, and it is never one that could pass for a controller's.
	usages := []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	if _, err := peer.Verify(x509.VerifyOptions{Roots: poolOf(i.authority), KeyUsages: usages}); err != nil {
		return "", err
	}
	if roleOf(peer) != RoleHost {
		return "", errors.New("the peer's certificate is not a host's")
	}
	return peer.Subject.CommonName, nil
}

func roleOf(certificate *x509.Certificate) Role {
	if units := certificate.Subject.OrganizationalUnit; len(units) == 1 {
		return Role(units[0])
	}
	return ""
}

// DialHost connects to the agent of a host, and to no other that has come to have its address.
func (i *Identity) DialHost(ctx context.Context, address, host string) (net.Conn, error) {
	return dial(ctx, address, serviceStream, &tls.Config{
		Certificates:       i.chain(),
		InsecureSkipVerify: true, // VerifyConnection does it, as a host's name need not be one of DNS
		VerifyConnection: func(state tls.ConnectionState) error {
			reached, err := i.hostOf(state)
			if err == nil && reached != host {
				return fmt.Errorf("%s is the address of %s, not of %s", address, reached, host)
			}
			return err
		},
	})
}

// AcceptHost shakes hands with the agent of any host of the cluster.
func (i *Identity) AcceptHost(raw net.Conn) (net.Conn, error) {
	conn := tls.Server(raw, &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: i.chain(), NextProtos: []string{string(serviceStream)},
		ClientAuth: tls.RequireAnyClientCert, SessionTicketsDisabled: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			_, err := i.hostOf(state)
			return err
		},
	})
	return conn, errors.Join(conn.SetDeadline(time.Now().Add(handshakeTimeout)), conn.Handshake(), conn.SetDeadline(time.Time{}))
}
