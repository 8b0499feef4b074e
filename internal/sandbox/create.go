package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"basalt/internal/agent"
	"basalt/internal/cli"
	"basalt/internal/client"
	"basalt/internal/confdir"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/lsfconf"
	"basalt/internal/lsf/resreq"
	"basalt/internal/trust"
)

// wishes are the options of "sandbox" and "up". Zero values leave things as they are.
type wishes struct {
	conf        string
	slots       int
	controllers int
	hooks       bool
}

// claim makes the directory of a new cluster. It refuses one that holds anything but an earlier attempt.
func (c *cluster) claim() error {
	if strings.ContainsAny(c.dir, ":\"\n") {
		return fmt.Errorf("%q cannot be named in PATH and lsf.conf: give a directory with no colon, double quote or line break", c.dir)
	}
	entries, _ := os.ReadDir(c.dir)
	if _, err := os.Stat(c.lockPath(adminLock)); err != nil && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name() != "private" && entry.Name() != "lost+found"
	}) {
		return fmt.Errorf("%s holds other files: give a cluster a new or empty directory", c.dir)
	}
	return errors.Join(os.MkdirAll(c.dir, 0o755), os.MkdirAll(c.path("private", "hosts"), 0o700))
}

// create lays out a new cluster. The manifest comes last, so a directory that has one is complete.
func (c *cluster) create(w wishes) error {
	machine, hostErr := os.Hostname()
	owner, ownerErr := new(agent.Accounts).Self(context.Background())
	if err := errors.Join(hostErr, ownerErr); err != nil {
		return err
	}
	c.Host, _, _ = strings.Cut(machine, ".")
	c.Hooks = w.hooks
	c.Owner, c.Controllers, c.Slots, c.Imported = owner, cmp.Or(w.controllers, 1), w.slots, w.conf != ""
	for _, dir := range []string{c.binDir(), c.serverDir(), c.path("log"), c.path("work")} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	if err := c.installConfig(w.conf); err != nil {
		return err
	}
	if _, err := trust.CreateAuthority(c.authorityPath()); err != nil {
		return err
	}
	return c.saveManifest()
}

// amend applies the wishes to a cluster that exists, and reports whether its daemons have to read them.
func (c *cluster) amend(w wishes) (changed bool, err error) {
	if w.controllers != 0 && w.controllers != c.Controllers {
		return false, fmt.Errorf("the cluster in %s has %d controllers, and their number cannot change", c.dir, c.Controllers)
	}
	if w.hooks && c.Imported && !c.Hooks {
		return false, fmt.Errorf("the cluster in %s was made without --hooks: use another --dir", c.dir)
	}
	if w.conf != "" && !c.Imported {
		return false, fmt.Errorf("the cluster in %s was made without --conf: edit %s, or use another --dir", c.dir, c.confDir())
	}
	if w.conf != "" {
		if changed, err = true, c.installConfig(w.conf); err == nil {
			err = c.saveManifest()
		}
	} else if !c.namesOwnSocket() {
		changed, err = true, c.installConfig(c.confDir())
	}
	if err == nil && w.slots != 0 && w.slots != c.Slots {
		c.Slots = w.slots
		changed, err = true, c.saveManifest()
	}
	return changed, err
}

// namesOwnSocket is false after lsf.conf has been replaced, or the directory moved. In a copy, commands would reach
// the original.
func (c *cluster) namesOwnSocket() bool {
	connection, err := client.Open(c.confDir())
	if err != nil {
		return false
	}
	named, namedErr := os.Stat(filepath.Dir(connection.Conf.Get(lsfconf.Socket)))
	own, ownErr := os.Stat(c.dir)
	return namedErr == nil && ownErr == nil && os.SameFile(named, own)
}

// installConfig copies a site's files, or generates the configuration if source is empty.
func (c *cluster) installConfig(source string) (err error) {
	var files []config.File
	if source != "" {
		if files, err = confdir.Read(source); err != nil {
			return err
		}
	}
	loaded, report := config.Check(confdir.Complete(files, c.site()), time.Now())
	if err := faults(report); err != nil {
		return fmt.Errorf("the configuration in %s does not load:\n%w", source, err)
	}
	if n := len(report.Warnings); n > 0 {
		fmt.Fprintf(os.Stderr, "basalt: the configuration has warnings (%d): \"basalt check-config %s\" lists them\n", n, source)
	}
	if !c.Hooks && (slices.ContainsFunc(loaded.Queues, (*config.Queue).NamesPrograms) ||
		slices.ContainsFunc(loaded.Applications, (*config.Application).NamesPrograms)) {
		fmt.Fprintln(os.Stderr, "basalt: the configuration's pre- and post-exec commands, starters and job controls run only with --hooks")
	}
	if source != c.confDir() {
		c.adoptServerDir(source, files, loaded)
	}
	return confdir.Install(files, c.site())
}

// adoptServerDir notes where a site keeps its elims. A relative path is taken from the configuration's directory.
func (c *cluster) adoptServerDir(source string, files []config.File, loaded *config.Config) {
	c.SiteServerDir = ""
	i := slices.IndexFunc(files, func(file config.File) bool { return file.Name == "lsf.conf" })
	if i < 0 {
		return
	}
	switch dir := lsfconf.Parse(files[i].Text).Get("LSF_SERVERDIR"); {
	case dir == "":
	case c.Hooks && filepath.IsAbs(dir):
		c.SiteServerDir = dir
	case c.Hooks:
		c.SiteServerDir, _ = filepath.Abs(filepath.Join(source, dir))
	case slices.ContainsFunc(loaded.Catalog.All(), func(r *resreq.Resource) bool { return r.Interval > 0 }):
		fmt.Fprintf(os.Stderr, "basalt: the elims of %s run only with --hooks\n", dir)
	}
}

// linkCommands points the cluster's bin directory at this build.
func (c *cluster) linkCommands() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	target := filepath.Join(filepath.Dir(self), "basalt")
	for _, name := range append(cli.LinkNames(), "basalt") {
		link := filepath.Join(c.binDir(), name)
		if current, _ := os.Readlink(link); current == target {
			continue
		}
		if err := renameio.Symlink(target, link); err != nil {
			return err
		}
	}
	return nil
}
