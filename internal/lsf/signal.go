package lsf

// Signal is a signal's number on Linux. Zero is none.
type Signal int32
