package relay

import (
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"testing"

	"basalt/api"
	"basalt/internal/wire"
)

func TestLaneOutlivesItsConnections(t *testing.T) {
	const pieces = 30000
	sender, receiver := NewDuplex(), NewDuplex()
	defer sender.Close()
	defer receiver.Close()
	connect := func() (cut func()) {
		near, far := net.Pipe()
		var carriers sync.WaitGroup
		carriers.Go(func() { _ = sender.Carry(wire.NewReader(near), near) })
		carriers.Go(func() { _ = receiver.Carry(wire.NewReader(far), far) })
		return func() {
			_ = near.Close()
			carriers.Wait()
		}
	}
	go func() {
		for n := range pieces {
			sender.Standard.Send(&api.Piece{Data: []byte(strconv.Itoa(n))})
		}
	}()
	random, cut, n := rand.New(rand.NewPCG(1, 2)), connect(), 0
	for piece := range receiver.Standard.Received {
		if string(piece.Data) != strconv.Itoa(n) {
			t.Fatalf("piece %d is %q", n, piece.Data)
		}
		if n++; n == pieces {
			break
		}
		if random.IntN(500) == 0 {
			cut()
			cut = connect()
		}
	}
	cut()
}
