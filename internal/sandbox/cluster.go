// Package sandbox runs a whole cluster out of one directory on this machine: "basalt sandbox", "up", "env", "down"
// and "status". Its daemons are the real ones, and talk over loopback as separate machines would.
package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/google/renameio/v2"

	"basalt/internal/confdir"
	"basalt/internal/lsf/config"
)

// manifest is how a cluster was made.
type manifest struct {
	Controllers int `json:"controllers"`
	// Slots is what "MXJ !" means. Zero is one for each CPU.
	Slots int `json:"slots"`
	// Imported says that the hosts are a site's, played by this machine.
	Imported bool `json:"imported"`
	// Hooks lets the programs that an imported configuration names run.
	Hooks bool `json:"hooks"`
	// SiteServerDir is the LSF_SERVERDIR that an imported configuration names, if Hooks is set.
	SiteServerDir string `json:"site_server_dir,omitempty"`
	// Throwaway says that the cluster ends with the process that holds ownerLock.
	Throwaway bool   `json:"throwaway"`
	Host      string `json:"host"`
	Owner     string `json:"owner"`
}

// cluster is a cluster's directory.
type cluster struct {
	dir string
	manifest
}

func (c *cluster) path(parts ...string) string {
	return filepath.Join(append([]string{c.dir}, parts...)...)
}

func (c *cluster) manifestPath() string  { return c.path("cluster.json") }
func (c *cluster) confDir() string       { return c.path("conf") }
func (c *cluster) binDir() string        { return c.path("bin") }
func (c *cluster) serverDir() string     { return c.path("etc") }
func (c *cluster) socketPath() string    { return c.path("agent.sock") }
func (c *cluster) keeperDir() string     { return c.path("keeper") }
func (c *cluster) authorityPath() string { return c.path("private", "authority.pem") }

func (c *cluster) logPath(p process) string  { return c.path("log", string(p)+".log") }
func (c *cluster) lockPath(p process) string { return c.path("private", string(p)+".lock") }

func (c *cluster) addressPath(controller process) string {
	return c.path("private", string(controller)+".address")
}

// process names one of a cluster's processes, and the holders of its locks.
type process string

const (
	agentsProcess process = "agents"
	keeperProcess process = "keeper"
	// ownerLock is held by "basalt sandbox", and adminLock by whoever is starting or stopping daemons.
	ownerLock process = "owner"
	adminLock process = "admin"
)

// leaderLock is held by a controller for as long as it believes that it leads.
func leaderLock(controller process) process { return controller + "-leads" }

func (c *cluster) controllers() []process {
	var names []process
	for i := range c.Controllers {
		names = append(names, process("controller"+strconv.Itoa(i+1)))
	}
	return names
}

// agentsHome is the process in which the agents run. A lone controller of this machine's own cluster has them in its own.
func (c *cluster) agentsHome() process {
	if c.Controllers == 1 && !c.Imported {
		return c.controllers()[0]
	}
	return agentsProcess
}

func (c *cluster) daemons() []process {
	if c.agentsHome() == agentsProcess {
		return append(c.controllers(), agentsProcess)
	}
	return c.controllers()
}

var errNoCluster = errors.New("no cluster")

func open(dir string) (*cluster, error) {
	c := &cluster{dir: dir}
	text, err := os.ReadFile(c.manifestPath())
	if errors.Is(err, fs.ErrNotExist) {
		return c, fmt.Errorf("there is %w in %s: \"basalt up\" makes one", errNoCluster, dir)
	} else if err != nil {
		return c, err
	}
	if err := json.Unmarshal(text, &c.manifest); err != nil {
		return c, fmt.Errorf("%s: %w", c.manifestPath(), err)
	}
	return c, nil
}

// checkOwner passes root too, who can enter any directory.
func (c *cluster) checkOwner() error {
	if _, err := os.ReadDir(c.path("private")); err != nil {
		return fmt.Errorf("only %s, who started the cluster, can see or control its daemons: %w", c.Owner, err)
	}
	return nil
}

func (c *cluster) saveManifest() error {
	text, err := json.MarshalIndent(c.manifest, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(c.manifestPath(), append(text, '\n'), 0o644, renameio.IgnoreUmask())
}

// locate finds the directory that a command means: the one given, else that of the cluster in the environment, else
// the user's own.
func locate(given string) (string, error) {
	if given != "" {
		return filepath.Abs(given)
	}
	if confDir := os.Getenv("LSF_ENVDIR"); confDir != "" {
		if c, err := open(filepath.Dir(filepath.Clean(confDir))); err == nil {
			return filepath.Abs(c.dir)
		}
	}
	if os.Geteuid() == 0 {
		// Root's cluster serves every user, and they cannot enter root's home.
		return "/var/lib/basalt", nil
	}
	if state := os.Getenv("XDG_STATE_HOME"); state != "" {
		return filepath.Join(state, "basalt"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "basalt"), err
}

func (c *cluster) site() confdir.Site {
	return confdir.Site{
		Dir: c.confDir(), Socket: c.socketPath(), ShareDir: c.path("work"), BinDir: c.binDir(),
		ServerDir: c.serverDir(), LogDir: c.path("log"), Hosts: []string{c.Host}, Admin: c.Owner,
	}
}

func (c *cluster) readConfig() ([]config.File, error) {
	files, err := confdir.Read(c.confDir())
	if err != nil {
		return nil, err
	}
	return confdir.Complete(files, c.site()), nil
}

// serverDirs are where elims are looked for. The manifest is read again, since "up --conf" may change it.
func (c *cluster) serverDirs() []string {
	if current, err := open(c.dir); err == nil && current.SiteServerDir != "" {
		return []string{c.serverDir(), current.SiteServerDir}
	}
	return []string{c.serverDir()}
}

// variables are what commands and jobs need to find the cluster, as NAME=value.
func (c *cluster) variables() []string {
	return []string{"LSF_ENVDIR=" + c.confDir(), "LSF_BINDIR=" + c.binDir(), "LSF_SERVERDIR=" + c.serverDir()}
}
