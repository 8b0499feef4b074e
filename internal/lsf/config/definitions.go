package config

import "fmt"

// definitions describes a file whose sections each define one named thing: a queue or a profile.
type definitions struct {
	file, section, key, noun string
	settings                 *scope
	add                      func(name string)
	find                     func(name string) (target, bool)
}

func (l *loader) readDefinitions(d definitions) {
	l.readFile(d.file, sectionReader{d.section, func(s section) {
		entries := l.entries(s)
		name := entries.get(d.key)
		if _, taken := d.find(name.value); !l.isNew(s, name, d.noun, taken) {
			return
		}
		d.add(name.value)
		into, _ := d.find(name.value)
		into.title = d.noun + " " + name.value
		l.apply(d.settings, entries, into)
	}})
}

// isNew reports whether a section has a good name that is its own.
func (l *loader) isNew(s section, name entry, noun string, taken bool) bool {
	switch {
	case name.value == "":
		l.fail(s.place, fmt.Sprintf("this %s has no %s", noun, name.name))
	case taken:
		l.list(s.place, "Begin "+s.name, NotNeeded, fmt.Sprintf("a second definition of %s %s", noun, name.value))
		l.warn(name.place, fmt.Sprintf("%s %s is already defined, and this definition is ignored", noun, name.value))
	default:
		return l.checkName(name, noun)
	}
	return false
}

// requires reports whether a section sets the keys without which it means nothing.
func (l *loader) requires(s section, entries row, keys ...string) bool {
	for _, key := range keys {
		if entries.get(key).value == "" {
			l.fail(s.place, fmt.Sprintf("this %s section has no %s", s.name, key))
			return false
		}
	}
	return true
}
