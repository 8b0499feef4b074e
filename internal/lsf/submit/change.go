package submit

import (
	"cmp"
	"strings"

	"basalt/internal/lsf"
)

// Change is what bmod's options ask for.
type Change struct {
	// Set has the new values. Unset has some value in each field that is to lose its old one.
	Set, Unset *Request
	// Command is the value of -Z.
	Command string
	// Empty is true if there were no options.
	Empty bool
}

// commandOption is the one option that bmod has and bsub lacks.
var commandOption = Option{Name: "Z", Value: `"command"`, Summary: "Replace the job's command", maxLength: maxCommand, set: acceptAnything}

func acceptAnything(*Request, string) error { return nil }

// Changeable reports whether bmod honours the option.
func (o *Option) Changeable() bool { return o.Honoured() && !o.fixed }

// ChangeOptions returns the options that bmod knows: its own, then bsub's.
func ChangeOptions() []Option { return append([]Option{commandOption}, Options()...) }

// ParseChange reads bmod's arguments, and returns the words that follow the options.
func ParseChange(args []string) (*Change, []string, error) {
	reader := optionReader{words: args, modifying: true}
	uses, err := reader.options()
	if err != nil {
		return nil, nil, err
	}
	change := &Change{Set: new(Request), Unset: new(Request), Empty: len(uses) == 0}
	var given Uses
	for _, use := range uses {
		if err := change.add(use); err != nil {
			return nil, nil, err
		}
		if !use.reset {
			given = append(given, use)
		}
	}
	return change, args[reader.next:], cmp.Or(change.Set.RefuseUnsupported(), change.Set.conflict(given))
}

// identifyChange takes "-Jn" for the reset of -J, never for the name "n".
func identifyChange(word string, place Place) (Use, error) {
	if word == commandOption.Name {
		return Use{Option: &commandOption, Place: place}, nil
	}
	if name, suffixed := strings.CutSuffix(word, "n"); suffixed && lookUpOption(word) == nil {
		if option := lookUpOption(name); option != nil && !option.standsAlone {
			return Use{Option: option, Place: place, reset: true}, nil
		}
	}
	return identify(word, place)
}

func lookUpOption(name string) *Option {
	for i := range options {
		if options[i].Name == name {
			return &options[i]
		}
	}
	return nil
}

func (c *Change) add(use Use) error {
	switch {
	case !use.Honoured():
		c.Set.Unsupported = append(c.Set.Unsupported, use)
		return nil
	case use.fixed:
		return lsf.Refuse("-"+use.Name+": Option cannot be modified", use.Place.explain(fixedAdvice(use)))
	case use.Option == &commandOption:
		c.Command = use.Argument
		return use.apply(c.Set)
	case use.Name == "J" && !use.reset:
		return c.rename(use)
	}
	if err := c.clear(use.family()); err != nil || use.reset {
		return err
	}
	return use.apply(c.Set)
}

func fixedAdvice(use Use) string {
	if use.Name == "H" {
		return "bstop holds a job, and bresume releases it"
	}
	return "it takes effect at submission, so submit the job again"
}

// clear marks all that a family of options sets, so that "-M 4G" leaves nothing of "-M 2G!", nor -Ne of -N.
func (c *Change) clear(family string) error {
	for i := range options {
		if option := &options[i]; option.family() == family && option.Honoured() && !option.standsAlone {
			if err := option.set(c.Unset, cmp.Or(option.sample, "1")); err != nil {
				return err
			}
		}
	}
	return nil
}

// rename reads -J, which for bmod is a name, or an array's limit as "%5".
func (c *Change) rename(use Use) (err error) {
	if limit, isLimit := strings.CutPrefix(use.Argument, "%"); isLimit {
		if c.Set.ArrayLimit, err = parseCount(limit); err != nil {
			return lsf.Refuse(badName, use.Place.explain("-J: the limit after % is wrong: "+err.Error()))
		}
		return nil
	}
	var named Request
	if err := use.apply(&named); err != nil {
		return err
	}
	if named.Array != nil {
		return lsf.Refuse(badName, use.Place.explain(`-J: an array's indices cannot be changed; give a name alone, or a limit as "%5"`))
	}
	c.Set.Name = named.Name
	return nil
}
