package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// section is what stands between Begin and End.
type section struct {
	place
	name  string
	lines []line
}

// entry is a NAME = value line, or a cell of a table under its column's name.
type entry struct {
	place
	name  string // in upper case
	value string // empty for LSF's "()" and "-"
}

// row is a line of a table, or a whole section of NAME = value lines.
type row []entry

// get returns the last entry of that name, or an empty one at the row's place.
func (r row) get(name string) entry {
	for _, e := range slices.Backward(r) {
		if e.name == name {
			return e
		}
	}
	if len(r) == 0 {
		return entry{name: name}
	}
	return entry{place: r[len(r)-1].place, name: name}
}

func (l *loader) sections(file string) []section {
	var sections []section
	var open *section
	for _, line := range l.scan(file) {
		keyword, name := marker(line.text)
		switch {
		case keyword == "begin":
			l.checkClosed(open)
			sections = append(sections, section{place: line.place, name: name})
			open = &sections[len(sections)-1]
			if name == "" {
				l.fail(line.place, "Begin needs the name of a section")
			}
		case keyword == "end" && open == nil:
			l.fail(line.place, fmt.Sprintf("%q has no Begin", line.text))
		case keyword == "end":
			if name != "" && !strings.EqualFold(name, open.name) {
				l.fail(line.place, fmt.Sprintf("expected \"End %s\", to close the section of line %d", open.name, open.line))
			}
			open = nil
		case open == nil:
			l.warn(line.place, "this line is outside any Begin ... End section, and is ignored")
		default:
			open.lines = append(open.lines, line)
		}
	}
	l.checkClosed(open)
	return sections
}

func (l *loader) checkClosed(open *section) {
	if open != nil {
		l.fail(open.place, fmt.Sprintf("\"Begin %s\" has no \"End %[1]s\"", open.name))
	}
}

// marker splits "Begin NAME" or "End NAME", giving the keyword in lower case.
func marker(text string) (keyword, name string) {
	words := strings.Fields(text)
	if len(words) > 2 || strings.ContainsAny(text, "=(") {
		return "", ""
	}
	return strings.ToLower(words[0]), strings.Join(words[1:], "")
}

func assignment(l line) (entry, bool) {
	name, value, found := strings.Cut(l.text, "=")
	if !found || len(strings.Fields(name)) != 1 {
		return entry{}, false
	}
	return entry{l.place, strings.ToUpper(strings.TrimSpace(name)), plain(strings.TrimSpace(value))}, true
}

// plain unquotes a value, and gives LSF's ways of writing "the default" as "".
func plain(value string) string {
	if value = unquote(value); value == "-" || strings.Trim(value, "() \t") == "" {
		return ""
	}
	return value
}

// entries reads a section of NAME = value lines.
func (l *loader) entries(s section) row {
	var entries row
	for _, line := range s.lines {
		if e, ok := assignment(line); ok {
			entries = append(entries, e)
		} else {
			l.fail(line.place, `expected NAME = value; a line that goes on must end in "\"`)
		}
	}
	return entries
}

// table reads a header and its rows. LSF also takes a single row as NAME = value lines, and a Limit may have
// such lines above its header; they then belong to every row.
func (l *loader) table(s section) (columns row, rows []row) {
	var shared, header row
	for _, line := range s.lines {
		if e, ok := assignment(line); ok && header == nil {
			e.value = unwrap(e.value)
			shared = append(shared, e)
			continue
		}
		cells, err := splitCells(line.text)
		switch {
		case err != nil:
			l.fail(line.place, err.Error())
		case header == nil:
			for _, name := range cells {
				header = append(header, entry{place: line.place, name: strings.ToUpper(name)})
			}
		case l.fits(line, cells, header):
			r := slices.Grow(slices.Clone(shared), len(header))
			for i, column := range header {
				r = append(r, entry{line.place, column.name, plain(unwrap(cells[i]))})
			}
			rows = append(rows, r)
		}
	}
	if header == nil && shared != nil {
		rows = []row{shared}
	}
	return slices.Concat(shared, header), rows
}

// fits checks a row against its header. Empty cells left over at the end cannot shift a value, and so only warn.
func (l *loader) fits(line line, cells []string, header row) bool {
	if len(cells) == len(header) {
		return true
	}
	fault := fmt.Sprintf("this row has %d entries, but the header on line %d has %d", len(cells), header[0].line, len(header))
	if len(cells) > len(header) && !slices.ContainsFunc(cells[len(header):], func(cell string) bool { return plain(cell) != "" }) {
		l.warn(line.place, fault)
		return true
	}
	l.fail(line.place, fault+"; put a list in parentheses, and write () for a default")
	return false
}

// splitCells splits a row at blanks that are outside parentheses, brackets and quotes.
func splitCells(text string) ([]string, error) {
	var cells []string
	for text != "" {
		end, err := cellEnd(text)
		if err != nil {
			return nil, err
		}
		cells, text = append(cells, text[:end]), strings.TrimSpace(text[end:])
	}
	return cells, nil
}

func cellEnd(text string) (int, error) {
	if text[0] == '"' {
		if end := strings.IndexByte(text[1:], '"'); end >= 0 {
			return end + 2, nil
		}
		return 0, errors.New("the closing quote is missing")
	}
	opener, closer := '[', ']'
	if text[0] == '(' {
		opener, closer = '(', ')'
	}
	depth := 0
	for i, r := range text {
		switch {
		case r == opener:
			depth++
		case r == ')' && closer == ')' && depth == 1:
			return i + 1, nil
		case r == closer && depth > 0:
			depth--
		case depth > 0:
		case r == ')' || r == ']':
			return 0, fmt.Errorf("%q closes nothing", string(r))
		case r == '(' || unicode.IsSpace(r):
			return i, nil
		}
	}
	if depth > 0 {
		return 0, fmt.Errorf("%q is missing", string(closer))
	}
	return len(text), nil
}

func unwrap(cell string) string {
	if strings.HasPrefix(cell, "(") && strings.HasSuffix(cell, ")") {
		return strings.TrimSpace(cell[1 : len(cell)-1])
	}
	return cell
}

// words splits a list of names. Commas part them too, except in a range such as node[1,3].
func words(list string) []string {
	inRange := false
	var names []string
	start := 0
	for i, r := range list + " " {
		inRange = r == '[' || (inRange && r != ']' && i < len(list))
		if !inRange && (unicode.IsSpace(r) || strings.ContainsRune(`,()"`, r)) {
			if i > start {
				names = append(names, list[start:i])
			}
			start = i + len(string(r))
		}
	}
	return names
}
