package keeper

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"basalt/api"
)

const (
	// mailPatience is how long a job's end waits to hear of its mail, and mailTimeout is when the program is killed.
	mailPatience = time.Second
	mailTimeout  = time.Minute
	// mailProgramRecheck is how long it is remembered whether a program exists.
	mailProgramRecheck = 10 * time.Second
	// maxMailedElements is how many elements of an array send mail that nobody asked for.
	maxMailedElements = 5
)

// mailPrograms spares jobs the look for the mail program.
type mailPrograms struct {
	mu     sync.Mutex
	last   string
	exists bool
	seen   time.Time
}

// has may hang, but not with the lock.
func (m *mailPrograms) has(program string) bool {
	m.mu.Lock()
	exists, known := m.exists, program == m.last && time.Since(m.seen) < mailProgramRecheck
	m.mu.Unlock()
	if known {
		return exists
	}
	_, err := os.Stat(program)
	// The user may see what root cannot.
	exists = !errors.Is(err, fs.ErrNotExist)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last, m.exists, m.seen = program, exists, time.Now()
	return exists
}

func asksForMail(spec *api.JobSpec) bool {
	return spec.MailAtStart || spec.MailAtEnd || spec.MailOnExit
}

// goesByMail means that -N or -Ne takes the report out of the -o file.
func (j jobReport) goesByMail() bool {
	spec := j.launch.Job.GetSpec()
	return spec.GetMailAtEnd() || spec.GetMailOnExit() && !j.succeeded()
}

// mailsUnasked is LSF's default for a job without -o.
func (s *setup) mailsUnasked() bool {
	spec := s.spec()
	return s.launch.Policy.GetMailReports() && s.output.stdout().target == "" && spec.Interaction == nil && !spec.MailOnExit &&
		positionInArray(spec.Array, s.launch.Index) < maxMailedElements
}

// positionInArray counts the elements before this one.
func positionInArray(array []*api.IndexRange, index uint32) (position uint32) {
	for _, indices := range array {
		if indices.Start < index {
			position += (min(index-1, indices.End)-indices.Start)/max(indices.Step, 1) + 1
		}
	}
	return position
}

func (r *run) announceStart() {
	if r.setup.spec().MailAtStart {
		r.startMail = r.setup.mail(r.report(&api.Outcome{}).startLetter)
	}
}

// mailEnd sends the report if it is to be mailed, and returns what went wrong with any mail that the user asked for.
func (s *setup) mailEnd(report jobReport, startMail <-chan error) error {
	startErr := awaitMail(startMail)
	write := func() letter { return s.endLetter(report) }
	if report.goesByMail() {
		return cmp.Or(awaitMail(s.mail(write)), startErr)
	}
	if s.mailsUnasked() {
		s.mail(write)
	}
	return startErr
}

func awaitMail(sent <-chan error) error {
	if sent == nil {
		return nil
	}
	select {
	case err := <-sent:
		return err
	case <-time.After(mailPatience):
		return errors.New("the mail program had not finished when the job ended")
	}
}

// mail sends a letter in the background, and writes it only if there is a program to take it. It returns nil if the
// site sends no mail.
func (s *setup) mail(write func() letter) <-chan error {
	program := s.launch.Policy.GetMailProgram()
	if program == "" {
		return nil
	}
	sent := make(chan error, 1)
	go func() {
		if !s.machine.mailPrograms.has(program) {
			sent <- fmt.Errorf("no mail was sent, as %s does not exist", program)
		} else if err := s.post(program, write()); err != nil {
			sent <- fmt.Errorf("cannot send mail with %s: %w", program, err)
		}
		close(sent)
	}()
	return sent
}

// post calls the program as LSF does.
func (s *setup) post(program string, l letter) (err error) {
	from := sender(s.launch, s.host)
	to, err := recipients(s.launch)
	if len(to) == 0 {
		return err
	}
	t := task{
		command:     `exec "$@"`,
		arguments:   append([]string{program, "-F", "LSF Batch System", "-f", from}, to...),
		dir:         "/",
		environment: s.environmentOver(nil),
	}
	if t.stdin, err = s.machine.files.scratch(); err != nil {
		return err
	}
	defer t.stdin.Close()
	if _, err := t.stdin.WriteAt([]byte(l.message(from, to)), 0); err != nil {
		return err
	}
	return s.withComplaint(t, func(t task) error { return s.runTask(t, time.After(mailTimeout), nil) })
}
