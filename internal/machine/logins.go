package machine

import (
	"encoding/binary"
	"os"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const utmpPath = "/var/run/utmp"

// The layout of glibc's struct utmp.
const (
	utmpUserProcess = 7
	utmpLineStart   = 8
	utmpLineEnd     = 40
)

// utmpSize is larger on arm64, where the times have 64 bits.
func utmpSize() int {
	if runtime.GOARCH == "arm64" {
		return 400
	}
	return 384
}

// logins returns LSF's ls, the number of logins, and it, the minutes since any of them typed.
func logins(path string, now time.Time, uptime time.Duration) (count, idleMinutes float64) {
	records, _ := os.ReadFile(path)
	idle := uptime
	for record := range slices.Chunk(records, utmpSize()) {
		if len(record) < utmpSize() || binary.NativeEndian.Uint16(record) != utmpUserProcess {
			continue
		}
		count++
		var terminal unix.Stat_t
		if unix.Stat("/dev/"+unix.ByteSliceToString(record[utmpLineStart:utmpLineEnd]), &terminal) == nil {
			idle = min(idle, max(0, now.Sub(time.Unix(terminal.Atim.Unix()))))
		}
	}
	return count, idle.Truncate(time.Minute).Minutes()
}
