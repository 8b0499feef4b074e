package cli

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

type bread struct{ index, file string }

func (b *bread) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bread",
		Operands: oneJobOperand,
		About:    "Shows a message that bpost left with a job.",
		Options: []option.Option{
			option.Text("i", "index", &b.index, "Which of the job's messages. The default is 0"),
			option.Text("a", "file", &b.file, "Copy its attachment to this file"),
		},
		Refused:  "w N",
		Examples: []string{"bread 12", `bread -i 1 -a residuals.csv "12[3]"`},
	}
}

func (b *bread) run(c *console, operands []string) (err error) {
	reading := postReading{attachments: b.file != ""}
	if reading.index, err = parseMessageIndex(b.index); err != nil {
		return err
	}
	listing := jobview.Messages(c.Out, &jobview.Style{Now: time.Now()}, reading.index)
	switch err := reading.list(b.syntax(), operands, listing); {
	case err != nil || b.file == "":
		return err
	case reading.differing:
		return lsf.Refuse(operands[0]+": The elements have different attachments", "Name one element.")
	case len(reading.first.Attachment) == 0:
		return lsf.Refuse(fmt.Sprintf("Job <%s>: Message %d has no attached data", operands[0], reading.index))
	}
	return os.WriteFile(b.file, reading.first.Attachment, 0o666)
}

// postReading is the messages of one index that the elements of one job have.
type postReading struct {
	index       uint32
	attachments bool

	first     *api.Post
	differing bool // not all of them have the first one's attachment
}

func (p *postReading) list(syntax *option.Syntax, operands []string, listing jobview.Listing) error {
	jobs, err := parseOneJob(syntax, operands)
	if err != nil {
		return err
	}
	restart := func() {
		listing.Restart()
		p.first, p.differing = nil, false
	}
	err = streamJobs(&api.JobQuery{Jobs: jobs, Attachments: p.attachments}, restart, func(record *api.JobRecord) {
		record.Elements = slices.DeleteFunc(record.Elements, func(element *api.ElementRecord) bool { return !p.note(element) })
		listing.Add(record)
	})
	if err != nil {
		return err
	}
	tally, err := listing.Finish()
	switch {
	case len(tally.NotFound) > 0:
		return unknownJob(tally.NotFound[0])
	case p.first == nil:
		return lsf.Refuse(fmt.Sprintf("Job <%s>: No message has index %d", operands[0], p.index))
	}
	return err
}

// note reports whether the element has the message.
func (p *postReading) note(element *api.ElementRecord) bool {
	post := jobview.PostAt(element, p.index)
	if p.first == nil {
		p.first = post
	} else if post != nil && !bytes.Equal(post.Attachment, p.first.Attachment) {
		p.differing = true
	}
	return post != nil
}
