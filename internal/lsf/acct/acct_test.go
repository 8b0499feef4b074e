package acct

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf/lsftest"
)

func readAll(text string) (records []*Record, err error) {
	for record, err := range Read("lsb.acct", strings.NewReader(text)) {
		if err != nil {
			return records, err
		}
		records = append(records, record)
	}
	return records, nil
}

// drawer fills in a record's fields.
type drawer struct {
	*rapid.T
	texts *rapid.Generator[string]
}

func (d drawer) text(field *string)   { *field = d.texts.Draw(d.T, "text") }
func (d drawer) integer(field *int64) { *field = rapid.Int64Range(0, 1<<31).Draw(d.T, "integer") }
func (d drawer) float(field *float64) { *field = float64(rapid.Int32().Draw(d.T, "eighths")) / 8 }
func (drawer) fixed(string)           {}
func (drawer) groups(int)             {}
func (d drawer) list(field *[]string) {
	*field = append(*field, rapid.SliceOfN(d.texts, 0, 3).Draw(d.T, "list")...)
}

func drawRecord(t *rapid.T, tokens ...string) *Record {
	record, d := new(Record), drawer{t, lsftest.Soup(tokens...)}
	record.essentials(d)
	record.additions(d)
	return record
}

func TestARecordIsReadAsItWasWritten(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		record := drawRecord(t, `"`, " ", "a", `\`, "é", "\xff", "1", `"JOB_FINISH" `)
		got, err := readAll(string(record.Append(record.Append(nil))))
		if err != nil || !reflect.DeepEqual(got, []*Record{record, record}) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func TestNoTextBreaksALine(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		line := string(drawRecord(t, `"`, "\n", "\r", "\x1b", "\x00", "a").Append(nil))
		if got, err := readAll(line); len(got) != 1 || strings.IndexAny(line, "\n\r\x1b\x00") != len(line)-1 {
			t.Fatalf("%q gives %d records and %v", line, len(got), err)
		}
	})
}

func TestOtherReleasesAndDamage(t *testing.T) {
	line := string((&Record{Job: 7, Command: "first;second", Reason: 5}).Append(nil))
	short, _, _ := strings.Cut(line, ` "" "" "" "" 0 "" 5`)
	file := "# comment\n\n\"JOB_RESIZE\" \"10.1\" 1\n" + short + "\r\n" + strings.Replace(line, "\n", " 1 \"more\"\n", 1) +
		strings.Replace(line, ";", "\n", 1)
	for damage, want := range map[string]string{
		"hello\n":                        "lsb.acct(8): field 1 is not a string in quotes",
		"\"JOB_FINISH\" \"10.1\" soon\n": "lsb.acct(8): field 3 is not a whole number",
		"\"JOB_FINISH\" \"10\n" + line:   "lsb.acct(8): field 2 has no closing quote",
		`"JOB_FINISH" "10.1" 1`:          "lsb.acct(8): field 4 is missing",
	} {
		got, err := readAll(file + damage)
		if len(got) != 3 || got[0].Job != 7 || got[1].Reason != 5 || got[2].Command != "first\nsecond" || err == nil || err.Error() != want {
			t.Errorf("%q: got %d records and %v, want 3 and %s", damage, len(got), err, want)
		}
	}
}
