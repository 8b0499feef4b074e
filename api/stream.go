package api

import "strings"

// Takes reports whether the transfer fetches its file before the job, or stores it afterwards.
func (t *Transfer) Takes(purpose Purpose) bool {
	return purpose == Purpose_FETCH && strings.Contains(t.Operator, ">") ||
		purpose == Purpose_STORE && strings.Contains(t.Operator, "<")
}

// Appends reports whether storing adds to the file.
func (t *Transfer) Appends() bool { return t.Operator == "<<" }
