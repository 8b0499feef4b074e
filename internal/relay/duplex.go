// Package relay is what both ends of a stream share: lanes that outlive their connection, and files in pieces.
// The command binary imports it, so it avoids package net.
//
// A lane delivers each piece once and in order, however often the connection is replaced, and holds a bounded amount.
package relay

import (
	"io"
	"slices"
	"sync"

	"basalt/api"
	"basalt/internal/wire"
)

const (
	// PieceBytes is the most data in one piece.
	PieceBytes = 32 << 10
	// windowBytes is how far a sender may be ahead of its receiver.
	windowBytes = 1 << 20
	// maxHeldBytes leaves a receiver room for what is sent after Unbound.
	maxHeldBytes = 16 * windowBytes
	// pieceOverhead makes small pieces count for the memory that they take.
	pieceOverhead = 128
)

// ErrGone says that the command has exited, and so will not attach again.
const ErrGone = failure("the command has exited")

const errProtocol = failure("the other end breaks the stream's protocol")

// failure is an error that takes no work before main.
type failure string

func (f failure) Error() string { return string(f) }

// Duplex is one end of a console. A lane that is stuck holds up no other.
type Duplex struct {
	// Standard is the job's standard streams, Window the terminal's size, and Display the connections to an X server.
	Standard, Window, Display Lane

	mu      sync.Mutex
	changed sync.Cond
	// carrier counts the connections that have come and gone, and so names the current one.
	carrier int
	closed  bool
}

// Lane is a sequence of pieces in each direction.
type Lane struct {
	duplex    *Duplex
	unbounded bool
	// out is what the other end has yet to consume, and in what this end has.
	out, in queue
	// The current connection has carried the pieces up to sent, and word that those up to told were consumed.
	sent, told uint64
}

// queue is the pieces that follow the first done of a sequence.
type queue struct {
	done   uint64
	pieces []*api.Piece
	bytes  int
}

func (q *queue) last() uint64 { return q.done + uint64(len(q.pieces)) }

func (q *queue) push(piece *api.Piece) {
	q.pieces, q.bytes = append(q.pieces, piece), q.bytes+piece.SizeVT()+pieceOverhead
}

func (q *queue) pop() {
	q.bytes -= q.pieces[0].SizeVT() + pieceOverhead
	q.pieces[0] = nil
	q.pieces, q.done = q.pieces[1:], q.done+1
}

// NewDuplex returns an end that has no connection yet.
func NewDuplex() *Duplex {
	d := new(Duplex)
	d.changed.L = &d.mu
	for _, lane := range d.lanes() {
		lane.duplex = d
	}
	return d
}

func (d *Duplex) lanes() [3]*Lane { return [...]*Lane{&d.Standard, &d.Window, &d.Display} }

func (d *Duplex) change(edit func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	edit()
	d.changed.Broadcast()
}

// Close ends all waiting. Whatever is sent afterwards is dropped.
func (d *Duplex) Close() { d.change(func() { d.closed = true }) }

// Unbound keeps Send from waiting, for the little that is left once a job has ended.
func (l *Lane) Unbound() { l.duplex.change(func() { l.unbounded = true }) }

// Send waits until the lane has room. The piece must not change afterwards.
func (l *Lane) Send(piece *api.Piece) {
	d := l.duplex
	d.change(func() {
		for l.out.bytes >= windowBytes && !l.unbounded && !d.closed {
			d.changed.Wait()
		}
		if !d.closed {
			l.out.push(piece)
		}
	})
}

// Received yields the lane's pieces until the duplex is closed. Only one loop may range over it.
func (l *Lane) Received(yield func(*api.Piece) bool) {
	for piece := l.next(); piece != nil && yield(piece); piece = l.next() {
		l.duplex.change(l.in.pop)
	}
}

func (l *Lane) next() *api.Piece {
	d := l.duplex
	d.mu.Lock()
	defer d.mu.Unlock()
	for len(l.in.pieces) == 0 && !d.closed {
		d.changed.Wait()
	}
	if d.closed {
		return nil
	}
	return l.in.pieces[0]
}

// Carry runs the lanes over a connection, in place of any other, until reading from it fails.
func (d *Duplex) Carry(frames *wire.Reader, conn io.Writer) error {
	var carrier int
	d.change(func() {
		d.carrier++
		carrier = d.carrier
		for _, lane := range d.lanes() {
			lane.sent, lane.told = 0, 0
		}
	})
	defer d.change(func() {
		if d.carrier == carrier {
			d.carrier++
		}
	})
	go d.transmit(carrier, conn)
	for {
		frame, err := readFrame(frames)
		if err == nil {
			d.change(func() { err = d.accept(frame) })
		}
		if err != nil {
			return err
		}
	}
}

func readFrame(frames *wire.Reader) (*api.StreamFrame, error) {
	frame := new(api.StreamFrame)
	err := frames.Read(frame)
	if frame.Gone {
		err = ErrGone
	}
	return frame, err
}

func (d *Duplex) accept(frame *api.StreamFrame) error {
	lanes := d.lanes()
	if frame.Lane >= uint32(len(lanes)) {
		return errProtocol
	}
	lane := lanes[frame.Lane]
	if frame.Consumed > lane.out.last() || lane.in.bytes > maxHeldBytes {
		return errProtocol
	}
	for lane.out.done < frame.Consumed {
		lane.out.pop()
	}
	// A new connection repeats whatever was not known to be consumed.
	if frame.Piece != nil && frame.Serial == lane.in.last()+1 {
		lane.in.push(frame.Piece)
	}
	return nil
}

func (d *Duplex) transmit(carrier int, conn io.Writer) {
	for frames := d.awaitNews(carrier); frames != nil; frames = d.awaitNews(carrier) {
		if slices.ContainsFunc(frames, func(frame *api.StreamFrame) bool { return wire.Write(conn, frame) != nil }) {
			return
		}
	}
}

// awaitNews returns nothing once the carrier is no longer the current one.
func (d *Duplex) awaitNews(carrier int) (frames []*api.StreamFrame) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for d.carrier == carrier {
		for number, lane := range d.lanes() {
			frames = lane.appendNews(frames, uint32(number))
		}
		if frames != nil {
			break
		}
		d.changed.Wait()
	}
	return frames
}

func (l *Lane) appendNews(frames []*api.StreamFrame, number uint32) []*api.StreamFrame {
	if l.told < l.in.done {
		l.told = l.in.done
		frames = append(frames, &api.StreamFrame{Lane: number, Consumed: l.told})
	}
	for l.sent = max(l.sent, l.out.done); l.sent < l.out.last(); l.sent++ {
		frames = append(frames, &api.StreamFrame{Lane: number, Serial: l.sent + 1, Piece: l.out.pieces[l.sent-l.out.done]})
	}
	return frames
}
