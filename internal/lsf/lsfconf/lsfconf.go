// Package lsfconf reads lsf.conf's NAME=value lines. Every command does so, and so it is apart from package config.
package lsfconf

import (
	"slices"
	"strings"
)

// Socket is the setting that names the agent's Unix socket.
const Socket = "BASALT_SOCKET"

// Setting is one line.
type Setting struct {
	Name  string // in upper case
	Value string
	Line  int
	Fault string // why the line cannot be read, if it cannot
}

// File is the settings in the order written.
type File []Setting

// Parse reads the text of lsf.conf.
func Parse(text string) File {
	var file File
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		number++
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			file = append(file, parseLine(line, number))
		}
	}
	return file
}

func parseLine(line string, number int) Setting {
	name, value, found := strings.Cut(line, "=")
	setting := Setting{Name: strings.ToUpper(strings.TrimSpace(name)), Line: number}
	if !found {
		setting.Fault = "expected NAME=value"
		return setting
	}
	value = strings.TrimSpace(value)
	for _, quotes := range [...][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}} {
		if rest, quoted := strings.CutPrefix(value, quotes[0]); quoted {
			if setting.Value, _, found = strings.Cut(rest, quotes[1]); !found {
				setting.Fault = "the closing quote is missing"
			}
			return setting
		}
	}
	value, _, _ = strings.Cut(value, "#")
	setting.Value = strings.TrimSpace(value)
	return setting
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
