package lsf_test

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf"
	"basalt/internal/lsf/lsftest"
)

func TestSizesInMegabytes(t *testing.T) {
	for text, want := range map[string]lsf.Bytes{
		"0": 0, "300": 300 * lsf.MB, "3000.00": 3000 * lsf.MB, "7k": 7 * lsf.KB, "6G": 6 * lsf.GB, ".25gB": 256 * lsf.MB,
		"2T": 2 * lsf.TB, "1PB": lsf.PB, "1E": lsf.EB, "8EB": math.MaxInt64, "0.0001K": 1,
	} {
		if size, err := lsf.ParseSize(text); err != nil || size.In(lsf.MB) != want {
			t.Errorf("%s: got %d, %v, want %d", text, size.In(lsf.MB), err, want)
		}
	}
	for _, text := range []string{"", "GB", "-1", "1 GB", "1B", "1GiB", "1KM", "1e3", "1.2.3", ".", "Inf"} {
		if size, err := lsf.ParseSize(text); err == nil {
			t.Errorf("%q was read as %v", text, size)
		}
	}
}

func TestBytesAreShownInTheLargestUnit(t *testing.T) {
	for size, want := range map[lsf.Bytes]string{
		0: "0 KB", 512: "0.5 KB", lsf.MB: "1 MB", 1536 * lsf.MB: "1.5 GB", 1000 * lsf.GB: "1000 GB", math.MaxInt64: "8 EB",
	} {
		if got := size.String(); got != want {
			t.Errorf("%d: got %s, want %s", int64(size), got, want)
		}
	}
}

func TestALimitIsTheFewestWholeUnitsThatHoldTheSize(t *testing.T) {
	units := rapid.SampledFrom([]lsf.Bytes{lsf.KB, lsf.MB, lsf.GB, lsf.TB})
	lsftest.Check(t, func(t *rapid.T) {
		suffix := rapid.SampledFrom([]string{"", "K", "mb", "GB", "t"}).Draw(t, "suffix")
		size, err := lsf.ParseSize(fmt.Sprintf("%.3f%s", rapid.Float64Range(0, 4000).Draw(t, "value"), suffix))
		unit := units.Draw(t, "unit")
		if limit, exact := size.AsLimit(unit), size.In(unit); err != nil || limit%unit != 0 || limit < exact || limit-exact >= unit {
			t.Fatalf("%v in units of %v: limit %d for %d bytes, %v", size, unit, limit, exact, err)
		}
	})
}
