package keeper

import (
	"cmp"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	shellPath           = "/bin/sh"
	firstRealTimeSignal = unix.Signal(32)
)

// forker starts shells that inherit nothing from whoever started the keeper.
type forker struct {
	blocksSignals bool
}

func newForker() forker {
	for _, fd := range listIDs("/proc/self/fd") {
		if int(fd) > unix.Stderr {
			unix.CloseOnExec(int(fd))
		}
	}
	// An ignored signal stays ignored across exec, while a caught one returns to its default.
	ignored, discard := ownSignals("SigIgn"), make(chan os.Signal, 1)
	for number := unix.Signal(1); number <= maxSignal; number++ {
		if !ignored.has(number) {
			continue
		}
		// Go will not catch the C library's own signals, which make, for one, leaves ignored.
		if signal.Notify(discard, number); number >= firstRealTimeSignal && ownSignals("SigIgn").has(number) {
			var defaultAction [4]uint64
			_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(number), uintptr(unsafe.Pointer(&defaultAction)), 0, uintptr(maxSignal/8), 0, 0)
		}
	}
	// Each job that is stuck in a hung directory holds a thread, and Go's limit is fatal.
	debug.SetMaxThreads(math.MaxInt32)

	var mask unix.Sigset_t
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, nil, &mask)
	return forker{blocksSignals: mask != unix.Sigset_t{}}
}

func ownSignals(label string) signalSet {
	set, _ := strconv.ParseUint(processID(os.Getpid()).status(label), 16, 64)
	return signalSet(set)
}

// bashPath is empty on a host without bash.
var bashPath = sync.OnceValue(func() string {
	path, _ := exec.LookPath("/bin/bash")
	return path
})

// shellFor is /bin/sh, unless that might be dash and drop variables whose names are no identifiers. The "module" of
// most sites is one: a function that bash has exported. Started under the name sh, bash behaves as where it is /bin/sh.
func shellFor(environment []string) string {
	for _, variable := range environment {
		name, _, _ := strings.Cut(variable, "=")
		if strings.ContainsAny(name, "%()-.") {
			return cmp.Or(bashPath(), shellPath)
		}
	}
	return shellPath
}

func (f forker) fork(arguments []string, attributes *syscall.ProcAttr, nice int) (processID, error) {
	var pid int
	var err error
	forkExec := func() { pid, err = syscall.ForkExec(shellFor(attributes.Env), arguments, attributes) }
	if nice == 0 && !f.blocksSignals {
		forkExec()
		return processID(pid), err
	}
	// The child takes its priority and signal mask from the thread. A priority cannot always be raised again, so
	// the thread stays locked, and ends with the goroutine.
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{}, nil)
		if nice != 0 {
			_ = unix.Setpriority(unix.PRIO_PROCESS, unix.Gettid(), nice)
		}
		forkExec()
	}()
	<-done
	return processID(pid), err
}
