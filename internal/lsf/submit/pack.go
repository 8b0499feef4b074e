package submit

import (
	"strings"

	"basalt/internal/lsf"
)

// ParsePackLine reads a line of a -pack file: bsub's arguments, quoted as in a directive. A blank line or a comment has
// neither options nor a command.
func ParsePackLine(line string, place Place) (uses Uses, command []string, err error) {
	const badLine = "Bad line in the job submission file"
	var s splitter
	switch {
	case strings.HasPrefix(trimBlanks(line), "#"):
		return nil, nil, nil
	case strings.Contains(line, "\x00"):
		return nil, nil, lsf.Refuse(badLine, place.explain("the line has a NUL byte; save the file as UTF-8, not UTF-16"))
	case s.split(line):
		return nil, nil, lsf.Refuse(badLine, place.explain("a job takes one line, and a backslash does not continue it"))
	case s.closers != "":
		return nil, nil, lsf.Refuse(badLine, place.explain("a quote is not closed"))
	}
	reader := optionReader{words: s.words, directive: place}
	if uses, err = reader.options(); err != nil {
		return nil, nil, err
	}
	if err := uses.RefuseInPack(); err != nil {
		return nil, nil, err
	}
	if command = s.words[reader.next:]; len(command) == 0 && len(s.words) > 0 {
		return nil, nil, lsf.Refuse("No command is specified", place.explain("the line has only options"))
	}
	return uses, command, nil
}

// RefuseInPack names the first option that a job of a pack cannot have. It returns nil if there is none.
func (uses Uses) RefuseInPack() error {
	for _, use := range uses {
		if use.standsAlone || use.family() == "I" || use.Name == "XF" || use.Name == "K" {
			return lsf.Refuse("Option -"+use.Name+" is not supported in -pack job submission file",
				use.Place.explain("submit this job with a bsub of its own"))
		}
	}
	return nil
}
