package jobview

import (
	"bufio"

	"basalt/api"
	shared "basalt/internal/cli/fields"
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
}

func (d *document) Add(record *api.JobRecord) { d.records = append(d.records, record) }

func (d *document) Restart() { d.records = nil }

func (d *document) Finish() Tally {
	tally := d.tally()
	records := shared.StartDocument(d.out, "bjobs", "JOBS", tally.Rows+len(tally.NotFound))
	keys, values := make([]string, len(d.format.items)), make([]string, len(d.format.items))
	for i, item := range d.format.items {
		keys[i] = item.field.heading()
	}
	for _, record := range d.records {
		if record.NotFound != nil {
			job := RefText(record.NotFound)
			records.Add([]string{"JOBID", "ERROR"}, []string{job, NotFound(job)})
		}
		for r := range rows(d.style, record) {
			for i, item := range d.format.items {
				values[i] = item.value(r)
			}
			records.Add(keys, values)
		}
	}
	records.End()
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
