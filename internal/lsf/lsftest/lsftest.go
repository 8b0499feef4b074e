// Package lsftest holds what the tests of LSF's languages share.
package lsftest

import (
	"errors"
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf"
)

// Check tests a property on the same inputs in every run, unless -rapid.seed asks for others.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := errors.Join(seed.Set("1"), flag.Set("rapid.nofailfile", "true")); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// Refusal returns an error's sentence and details, a line each. It fails the test if the error is not a refusal.
func Refusal(t rapid.TB, err error) string {
	t.Helper()
	refusal, refused := errors.AsType[*lsf.Refusal](err)
	if !refused {
		t.Fatalf("got %v, want a refusal", err)
	}
	return refusal.Message + "\n" + strings.Join(refusal.Details, "\n")
}

// WantRefusal fails the test unless the error is a refusal that says what is wanted.
func WantRefusal(t *testing.T, input string, err error, want string) {
	t.Helper()
	if err == nil {
		t.Errorf("%.80q was accepted, want %q", input, want)
	} else if got := Refusal(t, err); !strings.Contains(got, want) {
		t.Errorf("%.80q: got\n%s\nwant %q", input, got, want)
	}
}

// Soup draws strings of tokens in any order, which reach more of a parser than random characters do.
func Soup(tokens ...string) *rapid.Generator[string] {
	pieces := rapid.SliceOfN(rapid.SampledFrom(tokens), 0, 14)
	return rapid.Map(pieces, func(drawn []string) string { return strings.Join(drawn, "") })
}
