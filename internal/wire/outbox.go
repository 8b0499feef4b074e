package wire

import (
	"io"
	"sync"
)

// Outbox sends messages in order without ever making their sender wait for the other end.
type Outbox[M Message] struct {
	mu      sync.Mutex
	waiting []M
	filled  chan struct{}
}

// NewOutbox returns an empty Outbox.
func NewOutbox[M Message]() *Outbox[M] { return &Outbox[M]{filled: make(chan struct{}, 1)} }

// Put adds a message, which must not change afterwards.
func (o *Outbox[M]) Put(message M) {
	o.mu.Lock()
	o.waiting = append(o.waiting, message)
	o.mu.Unlock()
	select {
	case o.filled <- struct{}{}:
	default:
	}
}

// Send writes the messages as they come, until a write fails or done is closed.
func (o *Outbox[M]) Send(w io.Writer, done <-chan struct{}) error {
	for {
		select {
		case <-o.filled:
		case <-done:
			return nil
		}
		o.mu.Lock()
		messages := o.waiting
		o.waiting = nil
		o.mu.Unlock()
		for _, message := range messages {
			if err := Write(w, message); err != nil {
				return err
			}
		}
	}
}
