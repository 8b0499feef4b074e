package submit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"basalt/internal/lsf"
	"basalt/internal/lsf/lsfconf"
)

const (
	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

func parseNumber(text string, least, most uint32) (uint32, error) {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 32)
	if err != nil || uint32(n) < least || uint32(n) > most {
		return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
	}
	return uint32(n), nil
}

func parseCount(text string) (uint32, error) { return parseNumber(text, 1, math.MaxInt32) }

func checkCount(text string) error  { _, err := parseCount(text); return err }
func checkNumber(text string) error { _, err := parseNumber(text, 0, math.MaxInt32); return err }
func checkSize(text string) error   { _, err := lsf.ParseSize(text); return err }

func expect(holds bool, text, form string) error {
	if holds {
		return nil
	}
	return fmt.Errorf("%q is not %s", text, form)
}

func checkAbsolute(text string) error {
	return expect(strings.HasPrefix(text, "/"), text, `a path that starts with "/"`)
}

func checkSignal(text string) error { _, err := parseSignal(text); return err }

func parseSignal(text string) (lsf.Signal, error) {
	signal, known := lsf.ParseSignal(strings.TrimSpace(text))
	return signal, expect(known, text, "a signal's name or number")
}

func checkSwitch(text string) error {
	_, valid := lsfconf.Switch(text)
	return expect(valid, text, "y or n")
}

func checkStepManager(text string) error {
	return expect(checkSwitch(text) == nil || strings.EqualFold(text, "d"), text, "y, n or d")
}

func checkIsolation(text string) error {
	return expect(checkSwitch(text) == nil || checkNumber(text) == nil, text, "a number of cores, y or n")
}

func checkGPU(text string) error {
	const keys = "num mode j_exclusive mps gmodel gmem gtile gvendor glink nvlink mig aff block gpack"
	if text == "-" {
		return nil
	}
	for item := range strings.SplitSeq(strings.TrimSuffix(text, ":"), ":") {
		key, value, _ := strings.Cut(strings.TrimSpace(item), "=")
		if value == "" || !slices.Contains(strings.Fields(keys), key) {
			return fmt.Errorf("%q is not key=value with one of these keys: %s", item, keys)
		}
		if key == "num" {
			if err := checkNumber(strings.TrimSuffix(strings.TrimSuffix(value, "/task"), "/host")); err != nil {
				return err
			}
		}
	}
	return nil
}
