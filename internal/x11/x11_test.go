package x11

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestCookiesSurviveBothFormats(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for length := 1; length < 40; length++ {
		cookie := make(Cookie, length)
		_, _ = random.Read(cookie)
		for _, sent := range []Preamble{{'l', 0, 11, 0, 0, 0}, {'B', 0, 0, 11, 0, 0}} {
			request := bytes.NewBuffer(append(sent.Request(cookie), "next"...))
			preamble, read, err := ReadRequest(request)
			if err != nil || !bytes.Equal(preamble, sent) || !bytes.Equal(read, cookie) || request.String() != "next" {
				t.Errorf("sent %x with %x, read %x with %x: %v", sent, cookie, preamble, read, err)
			}
		}
		file := append(Authority("7", Cookie("other")), Authority("10", cookie)...)
		for end := range len(file) + 1 {
			if found := FindCookie(file[:end], "host", "10"); bytes.Equal(found, cookie) != (end == len(file)) {
				t.Errorf("%d of %d bytes give %x", end, len(file), found)
			}
		}
	}
}
