package bsub

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/submit"
)

const (
	// A pack is sent once it has this many jobs, or before it grows past this size.
	maxPackJobs  = 1000
	maxPackBytes = 4 * lsf.MB
	maxPackLine  = 256 * lsf.KB
)

// packer is "bsub -pack". It reads, sends and reports a pack at a time, so the file may be of any length.
type packer struct {
	*invocation
	out                *bufio.Writer
	name               string
	jobsPerPack        int
	skipErrors, dryRun bool

	pack                      pack
	parsed, submitted, faults int
	// stopped is set by the fault that ends the submission.
	stopped bool
}

// pack is the jobs that have been read and not yet sent.
type pack struct {
	api.Pack
	lines        []packLine
	environments map[string]uint32 // their places in Environments
	size         lsf.Bytes
}

type packLine struct {
	number   int
	job      *job
	warnings []string
}

func (in *invocation) submitPack(name string, dryRun bool) int {
	jobsPerPack, err := in.jobsPerPack()
	if err != nil {
		return in.refuse(err)
	}
	file, err := os.Open(name)
	if err != nil {
		return in.refuse(unreadable("-pack", err))
	}
	defer file.Close()
	p := packer{
		invocation: in, out: bufio.NewWriter(in.stdout), name: name,
		jobsPerPack: jobsPerPack, skipErrors: in.enabled("LSB_PACK_SKIP_ERROR"), dryRun: dryRun,
	}
	in.stdout = p.out
	p.submitLines(file)
	fmt.Fprintf(p.out, "%d lines parsed, %d jobs submitted, %d errors found.\n", p.parsed, p.submitted, p.faults)
	if p.out.Flush() != nil || p.faults > 0 {
		return failure
	}
	return 0
}

func (in *invocation) jobsPerPack() (int, error) {
	text := in.setting("LSB_MAX_PACK_JOBS")
	switch limit, err := strconv.Atoi(text); {
	case in.noCluster != nil:
		return 0, in.noCluster
	case text == "":
		return maxPackJobs, nil
	case err != nil || limit <= 0:
		return 0, lsf.Refuse("Pack submission disabled by LSB_MAX_PACK_JOBS in lsf.conf",
			fmt.Sprintf("It is %q, and has to be unset or a number above 0.", text))
	default:
		return min(limit, maxPackJobs), nil
	}
}

func (p *packer) submitLines(file io.Reader) {
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, int(maxPackLine))
	number := 1
	for ; !p.stopped && lines.Scan(); number++ {
		if err := p.add(number, lines.Text()); err != nil {
			p.refuseUnsent(number, err)
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		p.refuseUnsent(number, lsf.Refuse("Line is too long", fmt.Sprintf("The limit is %s. The rest of the file was not read.", maxPackLine)))
	} else if err != nil {
		p.refuseUnsent(number, unreadable("-pack", err))
	}
	p.send()
}

func (p *packer) add(number int, text string) error {
	uses, command, err := submit.ParsePackLine(text, submit.Place{Script: p.name, Number: number})
	if err != nil || len(command) == 0 {
		return err
	}
	p.warnings = nil
	j, err := p.readJob(uses, command)
	if err != nil {
		return err
	}
	if err := j.directives.RefuseInPack(); err != nil {
		return err
	}
	submission, err := p.submission(j, p.dryRun)
	if err != nil {
		return err
	}
	if len(p.pack.lines) == p.jobsPerPack || p.pack.size+lsf.Bytes(submission.SizeVT()) > maxPackBytes {
		p.send()
	}
	if !p.stopped {
		p.pack.add(packLine{number, j, p.warnings}, submission)
	}
	return nil
}

func (p *pack) add(line packLine, submission *api.Submission) {
	place, known := p.environments[string(submission.Environment)]
	if !known {
		if p.environments == nil {
			p.environments = make(map[string]uint32)
		}
		place = uint32(len(p.Environments))
		p.environments[string(submission.Environment)] = place
		p.Environments = append(p.Environments, submission.Environment)
		p.size += lsf.Bytes(len(submission.Environment))
	}
	submission.Environment = nil
	p.size += lsf.Bytes(submission.SizeVT())
	p.lines, p.Submissions, p.EnvironmentOf = append(p.lines, line), append(p.Submissions, submission), append(p.EnvironmentOf, place)
}

// send submits the jobs read so far, and reports on each.
func (p *packer) send() {
	sent := p.pack
	if p.pack = (pack{}); sent.lines == nil {
		return
	}
	sent.SkipErrors = p.skipErrors
	response, err := p.cluster.Call(&api.Request{Verb: &api.Request_Pack{Pack: &sent.Pack}})
	if err == nil && (len(response.Packed) == 0 || len(response.Packed) > len(sent.lines)) {
		err = errStrangeReply
	}
	if err != nil {
		p.refuseLine(sent.lines[0].number, err)
		p.printErrors("The rest of the file was not sent.")
		p.stopped = true
		return
	}
	for i, answer := range response.Packed {
		p.report(sent.lines[i], answer)
	}
	_ = p.out.Flush() // the last Flush meets the same error
}

func (p *packer) report(line packLine, answer *api.Response) {
	if answer.Accepted == nil {
		p.refuseLine(line.number, line.job.locate(lsf.Refuse(answer.Refusal.GetMessage(), answer.Refusal.GetDetails()...)))
		return
	}
	if p.parsed++; !p.dryRun {
		p.submitted++
	}
	p.announce(line.job, answer.Accepted, p.dryRun)
	for _, warning := range append(line.warnings, answer.Accepted.Warnings...) {
		p.printErrors(p.lead(line.number) + warning)
	}
}

// refuseUnsent reports a line that the cluster never saw, once the lines above it have been dealt with.
func (p *packer) refuseUnsent(number int, err error) {
	if p.send(); !p.stopped {
		p.refuseLine(number, err)
	}
}

func (p *packer) refuseLine(number int, err error) {
	p.printRefusal(p.lead(number), err, notSubmitted)
	p.parsed, p.faults, p.stopped = p.parsed+1, p.faults+1, !p.skipErrors
}

// lead starts a message about a line, after whatever has gone to standard output.
func (p *packer) lead(number int) string {
	_ = p.out.Flush() // the last Flush meets the same error
	return fmt.Sprintf("Line#%d ", number)
}
