package cli

import (
	"cmp"
	"errors"
	"time"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/option"
	"basalt/internal/client"
	"basalt/internal/lsf"
	"basalt/internal/relay"
)

// peekPatience is how long bpeek waits for the job's host.
const peekPatience = 30 * time.Second

type bpeek struct {
	locate api.Locate
	attach api.Attach
	// showing is the channel whose heading came last.
	showing api.Piece_Channel
}

func (b *bpeek) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bpeek",
		Operands: `[jobId | "jobId[index]"]`,
		About: "Shows what a job has written so far, or what was kept of a finished job's output.\n" +
			"Without an ID, it takes the newest of your jobs that the options match.",
		Options: []option.Option{
			option.Switch("f", &b.attach.Follow, "Go on showing the output until the job ends"),
			option.Text("J", "name", &b.locate.Name, "The job of this name, which may hold * and end in an index"),
			option.Text("q", "queue", &b.locate.Queue, "The job in this queue"),
			option.Text("m", "host", &b.locate.Host, "The job on this host or host group"),
		},
		Examples: []string{`bpeek 12`, `bpeek -f "12[3]"`, `bpeek -J align`},
	}
}

func (b *bpeek) run(c *console, operands []string) error {
	if len(operands) > 0 {
		jobs, err := parseOneJob(b.syntax(), operands)
		if err != nil {
			return err
		}
		b.locate.Job = jobs[0]
	}
	cluster, err := client.FromEnvironment()
	if err != nil {
		return err
	}
	b.locate.Purpose, b.attach.Purpose = api.Purpose_PEEK, api.Purpose_PEEK
	hasty := *cluster
	hasty.Patience = cmp.Or(cluster.Patience, peekPatience)
	err = hasty.Attach(client.Attachment{
		Aim: func(bool) (*api.Attach, error) { return b.aim(cluster) },
		Use: func(stream relay.Stream, _ *api.FileFacts) error { return b.show(c, stream) },
	})
	if refusal, refused := errors.AsType[*lsf.Refusal](err); refused && b.locate.Job != nil {
		return lsf.Refuse("Job <"+jobview.RefText(b.locate.Job)+">: "+refusal.Error(), refusal.Details...)
	}
	return err
}

// aim stays with the job and the run that it first found.
func (b *bpeek) aim(cluster *client.Client) (*api.Attach, error) {
	site, err := cluster.Locate(&b.locate)
	if err != nil {
		return nil, err
	}
	if b.showing == api.Piece_NO_CHANNEL {
		b.locate.Job, b.attach.Job, b.attach.Host, b.attach.Run = site.Job, site.Job, site.Host, site.Run
	}
	return &b.attach, nil
}

func (b *bpeek) show(c *console, stream relay.Stream) error {
	if err := b.write(c, cmp.Or(b.showing, api.Piece_STDOUT), nil); err != nil {
		return err
	}
	return stream.Receive(func(piece *api.Piece) error { return b.write(c, piece.Channel, piece.Data) })
}

func (b *bpeek) write(c *console, channel api.Piece_Channel, data []byte) error {
	name, offset := "stdout", &b.attach.StdoutOffset
	if channel == api.Piece_STDERR {
		name, offset = "stderr", &b.attach.StderrOffset
	}
	if channel != b.showing {
		if b.showing != api.Piece_NO_CHANNEL {
			c.Line()
		}
		c.Line("<< output from ", name, " >>")
	}
	b.showing = channel
	*offset += int64(len(data))
	_, _ = c.Out.Write(data) // Flush meets the same error
	return c.Out.Flush()
}
