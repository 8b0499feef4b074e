package jobview

import (
	"bufio"
	"strconv"

	"basalt/api"
	"basalt/internal/cli/jsontext"
)

// JSON is the document of bjobs -json. Every value in it is a string, and a job that is not found is a record.
func JSON(out *bufio.Writer, style *Style, format Format) Listing {
	return &document{out: out, style: style, format: format}
}

// document keeps the records, with their ranges not yet spelt out, because their number is printed first.
type document struct {
	out     *bufio.Writer
	style   *Style
	format  Format
	records []*api.JobRecord
	objects int // written so far
}

func (d *document) Add(record *api.JobRecord) { d.records = append(d.records, record) }

func (d *document) Restart() { d.records = nil }

func (d *document) Finish() Tally {
	tally := d.tally()
	total := strconv.Itoa(tally.Rows + len(tally.NotFound))
	_, _ = d.out.WriteString("{\n  \"COMMAND\":\"bjobs\",\n  \"JOBS\":" + total + ",\n  \"RECORDS\":[")
	keys, values := make([]string, len(d.format.items)), make([]string, len(d.format.items))
	for i, item := range d.format.items {
		keys[i] = item.field.heading()
	}
	for _, record := range d.records {
		if record.NotFound != nil {
			job := RefText(record.NotFound)
			d.writeObject([]string{"JOBID", "ERROR"}, []string{job, NotFound(job)})
		}
		for r := range rows(d.style, record) {
			for i, item := range d.format.items {
				values[i] = item.value(r)
			}
			d.writeObject(keys, values)
		}
	}
	_, _ = d.out.WriteString("\n  ]\n}\n")
	return tally
}

func (d *document) tally() (tally Tally) {
	for _, record := range d.records {
		if record.NotFound != nil {
			tally.NotFound = append(tally.NotFound, record.NotFound)
		}
		for range rows(d.style, record) {
			tally.Rows++
		}
	}
	return tally
}

func (d *document) writeObject(keys, values []string) {
	text := d.out.AvailableBuffer()
	if d.objects++; d.objects > 1 {
		text = append(text, ',')
	}
	text = append(text, "\n    {"...)
	for i, key := range keys {
		if i > 0 {
			text = append(text, ',')
		}
		text = jsontext.AppendString(append(text, "\n      "...), key)
		text = jsontext.AppendString(append(text, ':'), values[i])
	}
	_, _ = d.out.Write(append(text, "\n    }"...))
}
