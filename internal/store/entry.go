package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"basalt/api"
)

// An entry is stored as its format, a CRC-32 of the rest, and the message. The log checks no checksums on reading.
const (
	entryFormat = 1
	headerBytes = 1 + crc32.Size
)

func encode(entry *api.Entry) ([]byte, error) {
	data := make([]byte, headerBytes+entry.SizeVT())
	if _, err := entry.MarshalToSizedBufferVT(data[headerBytes:]); err != nil {
		return nil, err
	}
	data[0] = entryFormat
	binary.BigEndian.PutUint32(data[1:], crc32.ChecksumIEEE(data[headerBytes:]))
	return data, nil
}

func decode(data []byte) (*api.Entry, error) {
	if len(data) < headerBytes || binary.BigEndian.Uint32(data[1:]) != crc32.ChecksumIEEE(data[headerBytes:]) {
		return nil, errors.New("its checksum is wrong")
	}
	if data[0] != entryFormat {
		return nil, fmt.Errorf("it has format %d, and this version of Basalt reads %d", data[0], entryFormat)
	}
	entry := new(api.Entry)
	return entry, entry.UnmarshalVT(data[headerBytes:])
}
