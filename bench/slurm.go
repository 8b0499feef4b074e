package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// slurmConf is Slurm at its fastest on one host: no accounting, no cgroups, and no pause between scheduling passes.
const slurmConf = `ClusterName=bench
SlurmctldHost=localhost(127.0.0.1)
NodeName=localhost NodeAddr=127.0.0.1 CPUs=%[2]d Sockets=1 CoresPerSocket=%[2]d ThreadsPerCore=1 RealMemory=1000
PartitionName=all Nodes=ALL Default=YES State=UP
SlurmdParameters=config_overrides
SlurmUser=root
AuthInfo=socket=%[1]s/munge.socket
StateSaveLocation=%[1]s/state
SlurmdSpoolDir=%[1]s/spool
SlurmctldPidFile=%[1]s/slurmctld.pid
SlurmdPidFile=%[1]s/slurmd.pid
SlurmctldDebug=error
SlurmdDebug=error
MailProg=/bin/true
ProctrackType=proctrack/pgid
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MaxArraySize=10000
MessageTimeout=60
ReturnToService=2
`

type slurm struct {
	*site
	controller int
}

func startSlurm(s *site) (manager, error) {
	at := func(name string) string { return filepath.Join(s.dir, name) }
	s.env = append(s.env, "SLURM_CONF="+at("slurm.conf"))
	if err := errors.Join(
		os.Mkdir(at("state"), 0o755), os.Mkdir(at("spool"), 0o755),
		os.WriteFile(at("slurm.conf"), fmt.Appendf(nil, slurmConf, s.dir, slots), 0o644),
		os.WriteFile(at("munge.key"), []byte(rand.Text()+rand.Text()), 0o600),
	); err != nil {
		return nil, err
	}
	if _, err := s.daemon("/usr/sbin/munged", "--foreground", "--force", "--num-threads=10", "--key-file="+at("munge.key"),
		"--socket="+at("munge.socket"), "--pid-file="+at("munge.pid"), "--seed-file="+at("munge.seed")); err != nil {
		return nil, err
	}
	socketErr := until(10*time.Millisecond, func() bool {
		_, err := os.Stat(at("munge.socket"))
		return err == nil
	})
	controller, controllerErr := s.daemon("/usr/sbin/slurmctld", "-D")
	_, nodeErr := s.daemon("/usr/sbin/slurmd", "-D", "-N", "localhost")
	if err := errors.Join(socketErr, controllerErr, nodeErr); err != nil {
		return nil, err
	}
	return slurm{s, controller}, until(50*time.Millisecond, func() bool {
		state, _ := s.run("sinfo", "--noheader", "--format=%t")
		return state == "idle\n"
	})
}

// daemon starts a program that ends when the site is closed.
func (s *site) daemon(program string, args ...string) (pid int, err error) {
	command := s.command(program, args...)
	if err := command.Start(); err != nil {
		return 0, err
	}
	s.cleanUp = append(s.cleanUp, func() error { return errors.Join(command.Process.Signal(syscall.SIGTERM), command.Wait()) })
	return command.Process.Pid, nil
}

func (s slurm) submit(size int, hold bool) error {
	args := []string{"--output=/dev/null", "--wrap=/bin/true"}
	if size > 0 {
		args = append(args, fmt.Sprintf("--array=1-%d", size))
	}
	if hold {
		args = append(args, "--hold")
	}
	_, err := s.run("sbatch", args...)
	return err
}

func (s slurm) drain(jobs int) error {
	// Asking more often would slow Slurm down.
	if err := until(200*time.Millisecond, func() bool {
		left, err := s.run("squeue", "--noheader", "--format=%i")
		return err == nil && left == ""
	}); err != nil {
		return err
	}
	completed, err := s.run("squeue", "--noheader", "--array", "--states=COMPLETED", "--format=%i")
	if n := strings.Count(completed, "\n"); err == nil && n != jobs {
		return fmt.Errorf("%d of %d jobs succeeded", n, jobs)
	}
	return err
}

func (s slurm) controllerPID() (int, error) { return s.controller, nil }
