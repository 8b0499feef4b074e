package keeper

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// receipt says what became of a job's output, where that is not what the user asked for.
type receipt struct {
	spooledPath string
	remarks     []string
}

// cover is the text that goes around a stream in its target.
type cover struct{ before, after string }

// deliver completes and closes the job's output files.
func (o *output) deliver(report jobReport) receipt {
	var result receipt
	err := o.user.do(func() error {
		for _, s := range o.streams {
			var text cover
			if s == o.stdout() && s.target != "" && !s.discarded() && !report.goesByMail() {
				text = report.cover(s.spooled != "" && s.refusal == nil, o.separateErrorName())
			}
			o.deliverStream(s, text, &result)
		}
		return nil
	})
	if err != nil {
		return receipt{o.spooledPath(), []string{"cannot write the job's output: " + err.Error()}}
	}
	return result
}

func (o *output) separateErrorName() string {
	if o.stderr() == o.stdout() {
		return ""
	}
	return o.stderr().name
}

func (o *output) deliverStream(s *stream, text cover, result *receipt) {
	switch {
	case s.discarded():
	case s.spooled == "":
		if err := o.finishTarget(s, text.after); err != nil {
			result.remarks = append(result.remarks, "the job's output may be incomplete: "+err.Error())
		}
	case s.target == "":
		if keepUnlessEmpty(s.spooled) {
			result.spooledPath = s.spooled
		}
	default:
		err := s.refusal
		if err == nil {
			err = o.copyToTarget(s, text)
		} else {
			appendTo(s.spooled, text.after)
		}
		if err == nil {
			_ = os.Remove(s.spooled)
			return
		}
		remark := fmt.Sprintf("cannot write %s: %v", s.name, err)
		if touch(s.spooled) == nil {
			result.spooledPath = cmp.Or(result.spooledPath, s.spooled)
			remark += fmt.Sprintf("; the output is kept for %d days in %s", spoolDays, s.spooled)
		}
		result.remarks = append(result.remarks, remark)
	}
}

// finishTarget adds the report to a file that the job has written. Closing the file is worth it even without one, as
// that is when a network file system sends what it holds, and tells of errors.
func (o *output) finishTarget(s *stream, report string) (err error) {
	file := s.file
	if file == nil {
		if file, err = o.openTarget(s, false); err != nil {
			return err
		}
	}
	return cmp.Or(writeText(file, report), file.Close())
}

func (o *output) copyToTarget(s *stream, text cover) error {
	target, err := o.openTarget(s, false)
	if err != nil {
		return err
	}
	// The lock keeps elements that share a file apart, on any host. Not every file system has locks.
	_ = retryInterrupted(func() error { return unix.Flock(int(target.Fd()), unix.LOCK_EX) })
	return cmp.Or(writeBlock(target, s, text), target.Close())
}

func writeBlock(target *os.File, s *stream, text cover) error {
	if s.overwrite {
		// Pipes and devices cannot be truncated.
		if err := target.Truncate(0); err != nil && !errors.Is(err, unix.EINVAL) {
			return err
		}
	}
	if err := writeText(target, text.before); err != nil {
		return err
	}
	source, err := openFile(s.spooled, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	// The size is fixed first, as a process that escaped from the job may still be writing.
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if _, err := io.Copy(target, io.LimitReader(source, info.Size())); err != nil {
		return err
	}
	return writeText(target, text.after)
}

func writeText(file *os.File, text string) error {
	if text == "" {
		return nil
	}
	_, err := file.WriteString(text)
	return err
}

func appendTo(path, text string) {
	if file, err := openFile(path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
		_ = writeText(file, text)
		_ = file.Close()
	}
}
