package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"basalt/api"
	"basalt/internal/lsf/lsfconf"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata")

// A transcript is "$ [SETTING=value...] command arguments" lines, each followed by what the command prints when the
// cluster answers with the sample records. Lines of standard error start with "! ". Single quotes group words.
func TestTranscripts(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "LSB_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("USER", "ann")
	t.Setenv("HOME", "/home/ann")
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { checkTranscript(t, path) })
	}
}

func checkTranscript(t *testing.T, path string) {
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for line := range strings.Lines(string(want)) {
		if commandLine, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			got.WriteString(line)
			replay(&got, words(commandLine))
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	gotLines, wantLines := strings.Split(got.String()+"(end)", "\n"), strings.Split(string(want)+"(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("%s:%d:\n got %q\nwant %q", path, i+1, gotLines[i], wantLines[i])
		}
	}
}

func words(line string) (words []string) {
	for i, part := range strings.Split(line, "'") {
		if i%2 == 1 {
			words = append(words, part)
		} else {
			words = append(words, strings.Fields(part)...)
		}
	}
	return words
}

type markedLines struct{ *strings.Builder }

func (m markedLines) Write(line []byte) (int, error) { return fmt.Fprintf(m.Builder, "! %s", line) }

func replay(transcript *strings.Builder, args []string) {
	start := slices.IndexFunc(args, func(word string) bool { return !strings.Contains(word, "=") })
	site := settings{lsfconf.Parse(strings.Join(args[:start], "\n"))}
	c := newConsole(transcript, markedLines{transcript})
	if status := c.finish(printSamples(c, site, create(args[start]), args[start+1:])); status != 0 {
		fmt.Fprintf(transcript, "[exit %d]\n", status)
	}
}

func create(name string) command {
	for _, entry := range commands() {
		if entry.name == name {
			return entry.create()
		}
	}
	return nil
}

func printSamples(c *console, site settings, cmd command, args []string) error {
	operands, err := cmd.syntax().Parse(args)
	if err != nil {
		return err
	}
	switch cmd := cmd.(type) {
	case *bjobs:
		return printSampleJobs(c, site, cmd, operands)
	case *bqueues:
		return cmd.print(c, sampleQueues())
	case *bhosts:
		cmd.print(c, sampleHosts())
	case *lshosts:
		cmd.print(c, append(sampleHosts(), &api.HostRecord{Name: "login1", Type: "X86_64", Model: "PC", CpuFactor: 1}))
	case *lsload:
		cmd.print(c, sampleHosts())
	}
	return nil
}

// printSampleJobs lists the sample jobs that are named, and none if none is.
func printSampleJobs(c *console, site settings, b *bjobs, operands []string) error {
	jobs, _, err := parseJobs(operands)
	if err != nil {
		return err
	}
	query, listing, err := b.plan(c, site, jobs, noon)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		record := &api.JobRecord{NotFound: job}
		for _, sample := range sampleJobs() {
			if sample.Job.Id == job.Id {
				record = sample
			}
		}
		if query.ArraySummary {
			record.Elements, record.Counts = nil, &api.Counts{Pend: 1, Done: 2, Run: 3, Exit: 4, Ssusp: 5, Ususp: 6, Psusp: 7}
		}
		b.add(listing, site, &api.Response{Jobs: []*api.JobRecord{record}})
	}
	tally, err := listing.Finish()
	if err != nil {
		return err
	}
	return b.conclude(c, site, len(jobs), tally)
}
