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
	var dormant []section
	l.readFile(d.file, sectionReader{d.section, func(s section) {
		if s.dormant {
			dormant = append(dormant, s)
		} else {
			l.define(d, s)
		}
	}})
	// A whole section in a branch that is not taken is read only for what it would restrict.
	for _, s := range dormant {
		if entries := l.entries(s); !l.describe(d, entries) {
			l.list(s.place, "Begin "+d.section, Unsupported, "in a branch of #if time() that is not taken")
		}
	}
}

func (l *loader) define(d definitions, s section) {
	entries := l.entries(s)
	name := d.name(entries)
	if name.value == "" {
		l.fail(s.place, fmt.Sprintf("this %s has no %s", d.noun, d.key))
	} else if _, taken := d.find(name.value); taken {
		l.list(s.place, "Begin "+d.section, NotNeeded, fmt.Sprintf("a second definition of %s %s", d.noun, name.value))
		l.warn(name.place, fmt.Sprintf("%s %s is already defined, and this definition is ignored", d.noun, name.value))
	} else if l.checkName(name, d.noun) {
		d.add(name.value)
		l.describe(d, entries)
	}
}

// describe applies a section's entries to what they name, if that exists.
func (l *loader) describe(d definitions, entries row) bool {
	name := d.name(entries).value
	into, found := d.find(name)
	if found {
		into.title = d.noun + " " + name
		l.apply(d.settings, entries, into)
	}
	return found
}

func (d definitions) name(entries row) entry {
	if len(entries) == 0 {
		return entry{}
	}
	return entries.get(d.key)
}
