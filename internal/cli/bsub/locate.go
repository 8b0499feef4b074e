package bsub

import (
	"errors"
	"fmt"
	"slices"

	"basalt/internal/lsf"
	"basalt/internal/lsf/depend"
	"basalt/internal/lsf/resreq"
)

// locate adds the script's line to a refusal of a directive's -R or -w. The controller reads those values and knows
// nothing of lines, so they are read again here, which costs an accepted job nothing.
func (j *job) locate(err error) error {
	refusal := asRefusal(err)
	var requirements []string
	for _, use := range j.directives {
		var fault error
		switch use.Name {
		case "R":
			// With those before it, since two strings may be at odds.
			requirements = append(requirements, use.Argument)
			fault = faultOf(resreq.Parse(requirements...))
		case "w":
			_, fault = depend.Parse(use.Argument)
		}
		if sameRefusal(fault, refusal) {
			cause := fmt.Sprintf("%s: -%s: %s", use.Place, use.Name, refusal.Details[0])
			return lsf.Refuse(refusal.Message, append([]string{cause}, refusal.Details[1:]...)...)
		}
	}
	return err
}

// faultOf takes the parser's results.
func faultOf(parsed *resreq.Requirement, err error) error {
	if err != nil {
		return err
	}
	return parsed.Unsupported()
}

func sameRefusal(err error, refusal *lsf.Refusal) bool {
	other, is := errors.AsType[*lsf.Refusal](err)
	return is && len(other.Details) > 0 && other.Message == refusal.Message && slices.Equal(other.Details, refusal.Details)
}
