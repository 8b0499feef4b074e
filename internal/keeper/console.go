package keeper

import "syscall"

type consoles struct{}

func (*consoles) open(*run) *console { return nil }
func (*consoles) empty() bool        { return true }

// console stands between an interactive job and its bsub.
type console struct{}

// awaitSubmitter returns once bsub has attached, or the run has ended.
func (*console) awaitSubmitter(user) error { return nil }

// connect makes the console the job's shell's terminal or pipes, in place of the streams that have no file.
func (*console) connect(*syscall.ProcAttr) error { return nil }

// started is called once the job's shell runs.
func (*console) started(*run) {}

// drain takes in what the job's processes, now gone, have written. It comes before the files' delivery.
func (*console) drain() {}

// end tells bsub that the run is over. It does not wait.
func (*console) end() {}

func (*keeper) serveStreams(string) (stop func(), err error) { return func() {}, nil }
