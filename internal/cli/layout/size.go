package layout

import (
	"math"
	"strconv"

	"basalt/internal/lsf"
)

// Scale gives a size as LSF shows it: whole megabytes, or tenths of the largest unit that fits. Both round down.
func Scale(size lsf.Bytes) (number, unit string) {
	const units = "MGTPE"
	value, power := max(size.Megabytes(), 0), 0
	for value >= 1024 {
		value, power = value/1024, power+1
	}
	if power == 0 {
		value = math.Floor(value)
	}
	return strconv.FormatFloat(math.Floor(value*10)/10, 'f', -1, 64), units[power : power+1]
}

// TightSize is the form for hosts: "15.4G".
func TightSize(size lsf.Bytes) string {
	number, unit := Scale(size)
	return number + unit
}

// LimitSize is the form for limits: "15.4 G".
func LimitSize(size lsf.Bytes) string {
	number, unit := Scale(size)
	return number + " " + unit
}

// UsedSize is the form for what a job uses: "15.4 Gbytes".
func UsedSize(size lsf.Bytes) string { return LimitSize(size) + "bytes" }
