package lsf

import (
	"fmt"
	"strconv"
	"strings"
)

// RequeueCodes says, for each exit code, whether a job that ends with it runs again.
type RequeueCodes [256]Requeue

// Requeue is what an exit code leads to.
type Requeue uint8

// The consequences of an exit code.
const (
	NoRequeue Requeue = iota
	RequeueAnywhere
	RequeueElsewhere // EXCLUDE(code): not on the same host
)

// ParseRequeueCodes reads bsub -Q or REQUEUE_EXIT_VALUES: "all ~1 ~2 EXCLUDE(9 10)" or "55 34".
func ParseRequeueCodes(text string) (*RequeueCodes, error) {
	codes, action := new(RequeueCodes), RequeueAnywhere
	var spared []uint64
	words := strings.Fields(strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(text), "(", " ( "), ")", " ) "))
	for i := 0; i < len(words); i++ {
		digits, negated := strings.CutPrefix(words[i], "~")
		switch code, err := strconv.ParseUint(digits, 10, 8); {
		case words[i] == "exclude" && action == RequeueAnywhere && i+1 < len(words) && words[i+1] == "(":
			action, i = RequeueElsewhere, i+1
		case words[i] == ")" && action == RequeueElsewhere:
			action = RequeueAnywhere
		case words[i] == "all":
			for code := 1; code < len(codes); code++ {
				codes[code] = max(codes[code], action)
			}
		case err != nil:
			return nil, fmt.Errorf("%q is not an exit code from 0 to 255, ~code, all or EXCLUDE(codes)", words[i])
		case negated:
			spared = append(spared, code)
		default:
			codes[code] = action
		}
	}
	if action == RequeueElsewhere {
		return nil, fmt.Errorf("EXCLUDE( is not closed in %q", text)
	}
	for _, code := range spared {
		codes[code] = NoRequeue
	}
	return codes, nil
}
