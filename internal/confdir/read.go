// Package confdir moves a cluster's configuration between directories and package config: it reads one, writes
// the files that it lacks, and installs a copy. It never follows a path that a setting names.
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

const maxFileSize = 64 << 20

// Read returns the configuration in dir or dir/conf, in LSF's layout or flat, with the files that it includes.
// A file that is missing is left out: if it is an included one, config.Load says where it was wanted.
func Read(dir string) ([]config.File, error) {
	root, err := findRoot(dir)
	if err != nil {
		return nil, err
	}
	var r reader
	r.add("lsf.shared", filepath.Join(root, "lsf.shared"))
	cluster, err := findCluster(root, config.Survey(r.files).Clusters)
	if err != nil {
		return nil, err
	}
	r.add(config.ClusterFilePrefix+cluster, filepath.Join(root, config.ClusterFilePrefix+cluster))
	batch := findBatchDir(root, cluster)
	for _, name := range config.FileNames() {
		if isBatchFile(name) {
			r.add(name, filepath.Join(batch, name))
		}
		r.add(name, filepath.Join(root, name))
	}
	return r.files, r.err
}

func isBatchFile(name string) bool { return strings.HasPrefix(name, "lsb.") }

func batchDir(root, cluster string) string {
	return filepath.Join(root, "lsbatch", cluster, "configdir")
}

// glob matches below a directory whose own name may hold any character. The paths are relative to it.
func glob(dir, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(dir), pattern) // only a malformed pattern fails
	return matches
}

func findRoot(dir string) (string, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return "", fmt.Errorf("cannot read the configuration directory: %w", err)
	}
	if len(glob(dir, "ls[bf].*")) == 0 && len(glob(dir, "conf/ls[bf]*")) > 0 {
		return filepath.Join(dir, "conf"), nil
	}
	return dir, nil
}

// findCluster returns the first declared cluster that has a file, else the only one that has, else the first declared.
func findCluster(root string, declared []string) (string, error) {
	var names []string
	for _, file := range glob(root, config.ClusterFilePrefix+"?*") {
		names = append(names, strings.TrimPrefix(file, config.ClusterFilePrefix))
	}
	if i := slices.IndexFunc(declared, func(name string) bool { return slices.Contains(names, name) }); i >= 0 {
		return declared[i], nil
	}
	originals := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return isBackup(name, names) })
	if len(originals) > 1 {
		return "", fmt.Errorf("%s has lsf.cluster files for %s: name one of them in the Cluster section of lsf.shared",
			root, strings.Join(originals, " and "))
	}
	return slices.Concat(originals, declared, []string{config.DefaultCluster})[0], nil
}

func isBackup(name string, others []string) bool {
	suffixes := []string{"~", ".bak", ".backup", ".old", ".orig", ".save", ".swp", ".tmp", ".rpmnew", ".rpmsave"}
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(strings.ToLower(name), suffix) }) ||
		slices.ContainsFunc(others, func(other string) bool { return strings.HasPrefix(name, other+".") })
}

// findBatchDir takes the only batch directory there is, even if it bears another cluster's name.
func findBatchDir(root, cluster string) string {
	if dirs := glob(root, "lsbatch/*/configdir"); len(dirs) == 1 {
		return filepath.Join(root, dirs[0])
	}
	return batchDir(root, cluster)
}

// reader collects files. After its first error it does nothing.
type reader struct {
	files    []config.File
	includes int
	err      error
}

// add reads a file, unless one of that name has been read or it does not exist.
func (r *reader) add(name, path string) {
	if r.err != nil || indexOf(r.files, name) >= 0 {
		return
	}
	text, err := readText(path)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			r.err = err
		}
		return
	}
	r.files = append(r.files, config.File{Name: name, Text: text})
	if name == "lsf.conf" {
		return
	}
	for line := range lsfconf.Lines(text) {
		if included, found := config.IncludePath(line); found && r.includes < config.MaxIncludes {
			r.includes++
			r.include(included, filepath.Dir(path))
		}
	}
}

// include also looks beside the including file, where a copy of a site's files is likely to have put it.
func (r *reader) include(path, from string) {
	if filepath.IsAbs(path) {
		r.add(path, path)
	} else {
		r.add(path, filepath.Join(from, path))
	}
	if !slices.Contains(config.FileNames(), filepath.Base(path)) {
		r.add(path, filepath.Join(from, filepath.Base(path)))
	}
}

func readText(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return "", fmt.Errorf("%s is not a regular file of at most %d MB", path, maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	return strings.ToValidUTF8(string(data), "\ufffd"), err
}

func indexOf(files []config.File, name string) int {
	return slices.IndexFunc(files, func(f config.File) bool { return f.Name == name })
}
