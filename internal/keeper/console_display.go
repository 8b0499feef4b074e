package keeper

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net"
	"strconv"
	"syscall"
	"time"

	"basalt/internal/accept"
	"basalt/internal/relay"
	"basalt/internal/x11"
)

const (
	// The low displays are left to real servers.
	firstDisplay, lastDisplay = 10, 999
	cookieBytes               = 16
	loopback                  = "127.0.0.1"
)

// connectDisplay gives the job a display that leads to bsub's. The cookie is made up, so the real one never leaves
// the submitter's host.
func (c *console) connectDisplay(shell *syscall.ProcAttr) error {
	listener, number, err := listenAsDisplay()
	if err != nil {
		return err
	}
	c.held = append(c.held, listener)
	cookie := make(x11.Cookie, cookieBytes)
	_, _ = rand.Read(cookie)
	if c.authority, err = c.files.acquire(c.user, ".xauthority", x11.Authority(number, cookie)); err != nil {
		return err
	}
	setVariable(shell, "DISPLAY", loopback+":"+number+".0")
	setVariable(shell, "XAUTHORITY", c.authority.path)
	tunnel := relay.NewTunnel(&c.duplex.Display)
	go tunnel.Serve(nil)
	go accept.Each(listener.Accept, func(client net.Conn) { admitClient(client, cookie, tunnel) })
	return nil
}

func listenAsDisplay() (listener net.Listener, number string, err error) {
	for display := firstDisplay; display <= lastDisplay; display++ {
		if listener, err = net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(x11.FirstPort+display))); err == nil {
			return listener, strconv.Itoa(display), nil
		}
	}
	return nil, "", fmt.Errorf("no X display from %d to %d is free: %w", firstDisplay, lastDisplay, err)
}

func admitClient(client net.Conn, cookie x11.Cookie, tunnel *relay.Tunnel) {
	_ = client.SetReadDeadline(time.Now().Add(helloPatience))
	preamble, shown, err := x11.ReadRequest(client)
	if err != nil || subtle.ConstantTimeCompare(shown, cookie) != 1 {
		_ = client.Close()
		return
	}
	_ = client.SetReadDeadline(time.Time{})
	tunnel.Open(client, preamble)
}
