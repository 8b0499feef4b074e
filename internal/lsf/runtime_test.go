package lsf_test

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"basalt/internal/lsf"
	"basalt/internal/lsf/lsftest"
)

func TestRunTimes(t *testing.T) {
	for text, want := range map[string]lsf.RunTime{
		"0": {}, "90": {Duration: 90 * time.Minute}, "3:0": {Duration: 3 * time.Hour}, "01:75": {Duration: 135 * time.Minute},
		"2.5": {Duration: 150 * time.Second}, "0.001": {Duration: time.Second},
		"1:00/fast": {Duration: time.Hour, HostSpec: "fast"},
	} {
		if got, err := lsf.ParseRunTime(text); err != nil || got != want {
			t.Errorf("%s: got %v, %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", ":", "1:", ":5", "1:00:00", "-5", "+5", "1e2", "NaN", "5m", "5/", "1.5:00", "900000:00"} {
		if got, err := lsf.ParseRunTime(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestBothFormsOfARunTimeAgree(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		minutes := rapid.IntRange(0, int(lsf.MaxRunTime/time.Minute)).Draw(t, "minutes")
		for _, text := range []string{fmt.Sprint(minutes), fmt.Sprintf("%d:%02d", minutes/60, minutes%60)} {
			if got, err := lsf.ParseRunTime(text); err != nil || got.Duration != time.Duration(minutes)*time.Minute {
				t.Fatalf("%s: got %v, %v", text, got, err)
			}
		}
	})
}
