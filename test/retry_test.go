package test

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"basalt/api"
	"basalt/internal/client"
	"basalt/internal/lsf/lsfconf"
	"basalt/internal/wire"
)

// loseFirstReplies relays commands to the agent, and drops the first answer to each once the cluster has given it.
func loseFirstReplies(listener net.Listener, agentSocket string) {
	answered := make(map[string]bool)
	for command, err := listener.Accept(); err == nil; command, err = listener.Accept() {
		request, response := new(api.Request), new(api.Response)
		agent, err := wire.Dial(agentSocket)
		if errors.Join(err, wire.NewReader(command).Read(request), wire.Write(agent, request), wire.NewReader(agent).Read(response)) == nil {
			if answered[string(request.Key)] {
				_ = wire.Write(command, response)
			}
			answered[string(request.Key)] = true
		}
		_, _ = agent.Close(), command.Close()
	}
}

func TestACommandWhoseReplyIsLostActsOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s, err := startSandbox(dir, append(os.Environ(), "HOME="+dir), nil)
	must(t, err)
	defer s.close()
	direct, err := client.Open(s.variable("LSF_ENVDIR"))
	must(t, err)
	var listener net.Listener
	socket := filepath.Join(dir, "lossy.sock")
	must(t, wire.AtSocket(socket, func(name string) error {
		listener, err = net.Listen("unix", name)
		return err
	}))
	defer listener.Close()
	go loseFirstReplies(listener, direct.Conf.Get(lsfconf.Socket))
	must(t, os.WriteFile(filepath.Join(dir, "lsf.conf"), []byte(lsfconf.Socket+"="+socket), 0o600))
	lossy := &sandbox{dir: dir, env: append(slices.Clone(s.env), "LSF_ENVDIR="+dir)}

	for _, step := range []struct {
		args []string
		want string
	}{
		{[]string{"bsub", "-H", "-J", "twin", "true"}, "Job <1> is submitted to default queue <normal>.\n"},
		{[]string{"bsub", "-H", "-J", "twin", "true"}, "Job <2> is submitted to default queue <normal>.\n"},
		// Done twice, this would go on to the next newest.
		{[]string{"bkill", "-J", "twin"}, "Job <2> is being terminated\n"},
		{[]string{"bjobs", "-a", "-noheader", "-o", "id stat"}, "1 PSUSP\n2 EXIT\n"},
		{[]string{"brsvadd", "-s", "-m", "all", "-t", "8-9"}, "Reservation system#0 is created\n"},
		{[]string{"brsvdel", "system#0"}, "Reservation system#0 is being deleted\n"},
	} {
		if got, err := lossy.run(step.args...); got != step.want {
			t.Fatalf("%q printed %q, want %q: %v", step.args, got, step.want, err)
		}
	}
}
