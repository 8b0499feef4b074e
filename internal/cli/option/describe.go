package option

// Description is an option as a manual lists it.
type Description struct {
	Name string // without the dash
	// Placeholder is how its value is written, and is empty for a switch.
	Placeholder, Help string
}

// Describe lists the honoured options, ending with those that every command has.
func (s *Syntax) Describe() []Description {
	var list []Description
	for _, option := range s.Options {
		list = append(list, Description{option.name, option.placeholder, option.help})
	}
	return append(list, Description{Name: "h", Help: "Show this help"}, Description{Name: "V", Help: "Show the version"})
}

// Given names the options that have a value after Parse. Of options that share one, it names all.
func (s *Syntax) Given() (names []string) {
	for _, option := range s.Options {
		if option.on != nil && *option.on || option.text != nil && *option.text != "" {
			names = append(names, option.name)
		}
	}
	return names
}
