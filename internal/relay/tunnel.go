package relay

import (
	"io"
	"sync"

	"basalt/api"
)

// Tunnel carries connections on one lane. One end opens them, and the other dials for each.
type Tunnel struct {
	lane    *Lane
	opening sync.Mutex

	mu     sync.Mutex
	newest uint32
	open   map[uint32]io.ReadWriteCloser
}

// NewTunnel returns one end of a tunnel.
func NewTunnel(lane *Lane) *Tunnel { return &Tunnel{lane: lane, open: map[uint32]io.ReadWriteCloser{}} }

// Open has the other end dial, with this opening, and join what it reaches to conn.
func (t *Tunnel) Open(conn io.ReadWriteCloser, opening []byte) {
	// Openings have to be sent in the order of their numbers, but Serve must not wait for that.
	t.opening.Lock()
	defer t.opening.Unlock()
	t.mu.Lock()
	t.newest++
	number := t.newest
	t.open[number] = conn
	t.mu.Unlock()
	t.lane.Send(&api.Piece{Connection: number, Data: opening})
	go t.pump(number, conn)
}

func (t *Tunnel) pump(number uint32, conn io.ReadWriteCloser) {
	for data := range Chunks(conn) {
		t.lane.Send(&api.Piece{Connection: number, Data: data})
	}
	t.drop(number)
	t.lane.Send(&api.Piece{Connection: number, End: true})
}

func (t *Tunnel) drop(number uint32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if conn := t.open[number]; conn != nil {
		_ = conn.Close()
		delete(t.open, number)
	}
}

// Serve delivers what arrives until the duplex is closed, and then closes every connection. The end that opens
// connections has no dial.
func (t *Tunnel) Serve(dial func(opening []byte) (io.ReadWriteCloser, error)) {
	for piece := range t.lane.Received {
		t.mu.Lock()
		conn, fresh := t.open[piece.Connection], piece.Connection > t.newest
		t.mu.Unlock()
		switch {
		case piece.End:
			t.drop(piece.Connection)
		case conn != nil:
			_, _ = conn.Write(piece.Data) // pump meets the same failure
		case fresh && dial != nil:
			conn, err := dial(piece.Data)
			t.join(piece.Connection, conn, err)
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, conn := range t.open {
		_ = conn.Close()
	}
}

func (t *Tunnel) join(number uint32, conn io.ReadWriteCloser, unreached error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.newest = number
	if unreached != nil {
		go t.lane.Send(&api.Piece{Connection: number, End: true})
		return
	}
	t.open[number] = conn
	go t.pump(number, conn)
}
