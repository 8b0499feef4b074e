// Package transfer is "basalt transfer", which carries out a job's bsub -f from its execution host, as its user.
package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"syscall"
	"time"

	"basalt/api"
	"basalt/internal/client"
	"basalt/internal/lsf"
	"basalt/internal/relay"
)

// hostPatience is how long a job waits for its submission host.
const hostPatience = 5 * time.Minute

func misuse() error {
	return lsf.Refuse("Usage: basalt transfer before|after",
		"Copies the files of bsub -f for the job in $LSB_JOBID. The job's host runs it: you do not need to.")
}

// Run makes every transfer that is due "before" or "after" the job, whether or not the others succeed.
func Run(args []string) error {
	job, inJob := thisJob()
	if !inJob || len(args) != 1 || args[0] != "before" && args[0] != "after" {
		return misuse()
	}
	purpose := api.Purpose_FETCH
	if args[0] == "after" {
		purpose = api.Purpose_STORE
	}
	cluster, err := client.FromEnvironment()
	if err != nil {
		return err
	}
	cluster.Notices, cluster.Patience = io.Discard, 0
	site, err := cluster.Locate(&api.Locate{Purpose: purpose, Job: job})
	if err != nil {
		return err
	}
	cluster.Patience = hostPatience
	var failures []string
	for number, transfer := range site.Transfers {
		if !transfer.Takes(purpose) {
			continue
		}
		c := copying{cluster, transfer, &api.Attach{Purpose: purpose, Host: site.FromHost, Job: job, Transfer: uint32(number)}}
		if err := c.run(); err != nil {
			failures = append(failures, fmt.Sprintf("cannot copy %s %s %s: %v", transfer.Local, transfer.Operator, c.remote(), err))
		}
	}
	if len(failures) > 0 {
		return lsf.Refuse(failures[0], failures[1:]...)
	}
	return nil
}

func thisJob() (job *api.JobRef, inJob bool) {
	id, err := strconv.ParseUint(os.Getenv("LSB_JOBID"), 10, 64)
	job = &api.JobRef{Id: id}
	if index, _ := strconv.ParseUint(os.Getenv("LSB_JOBINDEX"), 10, 32); index > 0 {
		job.Indices = []*api.IndexRange{{Start: uint32(index), End: uint32(index), Step: 1}}
	}
	return job, err == nil
}

// copying is one transfer in one direction.
type copying struct {
	cluster  *client.Client
	transfer *api.Transfer
	attach   *api.Attach
}

// remote is the file on this host. LSF names the two from the submitter's side.
func (c copying) remote() string { return cmp.Or(c.transfer.Remote, c.transfer.Local) }

func (c copying) run() error {
	if c.attach.Purpose == api.Purpose_FETCH {
		return c.with(c.fetch)
	}
	source, facts, err := c.open(os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	c.attach.Mode = facts.Mode
	return c.with(func(stream relay.Stream, target *api.FileFacts) error {
		if facts.EqualVT(target) {
			return nil
		}
		return c.store(stream, source)
	})
}

func (c copying) with(use func(relay.Stream, *api.FileFacts) error) error {
	return c.cluster.Attach(client.Attachment{Aim: func(bool) (*api.Attach, error) { return c.attach, nil }, Use: use})
}

func (c copying) open(flags int, mode fs.FileMode) (*os.File, *api.FileFacts, error) {
	file, err := os.OpenFile(c.remote(), flags|syscall.O_NONBLOCK, mode)
	if err != nil {
		return nil, nil, err
	}
	facts, err := relay.Describe(file)
	if err != nil {
		_ = file.Close()
	}
	return file, facts, err
}

func (c copying) fetch(stream relay.Stream, source *api.FileFacts) error {
	// A shared file may well be one that the user cannot write.
	if shared, facts, err := c.open(os.O_RDONLY, 0); err == nil {
		if _ = shared.Close(); facts.EqualVT(source) {
			return nil
		}
	}
	const ownerWrites = 0o200 // or a rerun could not copy it again
	target, _, err := c.open(os.O_WRONLY|os.O_CREATE, fs.FileMode(source.GetMode())&fs.ModePerm|ownerWrites)
	if err != nil {
		return err
	}
	return stream.ReceiveFile(target, false)
}

func (c copying) store(stream relay.Stream, source *os.File) error {
	_, err := source.Seek(0, io.SeekStart)
	if err == nil {
		err = stream.SendFile(source, api.Piece_NO_CHANNEL)
	}
	if err == nil {
		err = stream.End(nil)
	}
	if err == nil {
		err = stream.Receive(func(*api.Piece) error { return nil })
	}
	if _, broken := errors.AsType[relay.BrokenError](err); broken && c.transfer.Appends() {
		return errors.New("the connection broke, and appending again could repeat a part")
	}
	return err
}
