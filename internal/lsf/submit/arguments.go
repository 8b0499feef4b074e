package submit

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"basalt/internal/lsf"
)

// ParseArguments splits bsub's arguments into options and the command's words. NewRequest judges the values.
func ParseArguments(args []string) (Uses, []string, error) {
	reader := optionReader{words: args}
	uses, err := reader.options()
	return uses, args[reader.next:], err
}

// optionReader takes options from the front of a command line or a directive.
type optionReader struct {
	words     []string
	next      int
	directive Place // zero for the command line
	modifying bool  // the words are bmod's
}

func (o *optionReader) options() (Uses, error) {
	var uses Uses
	for o.next < len(o.words) {
		word, dashed := cutDash(o.words[o.next])
		if !dashed {
			break
		}
		o.next++
		if word == "-" {
			break
		}
		use, err := o.option(word)
		if err != nil {
			return nil, err
		}
		uses = append(uses, use)
	}
	return uses, nil
}

// option reads the option whose word, without its dash, has just been taken.
func (o *optionReader) option(word string) (use Use, err error) {
	place := o.directive
	if place.Script == "" {
		place.Number = o.next
	}
	if o.modifying {
		use, err = identifyChange(word, place)
	} else {
		use, err = identify(word, place)
	}
	if err != nil || use.Value == "" || use.reset {
		return use, err
	}
	if use.Name == word {
		if o.next == len(o.words) {
			return use, lsf.Refuse("-"+word+": Option requires an argument", place.explain("write "+use.Usage()))
		}
		use.Argument = o.words[o.next]
		o.next++
	}
	return use, o.removeFancyQuotes(&use)
}

// identify finds the option that a word names, with the value that is joined to it, if one is.
func identify(word string, place Place) (Use, error) {
	var readings Uses
	for i := range options {
		option := &options[i]
		if option.Name == word {
			return Use{Option: option, Place: place}, nil
		}
		if value, joined := strings.CutPrefix(word, option.Name); joined && option.Value != "" {
			readings = append(readings, Use{Option: option, Argument: trimBlanks(value), Place: place})
		}
	}
	switch len(readings) {
	case 0:
		return Use{}, lsf.Refuse("-"+word+": Illegal option", place.explain("there is no such option; -h lists them"))
	case 1:
		return readings[0], nil
	}
	return chooseReading(word, readings)
}

// chooseReading settles words such as -We10, which is not -W e10, and refuses those such as -oout, which may be either.
func chooseReading(word string, readings Uses) (Use, error) {
	longest := readings[0]
	var valid Uses
	for _, use := range readings {
		if len(use.Name) > len(longest.Name) {
			longest = use
		}
		if use.read(new(Request)) == nil {
			valid = append(valid, use)
		}
	}
	// A blank or a quote after the name shows where it ends.
	after, _ := utf8.DecodeRuneInString(word[len(longest.Name):])
	if len(valid) == 0 || isBlank(after) || quotesLike(after) != "" {
		return longest, nil
	}
	if len(valid) == 1 {
		return valid[0], nil
	}
	return Use{}, lsf.Refuse("-"+word+": Ambiguous option", longest.Place.explain(fmt.Sprintf(
		`write "-%s %s" or "-%s %s"`, valid[0].Name, valid[0].Argument, valid[1].Name, valid[1].Argument)))
}

// removeFancyQuotes does the shell's work for a value in typographic quotes, which may have arrived as several words.
func (o *optionReader) removeFancyQuotes(use *Use) error {
	opening, size := utf8.DecodeRuneInString(use.Argument)
	quotes := quotesLike(opening)
	if opening < utf8.RuneSelf || quotes == "" {
		return nil
	}
	value := use.Argument[size:]
	for !strings.ContainsAny(value, quotes[1:]) {
		if o.next == len(o.words) {
			return lsf.Refuse("Bad argument for option -"+use.Name, use.Place.explain(
				fmt.Sprintf("the typographic quote %c is not closed; retype the quotes as %c", opening, quotes[0])))
		}
		value += " " + o.words[o.next]
		o.next++
	}
	closing, size := utf8.DecodeLastRuneInString(value)
	if strings.ContainsRune(quotes[1:], closing) {
		use.Argument = value[:len(value)-size]
	} else {
		use.Argument = string(opening) + value
	}
	return nil
}
