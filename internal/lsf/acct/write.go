package acct

import "strconv"

// Append adds the record's line. In its text a newline becomes ";", as in LSF's form of a script, and any other
// control character a blank.
func (r *Record) Append(lines []byte) []byte {
	w := &writer{append(lines, `"`+recordType+`"`...)}
	r.essentials(w)
	r.additions(w)
	return append(w.line, '\n')
}

type writer struct{ line []byte }

func (w *writer) text(field *string) {
	w.line = append(w.line, ' ', '"')
	for _, char := range []byte(*field) {
		switch {
		case char == '"':
			w.line = append(w.line, '"')
		case char == '\n':
			char = ';'
		case char < ' ' || char == 0x7f:
			char = ' '
		}
		w.line = append(w.line, char)
	}
	w.line = append(w.line, '"')
}

func (w *writer) integer(field *int64) { w.line = strconv.AppendInt(append(w.line, ' '), *field, 10) }

func (w *writer) float(field *float64) {
	w.line = strconv.AppendFloat(append(w.line, ' '), *field, 'f', 6, 64)
}

func (w *writer) list(field *[]string) {
	w.line = strconv.AppendInt(append(w.line, ' '), int64(len(*field)), 10)
	for i := range *field {
		w.text(&(*field)[i])
	}
}

func (w *writer) fixed(fields string) { w.line = append(append(w.line, ' '), fields...) }

func (w *writer) groups(int) { w.fixed("0") }
