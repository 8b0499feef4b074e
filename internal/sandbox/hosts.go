package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"basalt/api"
	"basalt/internal/agent"
	"basalt/internal/controller"
	"basalt/internal/lsf/config"
	"basalt/internal/machine"
	"basalt/internal/trust"
)

const (
	tokenLife       = time.Minute
	identitySuffix  = ".pem"
	anyLoopbackPort = "127.0.0.1:0"
)

// fleet is the agents of all the configured hosts, in one process.
type fleet struct {
	*cluster
	ctx       context.Context
	authority *trust.Authority
	local     *controller.Controller // nil unless it is in this process
	keeper    *agent.Keeper
	accounts  *agent.Accounts
	machine   *api.HostFacts
	running   sync.WaitGroup

	mu              sync.Mutex
	reconfiguration uint64
	config          *config.Config
	slots           int
	agents          map[string]*agent.Agent
}

func (c *cluster) runAgents(ctx context.Context, authority *trust.Authority, local *controller.Controller) error {
	f := &fleet{
		cluster: c, ctx: ctx, authority: authority, local: local,
		accounts: &agent.Accounts{OwnHome: os.Getenv("HOME")}, agents: make(map[string]*agent.Agent),
	}
	f.keeper = agent.NewKeeper(c.keeperDir(), func() error {
		_, err := c.spawn(keeperProcess)
		return err
	})
	var machineErr error
	f.machine, machineErr = machine.Facts()
	listener, listenErr := agent.Listen(c.socketPath())
	if err := errors.Join(machineErr, listenErr); err != nil {
		return err
	}
	if err := f.start(); err != nil {
		return err
	}
	agent.ServeCommands(ctx, listener, f.submitter)
	f.running.Wait()
	return nil
}

// submitter is the agent of the host from which commands come.
func (f *fleet) submitter() *agent.Agent {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.agents[f.config.Master().Name]
}

func (f *fleet) start() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.load(); err != nil {
		// Files that are being edited must not keep the cluster from starting.
		slog.Warn("using the last configuration that loaded", "cause", err)
		if f.config, err = f.lastGoodConfig(); err != nil {
			return err
		}
		f.slots = f.Slots
	}
	f.startAgents()
	// A host that has left the files may still be in the controller's configuration, or have jobs running.
	for _, name := range f.formerHosts() {
		f.startAgent(name)
	}
	return nil
}

// formerHosts are all that have ever had an agent.
func (f *fleet) formerHosts() (names []string) {
	if !f.Imported {
		names = append(names, f.Host)
	}
	identities, _ := os.ReadDir(f.path("private", "hosts"))
	for _, file := range identities {
		escaped, isIdentity := strings.CutSuffix(file.Name(), identitySuffix)
		if name, err := url.PathUnescape(escaped); isIdentity && err == nil {
			names = append(names, name)
		}
	}
	return names
}

func (f *fleet) load() error {
	current, err := open(f.dir)
	if err != nil {
		return err
	}
	loaded, err := f.loadAndKeepConfig()
	if err == nil {
		f.config, f.slots = loaded, current.Slots
	}
	return err
}

func (f *fleet) startAgents() {
	for _, host := range f.config.Hosts {
		f.startAgent(host.Name)
	}
}

func (f *fleet) startAgent(host string) {
	if f.agents[host] != nil {
		return
	}
	streams, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		slog.Error("cannot start an agent", "host", host, "error", err)
		return
	}
	m := &member{fleet: f, host: host}
	a := agent.New(agent.Options{
		Host: host, Connect: m.connect, Streams: streams, Identity: m.identity, Keeper: f.keeper, Accounts: f.accounts,
		Describe: func(reconfiguration uint64) *api.HostFacts { return f.describe(host, reconfiguration) },
		NewMeter: f.meter(host), Environment: f.variables(), ServerDirs: f.serverDirs,
	})
	f.agents[host] = a
	f.running.Go(func() { a.Run(f.ctx) })
}

// isThisMachine is false for a host that this machine only plays.
func (f *fleet) isThisMachine(host string) bool {
	return !f.Imported && strings.EqualFold(host, f.Host)
}

func (f *fleet) describe(name string, reconfiguration uint64) *api.HostFacts {
	f.mu.Lock()
	defer f.mu.Unlock()
	if reconfiguration != 0 && reconfiguration != f.reconfiguration {
		f.reconfiguration = reconfiguration
		if err := f.load(); err != nil {
			slog.Warn("the hosts keep their facts", "cause", err)
		}
		f.startAgents()
	}
	facts := new(*f.machine)
	facts.AutomaticSlots = uint32(f.slots)
	if host, configured := f.config.Host(name); configured {
		given := f.config.Facts(host)
		if given.CPUs > 0 {
			facts.Cpus, facts.Sockets, facts.CoresPerSocket, facts.ThreadsPerCore = uint32(given.CPUs), 1, uint32(given.CPUs), 1
		}
		facts.MemoryBytes = cmp.Or(int64(given.Memory), facts.MemoryBytes)
		facts.SwapBytes = cmp.Or(int64(given.Swap), facts.SwapBytes)
		facts.TmpBytes = cmp.Or(int64(given.Tmp), facts.TmpBytes)
		facts.LocalResources = given.LocalResources
	}
	return facts
}

func (f *fleet) meter(host string) func(*api.HostFacts) agent.Meter {
	if !f.isThisMachine(host) {
		return func(facts *api.HostFacts) agent.Meter { return machine.NewJobMeter(facts).Sample }
	}
	meter := machine.NewMeter()
	return func(*api.HostFacts) agent.Meter {
		return func([]*api.RunProgress) *api.Load { return meter.Sample() }
	}
}

// member is one host's standing with the controllers.
type member struct {
	fleet    *fleet
	host     string
	attempts atomic.Uint64

	mu     sync.Mutex
	joined *trust.Identity
}

// nextController gives their addresses in turn.
func (m *member) nextController() (string, error) {
	controllers := m.fleet.controllers()
	return m.fleet.address(controllers[(m.attempts.Add(1)-1)%uint64(len(controllers))])
}

func (m *member) connect(ctx context.Context) (agent.Uplink, error) {
	if local := m.fleet.local; local != nil && m.fleet.isThisMachine(m.host) {
		return agent.InProcess(func(stream net.Conn) { local.ServeStream(m.host, stream) }), nil
	}
	identity, err := m.identity(ctx)
	if err != nil {
		return nil, err
	}
	address, err := m.nextController()
	if err != nil {
		return nil, err
	}
	return agent.Dial(ctx, identity, address)
}

func (m *member) identity(ctx context.Context) (*trust.Identity, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.joined != nil {
		return m.joined, nil
	}
	path := m.fleet.path("private", "hosts", url.PathEscape(m.host)+identitySuffix)
	identity, err := trust.LoadIdentity(path)
	if errors.Is(err, fs.ErrNotExist) {
		identity, err = m.join(ctx, path)
	}
	if err == nil {
		m.joined = identity
	}
	return m.joined, err
}

// join has a new host join with a token, as a separate machine does.
func (m *member) join(ctx context.Context, path string) (*trust.Identity, error) {
	address, err := m.nextController()
	if err != nil {
		return nil, err
	}
	identity, err := trust.Join(ctx, address, m.host, m.fleet.authority.Token(m.host, time.Now().Add(tokenLife)))
	if err != nil {
		return nil, err
	}
	return identity, identity.Save(path)
}
