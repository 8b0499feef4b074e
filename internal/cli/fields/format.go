// Package fields is -o and -json for every command that has them: the format string, and the table and the document
// that it shapes.
package fields

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

const (
	maxWidth = 4096
	// unitLetters are each 1024 times the last.
	unitLetters = "KMGTPEZ"
	// bestUnit scales as the default does, without the word "bytes".
	bestUnit = "S"
)

// Spec is what a format string needs to know of one field.
type Spec struct {
	Name     string
	Heading  string // if it is not the name in capitals
	Aliases  string // separated by blanks
	Width    int    // of "name:"
	Sized    bool   // it takes a unit
	CutStart bool   // a value that is too long loses its start, not its end
}

// Catalog is the fields of one command.
type Catalog struct {
	Command     string
	Specs       []Spec // in the order of "all"
	Unsupported string // LSF's other fields, separated by blanks
}

// Format is the value of -o.
type Format struct {
	Items     []Item
	Delimiter string
}

// Item is one "field[:[-][width]][:unit]".
type Item struct {
	Field   int // its place in the catalog
	Heading string
	Column  layout.Column
	unit    string
}

// Parse reads the value of -o.
func (c Catalog) Parse(text string) (Format, error) {
	format := Format{Delimiter: " "}
	for rest := strings.TrimSpace(text); rest != ""; rest = strings.TrimSpace(rest) {
		var err error
		word := rest[:strings.IndexAny(rest+" ", " \t\n")]
		if key, _, found := strings.Cut(word, "="); found && strings.EqualFold(key, "delimiter") {
			format.Delimiter, rest, err = cutDelimiter(rest[len(key)+1:])
		} else {
			rest, err = rest[len(word):], format.add(c, word)
		}
		if err != nil {
			return Format{}, err
		}
	}
	if len(format.Items) == 0 {
		return Format{}, badFormat(text, "It names no field.")
	}
	return format, nil
}

func badFormat(part, why string) error {
	return lsf.Refuse("<"+part+"> in the format string is not valid", why)
}

// cutDelimiter reads one character, which may be in quotes and may be a blank.
func cutDelimiter(text string) (delimiter, rest string, err error) {
	closed := true
	if strings.HasPrefix(text, "'") || strings.HasPrefix(text, `"`) {
		delimiter, rest, closed = strings.Cut(text[1:], text[:1])
	} else {
		delimiter, rest, _ = strings.Cut(text, " ")
	}
	if !closed || utf8.RuneCountInString(delimiter) != 1 {
		return "", "", badFormat("delimiter="+text, "The delimiter is one character, as in delimiter='|'.")
	}
	return delimiter, rest, nil
}

func (f *Format) add(catalog Catalog, word string) error {
	name, shape, shaped := strings.Cut(word, ":")
	if strings.EqualFold(name, "all") {
		for _, spec := range catalog.Specs {
			if err := f.add(catalog, spec.Name+word[len(name):]); err != nil {
				return err
			}
		}
		return nil
	}
	item, err := catalog.find(name)
	if err != nil {
		return err
	}
	if shaped {
		if why := item.setShape(catalog.Specs[item.Field], shape); why != "" {
			return badFormat(word, why)
		}
	}
	f.Items = append(f.Items, item)
	return nil
}

func (c Catalog) item(field int) Item {
	spec := c.Specs[field]
	return Item{Field: field, Heading: cmp.Or(spec.Heading, strings.ToUpper(spec.Name))}
}

func (c Catalog) find(typed string) (Item, error) {
	name := strings.ToLower(typed)
	for i, spec := range c.Specs {
		if spec.Name == name || slices.Contains(strings.Fields(spec.Aliases), name) {
			return c.item(i), nil
		}
	}
	if slices.Contains(strings.Fields(c.Unsupported), name) {
		return Item{}, lsf.Refuse("<" + typed + "> in the format string is not supported by Basalt")
	}
	return Item{}, lsf.Refuse("<"+typed+"> in the format string is not a valid field name",
		`"`+c.Command+` -h" lists the fields.`)
}

// setShape reads "[-][width][:unit]", or says what is wrong with it.
func (i *Item) setShape(spec Spec, shape string) (problem string) {
	width, unit, _ := strings.Cut(shape, ":")
	if len(unit) == len("GB") {
		unit = strings.TrimRight(unit, "Bb")
	}
	if unit == "" && spec.Sized && isUnit(width) {
		width, unit = "", width // "mem:G" has a unit and no column
	} else {
		i.Column = layout.Column{Width: spec.Width, Overflow: layout.CutEnd}
	}
	if spec.CutStart {
		i.Column.Overflow = layout.CutStart
	}
	if width, i.Column.Right = strings.CutPrefix(width, "-"); width != "" {
		n, err := strconv.Atoi(width)
		if err != nil || n < 1 || n > maxWidth {
			return fmt.Sprintf("A width is a number from 1 to %d.", maxWidth)
		}
		i.Column.Width = n
	}
	if unit != "" && (!spec.Sized || !isUnit(unit)) {
		return "Only a size takes a unit, which is one of K, M, G, T, P, E, Z and S."
	}
	i.unit = strings.ToUpper(unit)
	return ""
}

func isUnit(text string) bool {
	return len(text) == 1 && strings.ContainsAny(strings.ToUpper(text), unitLetters+bestUnit)
}

// Size shows a size in the item's unit or, if it has none, in the command's usual way.
func (i Item) Size(size lsf.Bytes, usual func(lsf.Bytes) string) string {
	switch i.unit {
	case "":
		return usual(size)
	case bestUnit:
		return layout.LimitSize(size)
	}
	value := float64(size) / math.Pow(1024, float64(strings.Index(unitLetters, i.unit)+1))
	if size > 0 {
		value = max(value, 0.01) // a little is never shown as nothing
	}
	return strconv.FormatFloat(value, 'f', 2, 64) + " " + i.unit
}
