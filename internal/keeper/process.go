package keeper

import (
	"bytes"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// processID also names the process group and the session that the process leads.
type processID int

func (id processID) String() string { return strconv.Itoa(int(id)) }

func (id processID) path(name string) string { return "/proc/" + id.String() + "/" + name }

// ticks is the unit of time in /proc, which is the same on every architecture that Basalt runs on.
type ticks uint64

const tick = 10 * time.Millisecond

func ticksSinceBoot() ticks {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now)
	return ticks(time.Duration(now.Nano()) / tick)
}

// signalSet has a bit for each signal, as in /proc.
type signalSet uint64

const maxSignal = unix.Signal(64)

func (s signalSet) has(signal unix.Signal) bool { return s>>(signal-1)&1 != 0 }

// process is one reading of /proc/PID/stat.
type process struct {
	id, parent, group, session processID
	state                      byte
	threads                    uint32
	started                    ticks
	// cpu includes the children that it has reaped.
	cpu           ticks
	residentBytes int64
	virtualBytes  int64
	caught        signalSet
}

// The fields of /proc/PID/stat, numbered as in proc(5).
const (
	statState      = 3
	statParent     = 4
	statGroup      = 5
	statSession    = 6
	statUserTime   = 14
	statSystemTime = 15
	statChildUser  = 16
	statChildSys   = 17
	statThreads    = 20
	statStartTime  = 22
	statVirtual    = 23
	statResident   = 24
	statCaught     = 34
)

// readProcess reports false if the process is gone.
func readProcess(id processID) (process, bool) {
	p, ok := readStat(id.path("stat"))
	p.id = id
	return p, ok
}

func readStat(path string) (process, bool) {
	// Package os would double the system calls, and this runs for every process of every job each second.
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return process{}, false
	}
	defer unix.Close(fd)
	var buffer [2048]byte
	n, err := unix.Read(fd, buffer[:])
	if err != nil {
		return process{}, false
	}
	return parseStat(buffer[:n])
}

func parseStat(line []byte) (process, bool) {
	// The program's name, in parentheses, may hold anything.
	fields := bytes.Fields(line[bytes.LastIndexByte(line, ')')+1:])
	if len(fields) <= statCaught-statState {
		return process{}, false
	}
	number := func(field int) uint64 {
		n, _ := strconv.ParseUint(string(fields[field-statState]), 10, 64)
		return n
	}
	return process{
		state:         fields[0][0],
		parent:        processID(number(statParent)),
		group:         processID(number(statGroup)),
		session:       processID(number(statSession)),
		threads:       uint32(number(statThreads)),
		started:       ticks(number(statStartTime)),
		cpu:           ticks(number(statUserTime) + number(statSystemTime) + number(statChildUser) + number(statChildSys)),
		residentBytes: int64(number(statResident)) * int64(os.Getpagesize()),
		virtualBytes:  int64(number(statVirtual)),
		caught:        signalSet(number(statCaught)),
	}, true
}

// dead is false for a zombie whose other threads go on.
func (p process) dead() bool { return (p.state == 'Z' || p.state == 'X') && p.threads <= 1 }

func (p process) runnable() bool { return p.state == 'R' || p.state == 'D' }

func (p process) runnableThreads() uint32 {
	if p.threads == 1 && p.runnable() {
		return 1
	}
	var count uint32
	if p.threads > 1 {
		for _, id := range listIDs(p.id.path("task")) {
			if thread, ok := readStat(p.id.path("task/" + id.String() + "/stat")); ok && thread.runnable() {
				count++
			}
		}
	}
	return count
}

func (p process) swapBytes() int64 {
	kilobytes, _ := strconv.ParseInt(p.id.status("VmSwap"), 10, 64)
	return kilobytes << 10
}

// status returns the first word of a line of /proc/PID/status.
func (id processID) status(label string) string {
	text, _ := os.ReadFile(id.path("status"))
	_, rest, _ := bytes.Cut(text, []byte("\n"+label+":"))
	for word := range bytes.FieldsSeq(rest) {
		return string(word)
	}
	return ""
}

// listIDs returns the numbers among a directory's names.
func listIDs(path string) []processID {
	dir, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	ids := make([]processID, 0, len(names))
	for _, name := range names {
		if id, err := strconv.Atoi(name); err == nil {
			ids = append(ids, processID(id))
		}
	}
	return ids
}
