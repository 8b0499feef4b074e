package confdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"basalt/internal/lsf/config"
	"basalt/internal/lsf/lsfconf"
)

// includeDir holds an installed configuration's copies of included files.
const includeDir = "included"

// Install writes the files, completed, in LSF's layout under site.Dir, in the place of any earlier copy.
// Their paths, ports and addresses are commented out, so that lines keep their numbers, and the site's are added.
func Install(files []config.File, site Site) error {
	dir, err := filepath.Abs(site.Dir)
	if err != nil {
		return err
	}
	site.Dir = dir
	outline := config.Survey(files)
	files = complete(files, site, outline)
	paths := installedPaths(files, dir, outline.Cluster)
	if err := removeCopy(dir); err != nil {
		return err
	}
	for _, file := range files {
		lines := strings.Split(lsfconf.UnixText(file.Text), "\n")
		if file.Name == "lsf.conf" {
			lines = relocateConf(lines, site)
		} else {
			relocate(lines, paths)
		}
		if err := writePublic(dir, paths[file.Name], strings.Join(lines, "\n")); err != nil {
			return err
		}
	}
	return nil
}

// installedPaths says where each file goes, by its name.
func installedPaths(files []config.File, dir, cluster string) map[string]string {
	paths, taken := map[string]string{}, map[string]bool{}
	for _, file := range files {
		path := filepath.Join(dir, includeDir, filepath.Base(filepath.Clean("/"+file.Name)))
		if known := slices.Contains(config.FileNames(), file.Name); known && isBatchFile(file.Name) {
			path = filepath.Join(batchDir(dir, cluster), file.Name)
		} else if known || file.Name == config.ClusterFilePrefix+cluster {
			path = filepath.Join(dir, file.Name)
		}
		for taken[path] {
			path += "_"
		}
		paths[file.Name], taken[path] = path, true
	}
	return paths
}

// removeCopy removes the files that Read would find, and leaves whatever else is in the directory.
func removeCopy(dir string) error {
	stale := slices.Concat(glob(dir, config.ClusterFilePrefix+"*"), glob(dir, includeDir+"/*"), config.FileNames())
	batchDirs := glob(dir, "lsbatch/*/configdir")
	for _, batch := range batchDirs {
		for _, name := range config.FileNames() {
			stale = append(stale, filepath.Join(batch, name))
		}
	}
	for _, path := range stale {
		if err := os.Remove(filepath.Join(dir, path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// relocateConf puts the site's locations in the place of those in lsf.conf.
func relocateConf(lines []string, site Site) []string {
	own := site.settings()
	for _, setting := range lsfconf.Parse(strings.Join(lines, "\n")) {
		if i := slices.Index(own, lines[setting.Line-1]); i >= 0 {
			own = slices.Delete(own, i, i+1)
		} else if config.IsLocation(setting.Name) {
			for n := setting.Line - 1; n < setting.LastLine; n++ {
				lines[n] = "# " + lines[n]
			}
		}
	}
	if len(own) == 0 {
		return lines
	}
	return slices.Concat(lines, []string{"", "# Where this cluster is installed."}, own, []string{""})
}

func (s Site) settings() []string {
	var lines []string
	for _, setting := range []lsfconf.Setting{
		{Name: lsfconf.Socket, Value: s.Socket},
		{Name: "LSF_CONFDIR", Value: s.Dir},
		{Name: "LSB_CONFDIR", Value: filepath.Join(s.Dir, "lsbatch")},
		{Name: "LSF_ENVDIR", Value: s.Dir},
		{Name: "LSF_BINDIR", Value: s.BinDir},
		{Name: "LSF_SERVERDIR", Value: s.ServerDir},
		{Name: "LSB_SHAREDIR", Value: s.ShareDir},
		{Name: "LSF_LOGDIR", Value: s.LogDir},
	} {
		if strings.ContainsAny(setting.Value, " \t#'\\") {
			setting.Value = `"` + setting.Value + `"`
		}
		if setting.Value != "" {
			lines = append(lines, setting.Name+"="+setting.Value)
		}
	}
	return lines
}

// relocate points #INCLUDE lines at the copies, and comments out the spool directory.
func relocate(lines []string, paths map[string]string) {
	continued := false
	for i, line := range lines {
		name, _, assigns := strings.Cut(line, "=")
		if included, found := config.IncludePath(line); found && paths[included] != "" {
			lines[i] = `#INCLUDE "` + paths[included] + `"`
		} else if continued || (assigns && strings.EqualFold(lsfconf.Tidy(name), "JOB_SPOOL_DIR")) {
			lines[i], continued = "# "+line, strings.HasSuffix(lsfconf.Tidy(line), `\`)
		}
	}
}

// writePublic writes a file that every user can read, whatever the umask, as can its directories from root down.
func writePublic(root, path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	for dir := filepath.Dir(path); len(dir) >= len(root) && dir != "/"; dir = filepath.Dir(dir) {
		if err := os.Chmod(dir, 0o755); err != nil {
			return err
		}
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		return fmt.Errorf("cannot install the configuration: %w", err)
	}
	return os.Chmod(path, 0o644)
}
