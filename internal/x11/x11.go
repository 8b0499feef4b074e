// Package x11 reads and writes as much of X's formats as forwarding needs: the request that opens a connection, and
// the authority file.
package x11

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

const (
	// FirstPort is that of display 0.
	FirstPort = 6000

	scheme = "MIT-MAGIC-COOKIE-1"
	// A request is a preamble, which is the byte order and the version, two lengths and padding, a scheme and a cookie.
	preambleBytes, headerBytes = 6, 12

	familyLocal, familyWild = 256, 0xffff
)

// Cookie is the secret that admits a client.
type Cookie []byte

// Preamble is the part of a client's first request that forwarding leaves as it is.
type Preamble []byte

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

func (p Preamble) order() byteOrder {
	if len(p) > 0 && p[0] == 'B' {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func padded(length int) int { return (length + 3) &^ 3 }

// ReadRequest reads a client's first request, and nothing beyond it.
func ReadRequest(client io.Reader) (Preamble, Cookie, error) {
	header := make([]byte, headerBytes)
	if _, err := io.ReadFull(client, header); err != nil {
		return nil, nil, err
	}
	preamble := Preamble(header[:preambleBytes])
	schemeBytes := int(preamble.order().Uint16(header[preambleBytes:]))
	cookieBytes := int(preamble.order().Uint16(header[preambleBytes+2:]))
	body := make([]byte, padded(schemeBytes)+padded(cookieBytes))
	if _, err := io.ReadFull(client, body); err != nil {
		return nil, nil, err
	}
	if string(body[:schemeBytes]) != scheme {
		return nil, nil, errors.New("the client does not use " + scheme)
	}
	return preamble, body[padded(schemeBytes):][:cookieBytes], nil
}

// Request is the client's first request, with this cookie or, if it is empty, with none.
func (p Preamble) Request(cookie Cookie) []byte {
	fields := [][]byte{[]byte(scheme), cookie}
	if len(cookie) == 0 {
		fields[0] = nil
	}
	request := []byte(slices.Clone(p))
	for _, length := range []int{len(fields[0]), len(fields[1]), 0} {
		request = p.order().AppendUint16(request, uint16(length))
	}
	for _, field := range fields {
		request = append(append(request, field...), make([]byte, padded(len(field))-len(field))...)
	}
	return request
}

// Authority is a file that gives the cookie for a display's number, whatever the host.
func Authority(number string, cookie Cookie) []byte {
	file := binary.BigEndian.AppendUint16(nil, familyWild)
	for _, field := range []string{"", number, scheme, string(cookie)} {
		file = append(binary.BigEndian.AppendUint16(file, uint16(len(field))), field...)
	}
	return file
}

// FindCookie returns an authority file's cookie for one of this host's displays, if it has one.
func FindCookie(file []byte, host, number string) Cookie {
	for len(file) >= 2 {
		family := binary.BigEndian.Uint16(file)
		file = file[2:]
		var address, display, name, cookie string
		for _, field := range []*string{&address, &display, &name, &cookie} {
			if len(file) < 2 || len(file) < 2+int(binary.BigEndian.Uint16(file)) {
				return nil
			}
			end := 2 + int(binary.BigEndian.Uint16(file))
			*field, file = string(file[2:end]), file[end:]
		}
		here := family == familyWild || family == familyLocal && address == host
		if here && (display == number || display == "") && name == scheme {
			return Cookie(cookie)
		}
	}
	return nil
}
