package submit

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestJoinCommand(t *testing.T) {
	for words, want := range map[string]string{
		"a; b > f":                 "a; b > f",
		"a|>|f|&&|in.$I|*":         "a > f && in.$I *",
		"a|b c|it's so||x\ty":      "a \"b c\" \"it's so\" \"\" \"x\ty\"",
		`a|$b c|say "it's"|$HOME`:  `a '$b c' 'say "it'\''s"' '$HOME'`,
		`a|f("x",'y')|\n|a dir b\`: `a f\(\"x\",\'y\'\) \\n 'a dir b\'`,
	} {
		if got, err := new(Request).JoinCommand(strings.Split(words, "|"), false); err != nil || got != want {
			t.Errorf("%s: got %s, %v", words, got, err)
		}
	}
	if got, _ := new(Request).JoinCommand([]string{"my program"}, true); got != `"my program"` {
		t.Errorf("a quoted first word is %s", got)
	}
	for _, command := range []string{" ", strings.Repeat("x", maxCommand+1)} {
		if _, err := new(Request).JoinCommand([]string{command}, false); err == nil {
			t.Errorf("a command of %d bytes was accepted", len(command))
		}
	}
}

func checkArrival(t *rapid.T, command string, words []string) {
	got, err := exec.Command("/bin/sh", "-c", command).Output()
	if err != nil || string(got) != strings.Join(words, "\x00")+"\x00" {
		t.Fatalf("%s printed %q, %v", command, got, err)
	}
}

const printWords = `printf '%s\0'`

func TestWordsArriveIntactUnlessLSFLeavesThemLive(t *testing.T) {
	word := rapid.OneOf(
		rapid.StringMatching(`[aé"'\\()=-]{0,6}`),
		rapid.StringMatching(`[a"'$;*#>(]{0,4}[ \t\n][a"'$;*#>( ]{0,4}\\?`),
		rapid.StringMatching(`\$[a"'\\(;]{0,6}`),
	)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 1, 10).Draw(t, "words")
		command, _ := new(Request).JoinCommand(append([]string{printWords}, words...), false)
		checkArrival(t, command, words)
	})
}

func TestQuoteKeepsAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.ReplaceAll(rapid.String().Draw(t, "text"), "\x00", "")
		checkArrival(t, printWords+" "+Quote(text), []string{text})
	})
}

func TestInterpreter(t *testing.T) {
	for script, want := range map[string]string{
		"true\n":                     "/bin/sh",
		"#!\n":                       "/bin/sh",
		"#! /bin/bash \ntrue":        "/bin/bash",
		"#!/usr/bin/env -S perl -w ": "/usr/bin/env '-S perl -w'",
	} {
		if got := Interpreter(script); got != want {
			t.Errorf("%q: got %s", script, got)
		}
	}
}
