package jsontext

import (
	"encoding/json"
	"testing"
)

func TestAppendString(t *testing.T) {
	got := string(AppendString([]byte("x:"), "/a \"b\" \\ é\n\r\t\x1f\xff"))
	if want := `x:"\/a \"b\" \\ é\n\r\t\u001f` + "\ufffd\""; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEveryCharacterSurvivesADecoder(t *testing.T) {
	for r := range rune(0x2100) {
		var got string
		if err := json.Unmarshal(AppendString(nil, string(r)), &got); err != nil || got != string(r) {
			t.Fatalf("%U became %q, %v", r, got, err)
		}
	}
}
