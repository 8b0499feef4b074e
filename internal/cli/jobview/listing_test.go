package jobview

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"basalt/api"
)

func pendingArray(id uint64, ranges ...*api.IndexRange) *api.JobRecord {
	record := &api.JobRecord{Job: &api.Job{Id: id, User: "ann", SubmitTime: 1, Spec: &api.JobSpec{Name: "a"}}}
	for _, indices := range ranges {
		record.Elements = append(record.Elements, &api.ElementRecord{Indices: indices, State: api.JobState_PEND})
	}
	return record
}

func every(start, end, step uint32) *api.IndexRange {
	return &api.IndexRange{Start: start, End: end, Step: step}
}

func mustFormat(t *testing.T, text string) Format {
	t.Helper()
	format, err := ParseFormat(text)
	if err != nil {
		t.Fatal(err)
	}
	return format
}

func TestRestartNeitherRepeatsNorLosesRows(t *testing.T) {
	var written strings.Builder
	out := bufio.NewWriter(&written)
	listing := Custom(out, &Style{}, mustFormat(t, "id jobindex delimiter=."))
	missing := &api.JobRecord{NotFound: &api.JobRef{Id: 9}}

	listing.Add(missing)
	listing.Add(pendingArray(1, every(62, 66, 2), every(1, 1, 1)))
	listing.Add(pendingArray(2, nil))
	listing.Restart()
	listing.Add(pendingArray(1, every(63, 64, 1)))
	listing.Restart()
	listing.Add(pendingArray(3, nil))
	listing.Add(pendingArray(2, nil))
	listing.Add(pendingArray(1, every(1, 1, 1), every(62, 66, 1)))
	listing.Add(missing)
	tally, _ := listing.Finish()

	out.Flush()
	const want = "JOBID.JOBINDEX 1.62 1.64 1.66 1.1 2.0 1.63 3.0 1.65 "
	if got := strings.ReplaceAll(written.String(), "\n", " "); got != want || tally.Rows != 8 || len(tally.NotFound) != 1 {
		t.Errorf("got %q and %+v, want %q", got, tally, want)
	}
}

func TestJSONStartsOverAfterRestart(t *testing.T) {
	listing := JSON(bufio.NewWriter(io.Discard), &Style{}, mustFormat(t, "id"))
	listing.Add(pendingArray(1, every(1, 5, 1)))
	listing.Restart()
	listing.Add(pendingArray(1, every(1, 3, 1)))
	if tally, err := listing.Finish(); tally.Rows != 3 || err != nil {
		t.Errorf("got %d rows, %v", tally.Rows, err)
	}
}

func TestLongJSONIsSpooledAndComplete(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	var written bytes.Buffer
	out := bufio.NewWriter(&written)
	listing := &document{out: out, style: &Style{}, format: mustFormat(t, "id")}
	const jobs = 3000
	for id := range uint64(jobs) {
		record := pendingArray(id+1, nil)
		record.Command = strings.Repeat("x", 1000)
		listing.Add(record)
	}
	if left, _ := os.ReadDir(dir); len(listing.records.recent) > spoolMemory || len(left) > 0 {
		t.Errorf("%d bytes are in memory, and the directory has %v", len(listing.records.recent), left)
	}
	_, err := listing.Finish()
	var got struct {
		Jobs    int
		Records []struct{ JobID string }
	}
	if err := errors.Join(err, out.Flush(), json.Unmarshal(written.Bytes(), &got)); err != nil {
		t.Fatal(err)
	}
	if got.Jobs != jobs || len(got.Records) != jobs || got.Records[0].JobID != "1" || got.Records[jobs-1].JobID != "3000" {
		t.Errorf("got a count of %d and %d records", got.Jobs, len(got.Records))
	}
}

func TestHugeArrayTakesNoMemory(t *testing.T) {
	liveBytes := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	listing := Default(bufio.NewWriter(io.Discard), &Style{IDWidth: 7})
	before := liveBytes()
	listing.Add(pendingArray(1, every(100, 100_000_000, 100)))
	grown := liveBytes() - before
	if tally, _ := listing.Finish(); tally.Rows != 1_000_000 || grown > 1<<20 {
		t.Errorf("%d rows kept %d bytes", tally.Rows, grown)
	}
}

func TestBadFormats(t *testing.T) {
	for format, want := range map[string]string{
		"jobid colour":      "<colour> in the format string is not a valid field name",
		"stat:0":            "<stat:0> in the format string is not valid",
		"stat:4097":         "<stat:4097> in the format string is not valid",
		"stat:5:G":          "<stat:5:G> in the format string is not valid",
		"mem:5:Q":           "<mem:5:Q> in the format string is not valid",
		"id delimiter='ab'": "<delimiter='ab'> in the format string is not valid",
		"id delimiter='|":   "<delimiter='|> in the format string is not valid",
		"delimiter=,":       "<delimiter=,> in the format string is not valid",
	} {
		if _, err := ParseFormat(format); err == nil || err.Error() != want {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func TestEveryFieldIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, field := range &fieldTable {
		want := fmt.Sprintf("`%s:%d`", field.name, field.width)
		if field.aliases != "" {
			want += " (`" + strings.ReplaceAll(field.aliases, " ", "`, `") + "`)"
		}
		if !strings.Contains(string(page), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}
