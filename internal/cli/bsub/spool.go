package bsub

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/submit"
)

// spoolFiles copies in the files of -is and -Zs.
func spoolFiles(submission *api.Submission) error {
	spec := submission.Spec
	if spec.SpooledInput {
		input, err := readFile("-is", spec.Stdin)
		if err != nil {
			return err
		}
		submission.Input = []byte(input)
	}
	if spec.SpooledCommand {
		program, err := readProgram(strings.Fields(spec.Command)[0])
		if err != nil {
			return err
		}
		submission.Script = []byte(program)
	}
	return nil
}

// readProgram returns the program that a command's first word names. A script is cleaned, as on standard input.
func readProgram(name string) (string, error) {
	path, _ := findOnPath(name)
	program, err := readFile("-Zs", cmp.Or(path, name))
	switch {
	case err != nil || submit.IsBinary(program):
		return program, err
	case program == "":
		return "", lsf.Refuse("No command is specified in the script file", "-Zs: "+name+" is empty.")
	}
	return submit.CleanScript(name, program)
}

func readHostFile(name string) (path string, hosts []*api.HostTasks, err error) {
	text, err := readFile("-hostfile", name)
	if err != nil {
		return "", nil, err
	}
	listed, err := submit.ParseHostFile(name, text)
	if err != nil {
		return "", nil, err
	}
	for _, entry := range listed {
		hosts = append(hosts, &api.HostTasks{Host: entry.Host, Tasks: entry.Tasks})
	}
	path, err = filepath.Abs(name)
	return path, hosts, err
}

// readFile reads the file that an option names, which has the same limit as a script.
func readFile(option, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", unreadable(option, err)
	}
	defer file.Close()
	text, err := readBounded(file)
	if err != nil {
		return "", unreadable(option, err)
	}
	if lsf.Bytes(len(text)) > submit.MaxScript {
		return "", lsf.Refuse("File is too large", fmt.Sprintf("%s: %s is over the limit of %s.", option, path, submit.MaxScript))
	}
	return text, nil
}

func unreadable(option string, err error) error {
	return lsf.Refuse("Cannot read the file of option "+option, err.Error())
}
