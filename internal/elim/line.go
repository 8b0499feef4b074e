package elim

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"basalt/api"
)

const (
	maxLineBytes = 64 << 10
	maxWordBytes = 255
	// noValue is how a program says that it does not know.
	noValue = "-"
)

type pair struct{ name, value string }

// parseLine reads "count name value [name value]...". A blank line has no pairs.
func parseLine(line string) ([]pair, error) {
	words := strings.Fields(line)
	if len(words) == 0 {
		return nil, nil
	}
	if count, err := strconv.ParseUint(words[0], 10, 31); err != nil || int(count)*2 != len(words)-1 {
		return nil, errors.New("it must be a count, and then so many names, each with its value")
	}
	for _, word := range words {
		if len(word) > maxWordBytes || !utf8.ValidString(word) || strings.ContainsFunc(word, unicode.IsControl) {
			return nil, fmt.Errorf("a name or value must be text of up to %d bytes", maxWordBytes)
		}
	}
	var pairs []pair
	for i := 1; i < len(words); i += 2 {
		pairs = append(pairs, pair{words[i], words[i+1]})
	}
	return pairs, nil
}

// as reads the value for a resource of a kind. It is nil if the program does not know it.
func (p pair) as(kind api.CatalogRecord_Resource_Kind) (*api.ExternalValue, error) {
	number, err := strconv.ParseFloat(p.value, 64)
	switch {
	case p.value == noValue:
		return nil, nil
	case kind == api.CatalogRecord_Resource_String:
		return &api.ExternalValue{Name: p.name, Text: p.value}, nil
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return nil, fmt.Errorf("the value of %s must be a number", p.name)
	case kind == api.CatalogRecord_Resource_Boolean && number != 0:
		number = 1
	}
	return &api.ExternalValue{Name: p.name, Number: number}, nil
}
