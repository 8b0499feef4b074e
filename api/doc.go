// Package api is the one schema of the wire, the log and snapshots. "make generate" rebuilds its .pb.go files.
//
// The generated code uses no reflection and registers nothing at start-up, which every bsub would pay for.
package api
