package relay

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"basalt/api"
	"basalt/internal/wire"
)

// Chunks yields what is read, in slices of the caller's own, until reading fails.
func Chunks(source io.Reader) func(yield func([]byte) bool) {
	return func(yield func([]byte) bool) {
		buffer := make([]byte, PieceBytes)
		for {
			n, err := source.Read(buffer)
			if n > 0 && !yield(slices.Clone(buffer[:n])) || err != nil {
				return
			}
		}
	}
}

// BrokenError is a failure of a stream's connection, and not of what it carries.
type BrokenError struct{ Cause error }

func (b BrokenError) Error() string { return b.Cause.Error() }

// Stream carries files, for which the connection's own flow control is enough.
type Stream struct {
	Frames *wire.Reader
	Conn   io.Writer
}

func (s Stream) send(piece *api.Piece) error {
	if err := wire.Write(s.Conn, &api.StreamFrame{Piece: piece}); err != nil {
		return BrokenError{err}
	}
	return nil
}

// SendFile sends what lies between the file's position and its present end.
func (s Stream) SendFile(file *os.File, channel api.Piece_Channel) error {
	info, statErr := file.Stat()
	position, seekErr := file.Seek(0, io.SeekCurrent)
	if err := errors.Join(statErr, seekErr); err != nil || info.Size() <= position {
		return err
	}
	_, err := io.CopyBuffer(channelWriter{s, channel}, io.LimitReader(file, info.Size()-position), make([]byte, PieceBytes))
	return err
}

type channelWriter struct {
	stream  Stream
	channel api.Piece_Channel
}

func (w channelWriter) Write(data []byte) (int, error) {
	return len(data), w.stream.send(&api.Piece{Channel: w.channel, Data: data})
}

// End tells the other end that nothing follows, and of any failure.
func (s Stream) End(why error) error {
	piece := &api.Piece{End: true}
	if why != nil {
		piece.Failure = why.Error()
	}
	return s.send(piece)
}

// Receive hands over each piece up to the end, and returns the failure that the other end sent with that.
func (s Stream) Receive(take func(*api.Piece) error) error {
	for {
		frame, err := readFrame(s.Frames)
		switch piece := frame.Piece; {
		case err != nil:
			return BrokenError{err}
		case piece == nil:
			return errProtocol
		case piece.Failure != "":
			return errors.New(piece.Failure)
		case piece.End:
			return nil
		}
		if err := take(frame.Piece); err != nil {
			return err
		}
	}
}

// ReceiveFile writes over the file, or after its end, and closes it. It cuts the file short only afterwards, so a
// file that is copied onto itself loses nothing.
func (s Stream) ReceiveFile(file *os.File, appending bool) error {
	var size int64
	var unwritten error
	// After a failure it reads on, as the sender listens only once it has finished.
	err := s.Receive(func(piece *api.Piece) error {
		if size += int64(len(piece.Data)); unwritten == nil {
			_, unwritten = file.Write(piece.Data)
		}
		return nil
	})
	if err == nil && unwritten == nil && !appending {
		unwritten = file.Truncate(size)
	}
	return errors.Join(err, unwritten, file.Close())
}

// Describe returns the facts of a regular file, and refuses any other kind.
func Describe(file *os.File) (*api.FileFacts, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New(file.Name() + " is not a regular file")
	}
	return &api.FileFacts{
		Inode: info.Sys().(*syscall.Stat_t).Ino, Size: info.Size(),
		ModifiedNanos: info.ModTime().UnixNano(), Mode: uint32(info.Mode() & fs.ModePerm),
	}, nil
}
