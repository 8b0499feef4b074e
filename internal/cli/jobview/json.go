package jobview

import (
	"bufio"

	"basalt/api"
	"basalt/internal/cli/fields"
)

// JSON is the document of bjobs -json. Every value in it is a string, and a job that is not found is a record.
func JSON(out *bufio.Writer, style *Style, format Format) Listing {
	return &document{out: out, style: style, format: format}
}

// document spools the records, because their number is printed first and a second query might find other jobs.
type document struct {
	out     *bufio.Writer
	style   *Style
	format  Format
	records spool
	tally   Tally
}

func (d *document) Add(record *api.JobRecord) {
	if record.NotFound != nil {
		d.tally.NotFound = append(d.tally.NotFound, record.NotFound)
	}
	for _, element := range record.Elements {
		d.tally.Rows += int(size(element))
	}
	d.records.add(record)
}

func (d *document) Restart() {
	d.records.discard()
	d.tally = Tally{}
}

func (d *document) Finish() (Tally, error) {
	defer d.records.discard()
	if d.records.err != nil {
		return Tally{}, d.records.err
	}
	objects := fields.StartDocument(d.out, "bjobs", "JOBS", d.tally.Rows+len(d.tally.NotFound))
	keys, values := make([]string, len(d.format.Items)), make([]string, len(d.format.Items))
	for i, item := range d.format.Items {
		keys[i] = item.Heading
	}
	err := d.records.each(func(record *api.JobRecord) {
		if record.NotFound != nil {
			job := RefText(record.NotFound)
			objects.Add([]string{"JOBID", "ERROR"}, []string{job, NotFound(job)})
		}
		for r := range rows(d.style, record) {
			for i, item := range d.format.Items {
				values[i] = r.value(item)
			}
			objects.Add(keys, values)
		}
	})
	if err == nil {
		objects.End()
	}
	return d.tally, err
}
