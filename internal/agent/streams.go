package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/wire"
)

const requestKeyBytes = 16

// ask puts a question of the agent's own to the leader, on a user's behalf. A refusal is an *lsf.Refusal.
func (a *Agent) ask(caller *api.Caller, question *api.StreamRequest) (*api.StreamAnswer, error) {
	request := &api.Request{Key: make([]byte, requestKeyBytes), Verb: &api.Request_Stream{Stream: question}}
	_, _ = rand.Read(request.Key)
	stream, err := a.openToLeader(&api.Opening{Request: request, Caller: caller})
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	response := new(api.Response)
	if err := wire.NewReader(stream).Read(response); err != nil {
		return nil, err
	}
	if refusal := response.Refusal; refusal != nil {
		return nil, lsf.Refuse(refusal.Message, refusal.Details...)
	}
	return response.Stream, nil
}

// attach joins a command to the keeper of any host.
func (a *Agent) attach(ctx context.Context, command net.Conn, caller *api.Caller, attach *api.Attach) error {
	attachment := &api.Attachment{Attach: attach, User: caller.User, Groups: caller.Groups}
	reach := a.reachHost
	if attach.Host == a.Host {
		reach = a.reachKeeper
	}
	far, err := reach(ctx, attachment)
	if err != nil {
		return err
	}
	defer far.Close()
	_ = command.SetReadDeadline(time.Time{})
	go passFrames(far, command)
	passDown(command, far)
	return nil
}

// passFrames tells the keeper when the command has exited, which it could not otherwise tell from an agent's restart.
// That takes passing whole frames.
func passFrames(far, command net.Conn) {
	frames := wire.NewReader(command)
	for {
		frame := new(api.StreamFrame)
		err := frames.Read(frame)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			frame = &api.StreamFrame{Gone: true}
		}
		if wire.Write(far, frame) != nil || frame.Gone {
			return
		}
	}
}

// passDown reads to the end even if nobody listens, as the far end may need that in order to finish.
func passDown(near, far net.Conn) {
	if _, err := io.Copy(near, far); err != nil {
		_, _ = io.Copy(io.Discard, far)
	}
}

// reachHost takes the address from the leader, so that no user chooses where an agent connects.
func (a *Agent) reachHost(ctx context.Context, attachment *api.Attachment) (net.Conn, error) {
	host := attachment.Attach.Host
	answer, err := a.ask(&api.Caller{User: attachment.User}, &api.StreamRequest{AddressOf: host})
	if err != nil {
		return nil, err
	}
	if answer.GetAddress() == "" {
		return nil, errors.New("the host is away")
	}
	identity, err := a.Identity(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := identity.DialHost(ctx, answer.Address, host)
	if err != nil {
		return nil, err
	}
	return opened(conn, attachment)
}

// opened sends a connection's first message, and closes it if that fails.
func opened(conn net.Conn, first wire.Message) (net.Conn, error) {
	if err := wire.Write(conn, first); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// serveHost takes a stream from another host's agent.
func (a *Agent) serveHost(ctx context.Context, raw net.Conn) {
	defer raw.Close()
	identity, err := a.Identity(ctx)
	if err != nil {
		return
	}
	near, err := identity.AcceptHost(raw)
	if err != nil {
		slog.Warn("refused a connection", "host", a.Host, "from", raw.RemoteAddr(), "error", err)
		return
	}
	// The command is silent until it has its answer, so the reader takes nothing but this.
	attachment := new(api.Attachment)
	_ = near.SetReadDeadline(time.Now().Add(requestPatience))
	if wire.NewReader(near).Read(attachment) != nil || attachment.Attach.GetHost() != a.Host {
		return
	}
	_ = near.SetReadDeadline(time.Time{})
	keeper, err := a.reachKeeper(ctx, attachment)
	if err != nil {
		tellRefusal(near, err)
		return
	}
	defer keeper.Close()
	go func() {
		_, _ = io.Copy(keeper, near)
		_ = keeper.Close()
	}()
	passDown(near, keeper)
}
