// Package wire frames protobuf messages on a stream, each after its length, and reaches Unix sockets.
// The command binary imports it, so it avoids package net.
package wire

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// MaxFrame bounds one message.
const MaxFrame = 64 << 20

const headerSize = 4

// Message is any type of package api.
type Message interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVT([]byte) error
}

// Append adds the message's frame to buffer.
func Append(buffer []byte, message Message) ([]byte, error) {
	size := message.SizeVT()
	if size > MaxFrame {
		return buffer, tooLarge(size)
	}
	buffer = binary.BigEndian.AppendUint32(slices.Grow(buffer, headerSize+size), uint32(size))
	buffer = buffer[:len(buffer)+size]
	_, err := message.MarshalToSizedBufferVT(buffer[len(buffer)-size:])
	return buffer, err
}

// Write sends the message in one call of w.Write.
func Write(w io.Writer, message Message) error {
	frame, err := Append(nil, message)
	if err == nil {
		_, err = w.Write(frame)
	}
	return err
}

// Reader reads frames from a stream.
type Reader struct {
	stream *bufio.Reader
	frame  []byte
}

// NewReader returns a Reader, which may read ahead.
func NewReader(stream io.Reader) *Reader { return &Reader{stream: bufio.NewReader(stream)} }

// Read fills in the next message. It returns io.EOF only between frames.
func (r *Reader) Read(message Message) error {
	var header [headerSize]byte
	if _, err := io.ReadFull(r.stream, header[:]); err != nil {
		return err
	}
	size := int(binary.BigEndian.Uint32(header[:]))
	if size > MaxFrame {
		return tooLarge(size)
	}
	r.frame = slices.Grow(r.frame[:0], size)[:size]
	if _, err := io.ReadFull(r.stream, r.frame); err == io.EOF {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	return message.UnmarshalVT(r.frame)
}

func tooLarge(size int) error {
	return fmt.Errorf("a message of %d bytes is over the limit of %d", size, MaxFrame)
}
