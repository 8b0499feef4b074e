package interactive

import (
	"cmp"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"

	"basalt/internal/lsf"
	"basalt/internal/x11"
)

// display is the X server of $DISPLAY.
type display struct {
	number string
	domain int
	// addresses are tried in order.
	addresses []syscall.Sockaddr
}

func findDisplay() (display, error) {
	name := os.Getenv("DISPLAY")
	host, rest, _ := strings.Cut(name, ":")
	digits, _, _ := strings.Cut(rest, ".")
	number, err := strconv.ParseUint(digits, 10, 15)
	switch path := "/tmp/.X11-unix/X" + digits; {
	case err != nil:
	case host == "" || host == "unix":
		return display{digits, syscall.AF_UNIX, []syscall.Sockaddr{&syscall.SockaddrUnix{Name: path}, &syscall.SockaddrUnix{Name: "@" + path}}}, nil
	case host == "localhost" || host == "127.0.0.1":
		address := &syscall.SockaddrInet4{Addr: [...]byte{127, 0, 0, 1}, Port: x11.FirstPort + int(number)}
		return display{digits, syscall.AF_INET, []syscall.Sockaddr{address}}, nil
	}
	return display{}, lsf.Refuse("Cannot forward X11 to DISPLAY="+strconv.Quote(name),
		`-XF needs a display of this host, such as ":0", or the "localhost:10.0" that ssh -X sets.`)
}

// dialDisplay opens a connection for one of the job's X clients, with the real cookie.
func dialDisplay(preamble []byte) (io.ReadWriteCloser, error) {
	d, err := findDisplay()
	var server *os.File
	for _, address := range d.addresses {
		if server, err = connect(d.domain, address); err == nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	// Without a cookie, the server may still admit this user.
	authority, _ := os.ReadFile(cmp.Or(os.Getenv("XAUTHORITY"), os.Getenv("HOME")+"/.Xauthority"))
	host, _ := os.Hostname()
	_, _ = server.Write(x11.Preamble(preamble).Request(x11.FindCookie(authority, host, d.number))) // reading meets the same failure
	return server, nil
}

// connect returns a socket in non-blocking mode, so that closing it ends a read.
func connect(domain int, address syscall.Sockaddr) (*os.File, error) {
	fd, err := syscall.Socket(domain, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(syscall.Connect(fd, address), syscall.SetNonblock(fd, true)); err != nil {
		_ = syscall.Close(fd)
		return nil, err
	}
	if domain == syscall.AF_INET {
		_ = syscall.SetsockoptInt(fd, syscall.IPPROTO_TCP, syscall.TCP_NODELAY, 1)
	}
	return os.NewFile(uintptr(fd), "display"), nil
}
