package keeper

import (
	"cmp"
	"fmt"
	"mime"
	"os"
	"strings"

	"basalt/api"
)

const (
	defaultMailBytes = 1 << 20
	maxMailBytes     = 64 << 20
	// maxSubjectNameBytes keeps the subject within a line of mail even when it is encoded.
	maxSubjectNameBytes = 160
)

// letter is a mail about a job.
type letter struct{ subject, body string }

func newLetter(launch *api.Launch, verdict, body string) letter {
	name := jobName(launch)
	if len(name) > maxSubjectNameBytes {
		name = strings.ToValidUTF8(name[:maxSubjectNameBytes], "") + "..."
	}
	return letter{subject(launch, name, verdict), body}
}

func (j jobReport) startLetter() letter {
	var body strings.Builder
	j.writeStart(&body)
	return newLetter(j.launch, "Started", body.String())
}

// endLetter may hang in the spool.
func (s *setup) endLetter(report jobReport) letter {
	var body strings.Builder
	report.writeBody(&body)
	if stdout := s.output.stdout(); stdout.target == "" {
		body.WriteString(outputFollows + s.outputForMail(stdout.spooled))
	} else if !stdout.discarded() {
		body.WriteString(postscript(stdout.name, "stdout"))
	}
	body.WriteString(postscript(s.output.separateErrorName(), "stderr"))
	return newLetter(s.launch, report.verdict(), body.String())
}

func (s *setup) outputForMail(spooled string) string {
	limit := min(cmp.Or(s.launch.Policy.GetMailSizeBytes(), defaultMailBytes), maxMailBytes)
	var output []byte
	// A job that printed nothing has no file.
	_ = s.user.do(func() error {
		file, err := openFile(spooled, os.O_RDONLY, 0)
		if err != nil {
			return err
		}
		output = readStart(file, limit+1)
		return file.Close()
	})
	if int64(len(output)) <= limit {
		return string(output)
	}
	return fmt.Sprintf("%s\n\nThe output is cut at %d bytes. All of it is kept for %d days in %s on host <%s>.\n",
		output[:limit], limit, spoolDays, spooled, s.host)
}

func (l letter) message(from string, to []string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Sender: LSF System <%s>\nTo: %s\nSubject: %s\n",
		from, strings.Join(to, ", "), mime.QEncoding.Encode("utf-8", oneLine(l.subject)))
	text.WriteString("MIME-Version: 1.0\nContent-Type: text/plain; charset=utf-8\nAuto-Submitted: auto-generated\n\n")
	for line := range strings.Lines(l.body) {
		// sendmail takes a lone full stop for the end of the message.
		if strings.TrimRight(line, "\r\n") == "." {
			line = ". \n"
		}
		text.WriteString(line)
	}
	return text.String()
}

// recipients is empty for "-u /dev/null", which is how LSF's users turn mail off, and after an error.
func recipients(launch *api.Launch) (to []string, err error) {
	job := launch.Job
	pattern := cmp.Or(launch.Policy.GetMailTo(), "!U")
	expand := func(name string) []string {
		return addresses(strings.NewReplacer("!U", name, "!H", job.GetFromHost()).Replace(pattern))
	}
	named := addresses(job.GetSpec().GetMailTo())
	if len(named) == 0 {
		to = expand(job.GetUser())
	}
	for _, address := range named {
		switch {
		case address == os.DevNull:
		case strings.Contains(address, "@") || !strings.Contains(pattern, "!U"):
			to = append(to, address)
		default:
			to = append(to, expand(address)...)
		}
	}
	for _, address := range to {
		// sendmail would take these for an option, a file, a program or a list to include.
		if strings.ContainsAny(address[:1], `-/|:"`) || address != oneLine(address) {
			return nil, fmt.Errorf("%q is not an address", address)
		}
	}
	return to, nil
}

func addresses(list string) []string {
	return strings.FieldsFunc(list, func(c rune) bool { return c == ' ' || c == '\t' || c == ',' })
}
