package wire

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// maxSocketPath is what fits in sockaddr_un.
const maxSocketPath = 107

// AtSocket calls use with a name for path that is short enough to bind or connect to.
func AtSocket(path string, use func(name string) error) error {
	if len(path) <= maxSocketPath {
		return use(path)
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return use("/proc/self/fd/" + strconv.Itoa(int(dir.Fd())) + "/" + filepath.Base(path))
}

// Dial connects to a Unix socket in blocking mode, which spares a short-lived command the runtime's poller.
func Dial(path string) (*os.File, error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socket", err)
	}
	err = AtSocket(path, func(name string) error { return syscall.Connect(fd, &syscall.SockaddrUnix{Name: name}) })
	if err != nil {
		_ = syscall.Close(fd)
		return nil, &os.PathError{Op: "connect", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

// HangUp closes what Dial returned. Closing alone would wait for a goroutine that is still reading.
func HangUp(conn *os.File) {
	_ = syscall.Shutdown(int(conn.Fd()), syscall.SHUT_RDWR)
	_ = conn.Close()
}

// PeerUID is the user at the other end of a Unix socket, as the kernel has it.
func PeerUID(socket syscall.Conn) (uint32, error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return 0, err
	}
	var peer *syscall.Ucred
	controlErr := raw.Control(func(fd uintptr) {
		peer, err = syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	})
	if err := errors.Join(controlErr, err); err != nil {
		return 0, err
	}
	return peer.Uid, nil
}
