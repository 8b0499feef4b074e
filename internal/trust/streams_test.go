package trust

import (
	"net"
	"testing"
)

func TestStreamsAreBetweenTheClustersHosts(t *testing.T) {
	c := newCluster(t)
	near, far := c.join(t, "near"), c.join(t, "far")
	stranger := newCluster(t).join(t, "near")
	stranger.authority = c.identity.authority
	for name, attempt := range map[string]struct {
		from    *Identity
		to      string
		allowed bool
	}{
		"a host":                 {near, "far", true},
		"the wrong host":         {near, "other", false},
		"another cluster's host": {stranger, "far", false},
	} {
		listener := ok(net.Listen("tcp", "127.0.0.1:0"))(t)
		go func() {
			if conn, err := attempt.from.DialHost(t.Context(), listener.Addr().String(), attempt.to); err == nil {
				_ = conn.Close()
			}
		}()
		raw := ok(listener.Accept())(t)
		if _, err := far.AcceptHost(raw); (err == nil) != attempt.allowed {
			t.Errorf("%s: %v", name, err)
		}
		_, _ = raw.Close(), listener.Close()
	}
}
