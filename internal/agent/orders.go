package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"basalt/api"
	"basalt/internal/wire"
)

const (
	// nameServicePatience is how long a launch waits for a name service that is in trouble.
	nameServicePatience = 10 * time.Minute
	lookupRetry         = 2 * time.Second
)

// orderRelay passes orders to the keeper, adding each launch's account. A launch whose user has yet to be looked up
// is held, with the controls that follow it, and holds up no other.
type orderRelay struct {
	*Agent
	keeper net.Conn

	mu   sync.Mutex
	held map[uint64]*api.Orders
}

func (r *orderRelay) pass(ctx context.Context, orders *api.Orders) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	ready := &api.Orders{Forget: orders.GetForget()}
	for _, launch := range orders.GetLaunches() {
		launch.HostEnvironment = r.Environment
		if known, usable := r.Accounts.atHand(accountKey{name: launch.Job.GetUser()}); usable {
			launch.Account, ready.Launches = known.Account, append(ready.Launches, launch)
		} else {
			r.held[launch.Run.GetId()] = &api.Orders{Launches: []*api.Launch{launch}}
			go r.release(ctx, launch.Run.GetId(), launch.Job.GetUser())
		}
	}
	for _, control := range orders.GetControls() {
		held := r.held[control.Run]
		if held != nil && control.Action != api.RunControl_TERMINATE && control.Action != api.RunControl_KILL {
			held.Controls = append(held.Controls, control)
			continue
		}
		if held != nil {
			// The keeper needs no account for a run that it finds killed.
			ready.Launches = append(ready.Launches, held.Launches...)
			delete(r.held, control.Run)
		}
		ready.Controls = append(ready.Controls, control)
	}
	if ready.SizeVT() == 0 {
		return nil
	}
	return wire.Write(r.keeper, ready)
}

// release sends a held run's orders once its user is known. If the session ends first, the next is sent them again.
func (r *orderRelay) release(ctx context.Context, run uint64, user string) {
	found, err := r.lookUpPatiently(ctx, user)
	r.mu.Lock()
	defer r.mu.Unlock()
	held := r.held[run]
	if held == nil || ctx.Err() != nil {
		return
	}
	delete(r.held, run)
	if held.Launches[0].Account = found.Account; err != nil {
		held.Launches[0].AccountError = fmt.Sprintf("host %s cannot find user %s: %v", r.Host, user, err)
	}
	if wire.Write(r.keeper, held) != nil {
		_ = r.keeper.Close()
	}
}

func (r *orderRelay) lookUpPatiently(ctx context.Context, user string) (account, error) {
	deadline := time.Now().Add(nameServicePatience)
	for first := true; ; first = false {
		found, err := r.Accounts.find(ctx, accountKey{name: user})
		if err == nil || errors.Is(err, errNoSuchUser) || ctx.Err() != nil || time.Now().After(deadline) {
			return found, err
		}
		if first {
			slog.Warn("a job waits for the name service", "host", r.Host, "error", err)
		}
		time.Sleep(lookupRetry)
	}
}
