package agent

import (
	"context"
	"fmt"
	"net"
	"path/filepath"

	"basalt/api"
	"basalt/internal/keeper"
	"basalt/internal/lsf"
)

// reachKeeper opens a stream to this host's keeper. The keeper knows who owns a console, and the leader is asked
// about anything else.
func (a *Agent) reachKeeper(ctx context.Context, asked *api.Attachment) (net.Conn, error) {
	granted := &api.Attachment{Attach: asked.Attach, User: asked.User}
	if asked.Attach.Purpose != api.Purpose_CONSOLE {
		if err := a.grantFiles(ctx, granted, &api.Caller{User: asked.User, Groups: asked.Groups}); err != nil {
			return nil, err
		}
	}
	conn, err := dialSocket(keeper.StreamSocketPath(a.Keeper.dir))
	if err != nil {
		return nil, err
	}
	return opened(conn, granted)
}

func (a *Agent) grantFiles(ctx context.Context, granted *api.Attachment, caller *api.Caller) error {
	attach := granted.Attach
	answer, err := a.ask(caller, &api.StreamRequest{Locate: &api.Locate{Purpose: attach.Purpose, Job: attach.Job}})
	if err != nil {
		return err
	}
	site := answer.GetSite()
	if attach.Purpose != api.Purpose_PEEK {
		err = a.grantTransfer(granted, site)
	} else if granted.Path = site.GetSpooledOutput(); site.GetRun() != attach.Run || site.GetHost() != a.Host {
		err = lsf.Refuse("Job has been requeued", "The run whose output was asked for is over.")
	}
	if err != nil {
		return err
	}
	owner, err := a.Accounts.find(ctx, accountKey{name: site.User})
	if err != nil {
		return lsf.Refuse("Unknown user", fmt.Sprintf("Host %s cannot find user %s: %v.", a.Host, site.User, err))
	}
	granted.Account = owner.Account
	return nil
}

// grantTransfer allows only a file that the job's -f names, in a direction that it names.
func (a *Agent) grantTransfer(granted *api.Attachment, site *api.RunSite) error {
	number := granted.Attach.Transfer
	if site.GetFromHost() != a.Host || number >= uint32(len(site.Transfers)) || !site.Transfers[number].Takes(granted.Attach.Purpose) {
		return lsf.Refuse(lsf.PermissionDenied, "The job was not submitted with this transfer.")
	}
	transfer := site.Transfers[number]
	if granted.Path, granted.Append = transfer.Local, transfer.Appends(); !filepath.IsAbs(transfer.Local) {
		granted.Path = site.SubmitDir + "/" + transfer.Local
	}
	return nil
}
