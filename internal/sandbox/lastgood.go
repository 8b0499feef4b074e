package sandbox

import (
	"bytes"
	"encoding/gob"
	"errors"
	"os"
	"time"

	"github.com/google/renameio/v2"

	"basalt/internal/lsf/config"
)

// The controllers keep their configuration in the log. The agents' process, which has to know the hosts before it
// can ask anyone, keeps a copy of the last files that loaded.

func (c *cluster) lastGoodPath() string { return c.path("private", "hosts", "configuration") }

func faults(report *config.Report) (err error) {
	for _, finding := range report.Errors {
		err = errors.Join(err, errors.New(finding.String()))
	}
	return err
}

func loadFiles(files []config.File) (*config.Config, error) {
	loaded, report := config.Check(files, time.Now())
	return loaded, faults(report)
}

func (c *cluster) loadAndKeepConfig() (*config.Config, error) {
	files, err := c.readConfig()
	if err != nil {
		return nil, err
	}
	loaded, err := loadFiles(files)
	if err != nil {
		return nil, err
	}
	var copied bytes.Buffer
	if err := gob.NewEncoder(&copied).Encode(files); err != nil {
		return nil, err
	}
	return loaded, renameio.WriteFile(c.lastGoodPath(), copied.Bytes(), 0o600)
}

func (c *cluster) lastGoodConfig() (*config.Config, error) {
	copied, err := os.Open(c.lastGoodPath())
	if err != nil {
		return nil, err
	}
	defer copied.Close()
	var files []config.File
	if err := gob.NewDecoder(copied).Decode(&files); err != nil {
		return nil, err
	}
	return loadFiles(files)
}
