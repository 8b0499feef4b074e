// Package lsfconf reads lsf.conf's NAME=value lines. Every command does so, and so it is apart from package config.
package lsfconf

import (
	"iter"
	"slices"
	"strings"
)

// Socket is the setting that names the agent's Unix socket.
const Socket = "BASALT_SOCKET"

// Setting is one line.
type Setting struct {
	Name     string // in upper case
	Value    string
	Line     int
	LastLine int    // after Line, if it is continued
	Fault    string // why the line cannot be read, if it cannot
}

// File is the settings in the order written.
type File []Setting

// Lines yields the lines of any of LSF's configuration files, each tidied, whichever system's line ends it has.
func Lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(UnixText(text)) {
			if !yield(Tidy(line)) {
				return
			}
		}
	}
}

// UnixText drops a byte-order mark and makes every line end in a newline alone.
func UnixText(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), "\r", "\n")
}

// Tidy undoes what editors do to a line: blanks around it, typographic quotes and invisible marks.
func Tidy(line string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch r {
		case '“', '”', '„':
			return '"'
		case '‘', '’':
			return '\''
		case '\u00a0':
			return ' '
		case '\ufeff', '\u200b':
			return -1
		}
		return r
	}, line))
}

// Parse reads the text of lsf.conf. A line that ends in a backslash goes on in the next.
func Parse(text string) File {
	var file File
	lines := slices.Collect(Lines(text))
	for i := 0; i < len(lines); i++ {
		if lines[i] == "" || lines[i][0] == '#' {
			continue
		}
		first := i
		for ; i < len(lines)-1 && goesOn(lines[i]); i++ {
			lines[i] = strings.TrimSpace(strings.TrimSuffix(lines[i], `\`))
		}
		setting := parseLine(strings.Join(lines[first:i+1], " "))
		setting.Line, setting.LastLine = first+1, i+1
		file = append(file, setting)
	}
	return file
}

func goesOn(line string) bool { return strings.HasSuffix(line, `\`) && !strings.Contains(line, "#") }

func parseLine(line string) Setting {
	name, value, found := strings.Cut(line, "=")
	setting := Setting{Name: strings.ToUpper(strings.TrimSpace(name))}
	value = strings.TrimSpace(value)
	switch {
	case !found || setting.Name == "" || strings.Contains(name, "#"):
		setting.Fault = "expected NAME=value"
	case strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'"):
		setting.Value, setting.Fault = unquote(value)
	default:
		value, _, _ = strings.Cut(value, "#")
		setting.Value = strings.TrimSpace(value)
	}
	return setting
}

// unquote ends a value at the first matching quote that only a comment follows, so that quotes may nest.
func unquote(text string) (value, fault string) {
	for i := 1; i < len(text); i++ {
		if text[i] != text[0] {
			continue
		}
		if rest := strings.TrimSpace(text[i+1:]); rest == "" || rest[0] == '#' {
			return text[1:i], ""
		}
	}
	return "", "a quoted value must end with its closing quote"
}

// Get returns the last value given to a setting, or "".
func (f File) Get(name string) string {
	for _, setting := range slices.Backward(f) {
		if setting.Name == name && setting.Fault == "" {
			return setting.Value
		}
	}
	return ""
}

// Switch reads a yes-or-no value in any of LSF's spellings.
func Switch(value string) (on, valid bool) {
	switch strings.ToUpper(strings.TrimSpace(value)) {
	case "Y", "YES", "1", "TRUE":
		return true, true
	case "N", "NO", "0", "FALSE":
		return false, true
	}
	return false, false
}

// Enabled reports whether a setting is switched on.
func (f File) Enabled(name string) bool {
	on, _ := Switch(f.Get(name))
	return on
}
