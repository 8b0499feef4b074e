package cluster

import (
	"crypto/sha256"

	"basalt/api"
)

// blob is a script or an environment, stored once however many jobs have it.
type blob struct {
	digest  string
	content []byte
}

type blobUse struct {
	*blob
	jobs int
}

func (b *blob) text() []byte {
	if b == nil {
		return nil
	}
	return b.content
}

// Digest prepares content for a Submitted event. It needs no state, so it can be done outside a turn.
func Digest(content []byte) *api.Blob {
	if len(content) == 0 {
		return nil
	}
	digest := sha256.Sum256(content)
	return &api.Blob{Digest: digest[:], Content: content}
}

// Abridge leaves out the content if the state has it already.
func (s *State) Abridge(b *api.Blob) *api.Blob {
	if _, known := s.blobs.Get(string(b.GetDigest())); known {
		return &api.Blob{Digest: b.Digest}
	}
	return b
}

func (s *State) holdBlob(b *api.Blob) *blob {
	if b == nil {
		return nil
	}
	use, known := s.blobs.Get(string(b.Digest))
	if !known {
		use.blob = &blob{string(b.Digest), b.Content}
	}
	use.jobs++
	s.blobs.Set(use.digest, use)
	return use.blob
}

func (s *State) releaseBlob(b *blob) {
	if b == nil {
		return
	}
	if use, _ := s.blobs.Get(b.digest); use.jobs > 1 {
		s.blobs.Set(b.digest, blobUse{b, use.jobs - 1})
	} else {
		s.blobs.Delete(b.digest)
	}
}
