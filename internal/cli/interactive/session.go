package interactive

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"basalt/api"
	"basalt/internal/client"
	"basalt/internal/lsf"
	"basalt/internal/relay"
)

const (
	// outputPatience is how long the last output of a job that has ended is waited for, while its host is away.
	outputPatience = time.Minute
	// backgroundPause is how often a bsub in the background looks whether it may read its terminal.
	backgroundPause = 200 * time.Millisecond
)

// session is bsub's time with one job, which may be run more than once.
type session struct {
	cluster  *client.Client
	job      *api.JobRef
	spec     *api.JobSpec
	stderr   io.Writer
	terminal *terminal
	// input starts the reading of standard input, and is closed at its end.
	input func() <-chan []byte
	// site is what the leader said last.
	site *api.RunSite
}

func newSession(cluster *client.Client, id lsf.JobID, spec *api.JobSpec, stderr io.Writer) *session {
	s := &session{cluster: cluster, job: &api.JobRef{Id: uint64(id)}, spec: spec, stderr: stderr, input: sync.OnceValue(readInput)}
	if spec.Interaction.GetTerminal() {
		s.terminal = findTerminal()
	}
	return s
}

func (s *session) locate(pastRun uint64) (err error) {
	s.site, err = s.cluster.Locate(&api.Locate{Purpose: api.Purpose_CONSOLE, Job: s.job, PastRun: pastRun})
	return err
}

// follow returns when the cluster knows that the job has ended, and all its output has been written.
func (s *session) follow() error {
	for past := uint64(0); ; {
		if err := s.locate(past); err != nil || s.site.Run == past || s.site.Run == 0 {
			return err
		}
		past = s.site.Run
		fmt.Fprintf(s.stderr, "<<Starting on %s>>\n", s.site.Host)
		if err := s.attend(); err != nil {
			return err
		}
	}
}

// attendance is bsub's time with one run.
type attendance struct {
	*session
	duplex *relay.Duplex
	attach *api.Attach
	// over is closed when the run's last output has been written, or cannot be, for which there is a failure.
	over    chan struct{}
	failure error
	// tried is set after the first attempt to attach, and ended when the leader is first heard to say so since.
	tried bool
	ended time.Time
}

func (s *session) attend() error {
	a := &attendance{session: s, duplex: relay.NewDuplex(), over: make(chan struct{}), attach: &api.Attach{
		Purpose: api.Purpose_CONSOLE, Host: s.site.Host, Run: s.site.Run, Session: rand.Uint64(), Terminal: s.terminal.describe(),
	}}
	defer s.terminal.restore()
	defer a.duplex.Close()
	go a.showOutput()
	if s.spec.ForwardX11 {
		go relay.NewTunnel(&a.duplex.Display).Serve(dialDisplay)
	}
	return s.cluster.Attach(client.Attachment{Aim: a.aim, Use: a.carry})
}

// aim gives up on a run that is over and whose output is out of reach.
func (a *attendance) aim(absent bool) (*api.Attach, error) {
	if !a.tried {
		a.tried = true
		return a.attach, nil
	}
	if !a.ended.IsZero() {
		if absent || time.Since(a.ended) > outputPatience {
			return nil, nil
		}
		return a.attach, nil
	}
	if err := a.locate(0); err != nil {
		return nil, err
	}
	if a.site.Ended || a.site.Run != a.attach.Run {
		a.ended = time.Now()
	}
	return a.attach, nil
}

func (a *attendance) carry(stream relay.Stream, _ *api.FileFacts) error {
	broken := make(chan error, 1)
	go func() { broken <- a.duplex.Carry(stream.Frames, stream.Conn) }()
	select {
	case <-a.over:
		return a.failure
	case err := <-broken:
		if !a.ended.IsZero() {
			a.ended = time.Now()
		}
		return relay.BrokenError{Cause: err}
	}
}

func (a *attendance) showOutput() {
	defer close(a.over)
	for piece := range a.duplex.Standard.Received {
		switch piece.Channel {
		case api.Piece_STDIN:
			a.terminal.surrender(&a.duplex.Window, a.over)
			go a.sendInput()
		case api.Piece_STDOUT:
			_, a.failure = os.Stdout.Write(piece.Data)
		case api.Piece_STDERR:
			_, a.failure = a.stderr.Write(piece.Data)
		default:
		}
		if piece.End || a.failure != nil {
			return
		}
	}
}

func (a *attendance) sendInput() {
	for {
		select {
		case <-a.over:
			return
		case data, more := <-a.input():
			a.duplex.Standard.Send(&api.Piece{Data: data, End: !more})
			if !more {
				return
			}
		}
	}
}

func readInput() <-chan []byte {
	chunks := make(chan []byte)
	go func() {
		defer close(chunks)
		for data := range relay.Chunks(foregroundInput{}) {
			chunks <- data
		}
	}()
	return chunks
}

// foregroundInput is standard input. Reading a terminal from the background would stop bsub, and so the job's output.
type foregroundInput struct{}

func (foregroundInput) Read(buffer []byte) (int, error) {
	for inBackground() {
		time.Sleep(backgroundPause)
	}
	return os.Stdin.Read(buffer)
}
