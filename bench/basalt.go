package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
)

// basalt is the generated configuration, with nothing switched off.
type basalt struct {
	*site
	binary string
}

func startBasalt(s *site, binary string) (manager, error) {
	dir := filepath.Join(s.dir, "cluster")
	if _, err := s.run(binary, "up", "--dir", dir, "--slots", strconv.Itoa(slots)); err != nil {
		return nil, err
	}
	s.env = append(s.env, "LSF_ENVDIR="+filepath.Join(dir, "conf"))
	s.cleanUp = append(s.cleanUp, func() error {
		_, err := s.run(binary, "down")
		return err
	})
	return basalt{s, binary}, nil
}

func (b basalt) submit(size int, hold bool) error {
	args := []string{"bsub", "-o", "/dev/null"}
	if size > 0 {
		args = append(args, "-J", fmt.Sprintf("a[1-%d]", size))
	}
	if hold {
		args = append(args, "-H")
	}
	_, err := b.run(b.binary, append(args, "/bin/true")...)
	return err
}

func (b basalt) drain(jobs int) error {
	_, err := b.run(b.binary, "bwait", "-w", fmt.Sprintf("numdone(1, %d)", jobs))
	return err
}

func (b basalt) controllerPID() (int, error) {
	output, err := b.run(b.binary, "status", "--json")
	if err != nil {
		return 0, err
	}
	var status struct{ Daemons [1]struct{ PID int } }
	err = json.Unmarshal([]byte(output), &status)
	return status.Daemons[0].PID, err
}
