package lsf

import "fmt"

// PermissionDenied is LSF's sentence for a request that its user may not make.
const PermissionDenied = "User permission denied"

// Counted is a number and its noun, which must be one whose plural adds an s.
func Counted[N ~int | ~uint32](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
