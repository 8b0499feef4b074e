package acct

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"
)

// maxRecordBytes leaves room for the hosts of a job with a few hundred thousand tasks.
const maxRecordBytes = 64 << 20

// Read yields a file's JOB_FINISH records and passes over those of other types. It stops at the first error, which
// has the file's name and the line.
func Read(name string, file io.Reader) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		records := bufio.NewScanner(file)
		records.Buffer(make([]byte, 64<<10), maxRecordBytes)
		records.Split(splitRecords)
		line := 1
		var err error
		for err == nil && records.Scan() {
			var record *Record
			if record, err = parse(records.Text()); err == nil {
				line += bytes.Count(records.Bytes(), []byte("\n"))
			}
			if record != nil && !yield(record, nil) {
				return
			}
		}
		if err = errors.Join(err, records.Err()); err != nil {
			yield(nil, fmt.Errorf("%s(%d): %w", name, line, err))
		}
	}
}

// splitRecords cuts at newlines outside quotes, since LSF itself leaves those in a command as they are.
func splitRecords(data []byte, atEOF bool) (int, []byte, error) {
	for end, quotes := 0, 0; ; {
		length := bytes.IndexByte(data[end:], '\n') + 1
		if length == 0 {
			break
		}
		quotes += bytes.Count(data[end:end+length], []byte(`"`))
		if end += length; quotes%2 == 0 || data[0] != '"' || bytes.HasPrefix(data[end:], []byte(`"`+recordType+`" `)) {
			return end, data[:end], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// parse returns nil for a blank line, a comment, or a record of another type.
func parse(line string) (*Record, error) {
	p := &parser{rest: strings.TrimSpace(line)}
	if p.rest == "" || p.rest[0] == '#' {
		return nil, nil
	}
	var kind string
	if p.text(&kind); kind != recordType {
		return nil, p.err
	}
	r := &Record{RunSeconds: Unavailable, RunLimitSeconds: Unavailable, EstimateSeconds: Unavailable}
	if r.essentials(p); p.err != nil {
		return nil, p.err
	}
	r.SubmitDir = r.Cwd
	r.additions(p) // as many as its release wrote
	return r, nil
}

// parser leaves every field alone after its first error.
type parser struct {
	rest   string
	fields int
	err    error
}

func (p *parser) fail(problem string) {
	if p.err == nil {
		p.err = fmt.Errorf("field %d %s", p.fields, problem)
	}
}

// next returns a field as it is written, or nothing after an error.
func (p *parser) next() string {
	p.fields++
	if p.rest = strings.TrimLeft(p.rest, " "); p.rest == "" {
		p.fail("is missing")
	}
	if p.err != nil {
		return ""
	}
	end, quoted := 0, false
	for ; end < len(p.rest) && (quoted || p.rest[end] != ' '); end++ {
		quoted = quoted != (p.rest[end] == '"')
	}
	if quoted {
		p.fail("has no closing quote")
		return ""
	}
	field := p.rest[:end]
	p.rest = p.rest[end:]
	return field
}

func (p *parser) text(field *string) {
	if text := p.next(); len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		p.fail("is not a string in quotes")
	} else {
		*field = strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)
	}
}

func (p *parser) integer(field *int64) {
	if n, err := strconv.ParseInt(p.next(), 10, 64); err != nil {
		p.fail("is not a whole number")
	} else {
		*field = n
	}
}

func (p *parser) float(field *float64) {
	if n, err := strconv.ParseFloat(p.next(), 64); err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		p.fail("is not a number")
	} else {
		*field = n
	}
}

func (p *parser) list(field *[]string) {
	var count int64
	for p.integer(&count); count > 0 && p.err == nil; count-- {
		var item string
		if p.text(&item); p.err == nil {
			*field = append(*field, item)
		}
	}
}

func (p *parser) fixed(fields string) {
	for range strings.Count(fields, " ") + 1 {
		p.next()
	}
}

func (p *parser) groups(fields int) {
	var count int64
	for p.integer(&count); count > 0 && p.err == nil; count-- {
		for range fields {
			p.next()
		}
	}
}
