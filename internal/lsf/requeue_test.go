package lsf_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf"
	"basalt/internal/lsf/lsftest"
)

func TestRequeueCodes(t *testing.T) {
	const no, again, away = lsf.NoRequeue, lsf.RequeueAnywhere, lsf.RequeueElsewhere
	for text, want := range map[string][]lsf.Requeue{ // for codes 0 to 3
		"":                      {no, no, no, no},
		"0\t2 ":                 {again, no, again, no},
		"ALL":                   {no, again, again, again},
		"~1 all":                {no, no, again, again},
		"1 EXCLUDE(2 3)":        {no, again, away, away},
		"exclude ( 2 ) all":     {no, again, away, again},
		"EXCLUDE(all ~3)":       {no, away, away, no},
		"EXCLUDE(1)EXCLUDE(2)3": {no, away, away, again},
	} {
		if got, err := lsf.ParseRequeueCodes(text); err != nil || !slices.Equal(got[:4], want) {
			t.Errorf("%q: got %v, %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"256", "-1", "~", "~all", "1,2", "EXCLUDE", "EXCLUDE(1", "1)", "(1)", "EXCLUDE(EXCLUDE(1))"} {
		if _, err := lsf.ParseRequeueCodes(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestListedCodesAndNoOthersRequeue(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		listed := rapid.SliceOf(rapid.IntRange(0, 255)).Draw(t, "codes")
		codes, err := lsf.ParseRequeueCodes(strings.Trim(fmt.Sprint(listed), "[]"))
		if err != nil {
			t.Fatal(err)
		}
		for code, action := range codes {
			if (action == lsf.RequeueAnywhere) != slices.Contains(listed, code) {
				t.Fatal(code, action)
			}
		}
	})
}

func TestRequeueCodesAreReadOrRefused(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		text := lsftest.Soup("all", "EXCLUDE", "(", ")", "~", " ", "1", "25").Draw(t, "text")
		if codes, err := lsf.ParseRequeueCodes(text); (codes == nil) == (err == nil) {
			t.Fatal(codes, err)
		}
	})
}
