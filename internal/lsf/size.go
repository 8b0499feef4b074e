package lsf

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Bytes is an amount of memory or disk.
type Bytes int64

// LSF's units, each 1024 times the last.
const (
	KB Bytes = 1 << (10 * (iota + 1))
	MB
	GB
	TB
	PB
	EB
)

const unitLetters = "KMGTPE"

// ParseUnit reads K, KB, M, MB and so on, in either case.
func ParseUnit(text string) (Bytes, bool) {
	letter := strings.TrimSuffix(strings.ToUpper(text), "B")
	power := strings.Index(unitLetters, letter)
	if len(letter) != 1 || power < 0 {
		return 0, false
	}
	return KB << (10 * power), true
}

// Megabytes is the unit that load indices and reservations use.
func (b Bytes) Megabytes() float64 { return float64(b) / float64(MB) }

// String gives the size in the largest unit that fits, for messages: "1.5 GB".
func (b Bytes) String() string {
	power := 0
	for power < len(unitLetters)-1 && b >= KB<<(10*(power+1)) {
		power++
	}
	value := math.Round(float64(b)/float64(KB<<(10*power))*100) / 100
	return strconv.FormatFloat(value, 'f', -1, 64) + " " + unitLetters[power:power+1] + "B"
}

// Size is an amount as typed.
type Size struct {
	Value float64
	Unit  Bytes // zero when no suffix was typed
}

// ParseSize reads a number with an optional unit: 512, 0.5GB, 4G.
func ParseSize(text string) (Size, error) {
	suffix := strings.TrimLeft(text, "0123456789.")
	value, err := strconv.ParseFloat(text[:len(text)-len(suffix)], 64)
	unit, known := ParseUnit(suffix)
	if err != nil || (suffix != "" && !known) {
		return Size{}, fmt.Errorf("%q is not a size: write a number, then KB, MB, GB, TB, PB or EB if you like", text)
	}
	return Size{Value: value, Unit: unit}, nil
}

// In returns the amount, reading a bare number in the given unit. An amount too large to hold is the largest.
func (s Size) In(unit Bytes) Bytes {
	if s.Unit != 0 {
		unit = s.Unit
	}
	if bytes := math.Ceil(s.Value * float64(unit)); bytes < math.MaxInt64 {
		return Bytes(bytes)
	}
	return math.MaxInt64
}

// AsLimit is In, rounded up to whole units as LSF rounds a limit: under GB, 500MB is 1 GB.
func (s Size) AsLimit(unit Bytes) Bytes {
	return Size{Value: math.Ceil(float64(s.In(unit)) / float64(unit))}.In(unit)
}
