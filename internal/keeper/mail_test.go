package keeper

import (
	"net/mail"
	"slices"
	"strings"
	"testing"

	"basalt/api"
)

// mailingJob has no -o, and a mail program that appends its arguments to "calls" and the message to "mail".
func (s *site) mailingJob(command string) *api.Launch {
	job := s.job(command)
	job.Job.Spec.Stdout, job.Policy.MailReports, job.Policy.MailProgram = nil, true, s.path("mailer")
	if !s.exists("mailer") {
		s.program("mailer", `cd "${0%/*}"; cat >>mail; printf '%s|' "$@" >>calls; echo >>calls`)
	}
	return job
}

const mailCall = "-F|LSF Batch System|-f|lsfadmin@a|"

func TestOutputWithoutAFileIsMailed(t *testing.T) {
	s := newSite(t)
	job := s.mailingJob("echo .; echo 0123456789")
	job.Job.Spec.Name, job.Policy.MailSizeBytes = "é\r\nBcc: $(touch hacked)", 6
	spooled := s.succeed(job).Whereabouts.SpooledOutput
	s.awaitText("calls", mailCall+"ann|\n")
	expectContains(t, s.read("mail"), "Successfully completed.", outputFollows+". \n0123\n", spooled)
	s.expectFile(spooled, ".\n0123456789\n")
	message, err := mail.ReadMessage(strings.NewReader(s.read("mail")))
	must(t, err)
	if message.Header.Get("Bcc") != "" || message.Header.Get("To") != "ann" {
		t.Errorf("the header is %v", message.Header)
	}
}

func TestMailThatIsAskedFor(t *testing.T) {
	s := newSite(t)
	quiet, job := s.mailingJob("true"), s.mailingJob("echo text; "+untilGo)
	quiet.Job.Spec.MailOnExit = true
	s.succeed(quiet)
	spec := job.Job.Spec
	spec.MailAtStart, spec.MailAtEnd, spec.MailTo, spec.Stdout = true, true, "x@y", &api.OutputFile{Path: "out"}
	s.start(job)
	s.awaitText("calls", mailCall+"x@y|\n")
	s.write("go", "")
	s.expect(job, 0, noReason)
	s.awaitText("calls", strings.Repeat(mailCall+"x@y|\n", 2))
	expectContains(t, s.read("mail"), "in cluster <c> Started\n", "in cluster <c> Done\n", "Read file <out> for stdout")
	s.expectFile("out", "text\n")
}

func TestMailTroubleIsToldOnlyToThoseWhoAsked(t *testing.T) {
	s := newSite(t)
	for _, program := range []string{s.path("missing"), s.program("fails", "echo full >&2; exit 75"), s.program("hangs", "sleep 1000")} {
		for _, asked := range []bool{false, true} {
			job := s.mailingJob("false")
			job.Policy.MailProgram, job.Job.Spec.MailOnExit = program, asked
			s.start(job)
			if detail := s.expect(job, 1, noReason).Detail; strings.Contains(detail, "mail") != asked {
				t.Errorf("%s, asked %v: the detail is %q", program, asked, detail)
			}
		}
	}
}

func TestOnlyAnArraysFirstElementsMailUnasked(t *testing.T) {
	t.Parallel()
	var mailed []uint32
	for _, index := range []uint32{3, 4, 10, 20, 30, 40, 1000} {
		s := &setup{output: &output{streams: []*stream{{}}}, launch: &api.Launch{
			Job:   &api.Job{Spec: &api.JobSpec{Array: []*api.IndexRange{{Start: 3, End: 4, Step: 1}, {Start: 10, End: 1000, Step: 10}}}},
			Index: index, Policy: &api.ExecutionPolicy{MailReports: true},
		}}
		if s.mailsUnasked() {
			mailed = append(mailed, index)
		}
	}
	if !slices.Equal(mailed, []uint32{3, 4, 10, 20, 30}) {
		t.Errorf("elements %v send mail", mailed)
	}
}

func TestRecipients(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		option, pattern, want string
		refused               bool
	}{
		{pattern: "!U@!H", want: "ann@login"},
		{option: "bob, c@d", pattern: "!U@site", want: "bob@site c@d"},
		{option: "bob", pattern: "desk@site", want: "bob"},
		{option: "/dev/null"},
		{option: "-oQ/tmp", refused: true},
		{option: "|command", refused: true},
		{option: "a@b\nBcc:c@d", refused: true},
	} {
		to, err := recipients(&api.Launch{
			Job:    &api.Job{User: "ann", FromHost: "login", Spec: &api.JobSpec{MailTo: test.option}},
			Policy: &api.ExecutionPolicy{MailTo: test.pattern},
		})
		if strings.Join(to, " ") != test.want || (err != nil) != test.refused {
			t.Errorf("%+v: %q, %v", test, to, err)
		}
	}
}
