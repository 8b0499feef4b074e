package keeper

import (
	"errors"
	"net"
	"path/filepath"
	"time"

	"basalt/api"
	"basalt/internal/accept"
	"basalt/internal/relay"
	"basalt/internal/wire"
)

// StreamSocketPath is where the keeper of dir takes the streams that agents pass on.
func StreamSocketPath(dir string) string { return filepath.Join(dir, "streams.sock") }

var errAbsent = errors.New("the keeper does not have the run")

// visit is one connection from a command, by way of the agents.
type visit struct {
	*api.Attachment
	relay.Stream
	socket net.Conn
}

func (k *keeper) serveStreams(dir string) (stop func(), err error) {
	listener, err := listen(StreamSocketPath(dir))
	if err != nil {
		return nil, err
	}
	go accept.Each(listener.AcceptUnix, k.receive)
	return func() { _ = listener.Close() }, nil
}

func (k *keeper) receive(socket *net.UnixConn) {
	defer socket.Close()
	v := &visit{new(api.Attachment), relay.Stream{Frames: wire.NewReader(socket), Conn: socket}, socket}
	_ = socket.SetReadDeadline(time.Now().Add(helloPatience))
	if checkPeer(socket) != nil || v.Frames.Read(v.Attachment) != nil {
		return
	}
	_ = socket.SetReadDeadline(time.Time{})
	if err := k.serveVisit(v); errors.Is(err, errAbsent) {
		_ = wire.Write(socket, &api.Response{Stream: &api.StreamAnswer{Absent: true}})
	} else if err != nil {
		_ = wire.Write(socket, api.Refused(err))
	}
}

// serveVisit returns an error only if the command has had no answer.
func (k *keeper) serveVisit(v *visit) error {
	key := runKey{hostName(v.Attach.GetHost()), runID(v.Attach.GetRun())}
	switch v.Attach.GetPurpose() {
	case api.Purpose_CONSOLE:
		if c := k.consoles.find(key); c != nil {
			return c.serve(v)
		}
		return errAbsent
	case api.Purpose_PEEK:
		return k.peek(v, key)
	case api.Purpose_FETCH:
		return v.fetch()
	case api.Purpose_STORE:
		return v.store()
	default:
		return errors.New("the command is newer than the host's keeper")
	}
}

func (v *visit) accept(file *api.FileFacts) error {
	return wire.Write(v.socket, &api.Response{Stream: &api.StreamAnswer{File: file}})
}

// departure tells when the command has hung up, for a visit in which it has nothing more to say. Closing before it
// does could cost it the last of what was sent.
func (v *visit) departure() <-chan struct{} {
	departed := make(chan struct{})
	go func() {
		_ = v.Frames.Read(new(api.StreamFrame))
		_ = v.socket.Close()
		close(departed)
	}()
	return departed
}
