package trust

import (
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// testCluster is a controller's gate, and what came of each connection to it.
type testCluster struct {
	*Authority
	address  string
	verdicts chan string // the peer's name, or why it was refused
}

func newCluster(t *testing.T) *testCluster {
	t.Helper()
	authority := ok(CreateAuthority(filepath.Join(t.TempDir(), "authority.pem")))(t)
	gate := NewGate(authority, ok(authority.ControllerIdentity("one"))(t))
	listener := ok(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	c := &testCluster{authority, listener.Addr().String(), make(chan string, 8)}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if peer, err := gate.Accept(conn); err != nil {
				c.verdicts <- "refused: " + err.Error()
			} else if peer.Service != ServiceJoin {
				c.verdicts <- peer.Name
			}
			_ = conn.Close()
		}
	}()
	return c
}

func ok[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (c *testCluster) join(t *testing.T, host string) *Identity {
	t.Helper()
	return ok(Join(t.Context(), c.address, host, c.Token(host, time.Now().Add(time.Hour))))(t)
}

func (c *testCluster) verdictOn(t *testing.T, identity *Identity, service Service) string {
	if conn, err := identity.Dial(t.Context(), c.address, service); err == nil {
		defer conn.Close()
	}
	return <-c.verdicts
}

func TestAHostJoinsAndIsKnownByItsCertificate(t *testing.T) {
	c := newCluster(t)
	path := filepath.Join(t.TempDir(), "host.pem")
	if err := c.join(t, "node1").Save(path); err != nil {
		t.Fatal(err)
	}
	identity := ok(LoadIdentity(path))(t)
	if got := c.verdictOn(t, identity, ServiceAgent); got != "node1" {
		t.Errorf("as an agent: %s", got)
	}
	if got := c.verdictOn(t, identity, ServiceRaft); !strings.HasPrefix(got, "refused") {
		t.Errorf("a host was let into Raft as %s", got)
	}
}

func TestBadTokensAreRefused(t *testing.T) {
	c, later := newCluster(t), time.Now().Add(time.Hour)
	for want, token := range map[string]Token{
		"not issued for host": c.Token("node2", later),
		"expired":             c.Token("node1", time.Now().Add(-time.Hour)),
		"another cluster":     newCluster(t).Token("node1", later),
	} {
		if _, err := Join(t.Context(), c.address, "node1", token); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnotherClustersHostGetsNothing(t *testing.T) {
	c := newCluster(t)
	stranger := newCluster(t).join(t, "node1")
	// It is willing to believe this cluster, which must not be enough.
	stranger.authority = c.identity.authority
	if got := c.verdictOn(t, stranger, ServiceAgent); !strings.HasPrefix(got, "refused") {
		t.Errorf("it was let in as %s", got)
	}
}
