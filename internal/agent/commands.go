package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"time"

	"basalt/api"
	"basalt/internal/accept"
	"basalt/internal/lsf"
	"basalt/internal/wire"
)

// requestPatience bounds the wait for a command that has connected and says nothing.
const requestPatience = time.Minute

// Listen opens the socket for commands. Root's is for every user, and anyone else's for that user alone.
func Listen(path string) (listener *net.UnixListener, err error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := wire.AtSocket(path, func(name string) error {
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: name})
		return err
	}); err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	mode := fs.FileMode(0o600)
	if os.Geteuid() == 0 {
		mode = 0o666
	}
	return listener, os.Chmod(path, mode)
}

// ServeCommands forwards each command to the leader, through the agent that submitter returns, until the context
// ends. While there is no leader it hangs up on them, and they try again.
func ServeCommands(ctx context.Context, listener *net.UnixListener, submitter func() *Agent) {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	accept.Each(listener.AcceptUnix, func(conn *net.UnixConn) {
		defer conn.Close()
		tellRefusal(conn, submitter().serveCommand(ctx, conn))
	})
}

// tellRefusal says nothing of other errors, after which the command tries again.
func tellRefusal(conn net.Conn, err error) {
	if refusal, refused := errors.AsType[*lsf.Refusal](err); refused {
		_ = wire.Write(conn, api.Refused(refusal))
	}
}

func (a *Agent) serveCommand(ctx context.Context, conn *net.UnixConn) error {
	opening, err := a.readRequest(ctx, conn)
	if err != nil {
		return err
	}
	if attach := opening.Request.GetStream().GetAttach(); attach != nil {
		return a.attach(ctx, conn, opening.Caller, attach)
	}
	a.forward(conn, opening)
	return nil
}

func (a *Agent) readRequest(ctx context.Context, conn *net.UnixConn) (*api.Opening, error) {
	request := new(api.Request)
	uid, err := wire.PeerUID(conn)
	if err := errors.Join(err, conn.SetReadDeadline(time.Now().Add(requestPatience)), wire.NewReader(conn).Read(request)); err != nil {
		return nil, err
	}
	if self := os.Geteuid(); self != 0 && int(uid) != self {
		return nil, lsf.Refuse(lsf.PermissionDenied, "This cluster serves only the user who started it.")
	}
	caller, err := a.Accounts.find(ctx, accountKey{uid: uid})
	if err != nil {
		return nil, lsf.Refuse("Unknown user", fmt.Sprintf("Host %s cannot find the user with ID %d: %v.", a.Host, uid, err))
	}
	opening := &api.Opening{Request: request, Caller: &api.Caller{User: caller.Name, Groups: caller.groupNames}}
	if user := request.GetQueues().GetUser(); user != "" {
		// A name that is no user of this host has no groups.
		subject, _ := a.Accounts.find(ctx, accountKey{name: user})
		opening.Subject = &api.Caller{User: user, Groups: subject.groupNames}
	}
	return opening, nil
}

func (a *Agent) openToLeader(opening *api.Opening) (net.Conn, error) {
	leader := a.leader.Load()
	if leader == nil {
		return nil, errors.New("no leader is in reach")
	}
	stream, err := (*leader).Open()
	if err != nil {
		return nil, err
	}
	return opened(stream, opening)
}

func (a *Agent) forward(conn *net.UnixConn, opening *api.Opening) {
	stream, err := a.openToLeader(opening)
	if err != nil {
		return
	}
	defer stream.Close()
	if opening.Request.GetWait() != nil || opening.Request.GetStream() != nil {
		// A wait can be long and silent, so only reading shows that its command has gone.
		go func() {
			_ = conn.SetReadDeadline(time.Time{})
			_, _ = io.Copy(io.Discard, conn)
			_ = stream.Close()
		}()
	}
	passDown(conn, stream)
}
