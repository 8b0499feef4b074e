package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
	follow bool
}

// peeking is the reading of one element's output.
type peeking struct {
	locate api.Locate
	attach api.Attach
	// showing is the channel whose heading came last.
	showing api.Piece_Channel
}

func (b *bpeek) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bpeek",
		Operands: "[" + oneJobOperand + "]",
		About: "Shows what a job has written so far, or what was kept of a finished job's output.\n" +
			"Of several elements, it shows each that has output. Without an ID, it takes your newest job that the options match.",
		Options: []option.Option{
			option.Switch("f", &b.follow, "Go on showing the output of one job or element until it ends"),
			option.Text("J", "name", &b.locate.Name, "The job of this name, which may hold * and end in an index"),
			option.Text("q", "queue", &b.locate.Queue, "The job in this queue"),
			option.Text("m", "host", &b.locate.Host, "The job on this host or host group"),
		},
		Examples: []string{`bpeek 12`, `bpeek -f "12[3]"`, `bpeek -J align`},
	}
}

func (b *bpeek) run(c *console, operands []string) error {
	if len(operands) == 0 {
		return b.peek(c, nil)
	}
	jobs, err := parseOneJob(b.syntax(), operands)
	if err != nil {
		return err
	}
	job := jobs[0]
	found, err := findOutputs(job)
	switch {
	case err != nil:
		return err
	case !found.several:
		return b.peek(c, job)
	case b.follow:
		return lsf.Refuse("Job <"+jobview.RefText(job)+">: Option -f cannot follow several elements",
			fmt.Sprintf(`Name one, such as "%s".`, jobview.RefText(elementOf(job, found.first))))
	case len(found.indices) == 0:
		return b.peek(c, elementOf(job, found.first)) // for the reason that there is nothing to show
	}
	for i, index := range found.indices {
		if i > 0 {
			c.Line()
		}
		element := elementOf(job, index)
		c.Line("Job <", jobview.RefText(element), ">:")
		if c.finish(b.peek(c, element)) != 0 {
			err = failed
		}
	}
	return err
}

func elementOf(job *api.JobRef, index lsf.Index) *api.JobRef {
	return &api.JobRef{Id: job.Id, Indices: []*api.IndexRange{api.FromIndexRange(lsf.IndexRange{Start: index, End: index, Step: 1})}}
}

// outputs is what bpeek needs to know of the elements that an operand names.
type outputs struct {
	first   lsf.Index
	several bool
	indices []lsf.Index // of those that have output, in order
}

func findOutputs(job *api.JobRef) (found outputs, _ error) {
	err := streamJobs(&api.JobQuery{Jobs: []*api.JobRef{job}, History: true}, func() { found = outputs{} }, func(record *api.JobRecord) {
		for _, element := range record.Elements {
			index := lsf.Index(element.Indices.GetStart())
			found.several = found.several || found.first != 0 || element.Indices.GetEnd() > element.Indices.GetStart()
			found.first = min(cmp.Or(found.first, index), index)
			if element.State.Started() || element.Outcome.GetWhereabouts().GetSpooledOutput() != "" {
				found.indices = append(found.indices, index)
			}
		}
	})
	slices.Sort(found.indices)
	return found, err
}

// peek shows one element or, without a job, the one that the options choose.
func (b *bpeek) peek(c *console, job *api.JobRef) error {
	cluster, err := client.FromEnvironment()
	if err != nil {
		return err
	}
	p := &peeking{locate: b.locate, attach: api.Attach{Purpose: api.Purpose_PEEK, Follow: b.follow}}
	p.locate.Purpose, p.locate.Job = api.Purpose_PEEK, job
	hasty := *cluster
	hasty.Patience = cmp.Or(cluster.Patience, peekPatience)
	err = hasty.Attach(client.Attachment{
		Aim: func(bool) (*api.Attach, error) { return p.aim(cluster) },
		Use: func(stream relay.Stream, _ *api.FileFacts) error { return p.show(c, stream) },
	})
	if refusal, refused := errors.AsType[*lsf.Refusal](err); refused && p.locate.Job != nil {
		return lsf.Refuse("Job <"+jobview.RefText(p.locate.Job)+">: "+refusal.Error(), refusal.Details...)
	}
	return err
}

// aim stays with the job and the run that it first found.
func (p *peeking) aim(cluster *client.Client) (*api.Attach, error) {
	site, err := cluster.Locate(&p.locate)
	if err != nil {
		return nil, err
	}
	if p.showing == api.Piece_NO_CHANNEL {
		p.locate.Job, p.attach.Job, p.attach.Host, p.attach.Run = site.Job, site.Job, site.Host, site.Run
	}
	return &p.attach, nil
}

func (p *peeking) show(c *console, stream relay.Stream) error {
	if err := p.write(c, cmp.Or(p.showing, api.Piece_STDOUT), nil); err != nil {
		return err
	}
	return stream.Receive(func(piece *api.Piece) error { return p.write(c, piece.Channel, piece.Data) })
}

func (p *peeking) write(c *console, channel api.Piece_Channel, data []byte) error {
	name, offset := "stdout", &p.attach.StdoutOffset
	if channel == api.Piece_STDERR {
		name, offset = "stderr", &p.attach.StderrOffset
	}
	if channel != p.showing {
		if p.showing != api.Piece_NO_CHANNEL {
			c.Line()
		}
		c.Line("<< output from ", name, " >>")
	}
	p.showing = channel
	*offset += int64(len(data))
	_, _ = c.Out.Write(data) // Flush meets the same error
	return c.Out.Flush()
}
