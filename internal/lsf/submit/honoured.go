package submit

import (
	"errors"
	"fmt"
	"strings"

	"basalt/internal/lsf"
)

func setExclusive(r *Request, _ string) error      { r.Exclusive = true; return nil }
func setKillIfOrphaned(r *Request, _ string) error { r.KillIfOrphaned = true; return nil }
func setHold(r *Request, _ string) error           { r.Hold = true; return nil }
func setWait(r *Request, _ string) error           { r.Wait = true; return nil }
func setRerunnable(r *Request, _ string) error     { r.Rerunnable = new(true); return nil }
func setNotRerunnable(r *Request, _ string) error  { r.Rerunnable = new(false); return nil }
func setHelp(r *Request, _ string) error           { r.Help = true; return nil }
func setVersion(r *Request, _ string) error        { r.Version = true; return nil }

func setQueues(r *Request, names string) error     { r.Queues = strings.Fields(names); return nil }
func setDependency(r *Request, text string) error  { r.Dependency = text; return nil }
func setProject(r *Request, name string) error     { r.Project = name; return nil }
func addEnvironment(r *Request, text string) error { return r.Environment.add(text) }

func setStdin(r *Request, path string) error        { r.Stdin = path; return nil }
func setCwd(r *Request, path string) error          { r.Cwd = path; return nil }
func appendStdout(r *Request, path string) error    { r.Stdout = OutputFile{path, false}; return nil }
func overwriteStdout(r *Request, path string) error { r.Stdout = OutputFile{path, true}; return nil }
func appendStderr(r *Request, path string) error    { r.Stderr = OutputFile{path, false}; return nil }
func overwriteStderr(r *Request, path string) error { r.Stderr = OutputFile{path, true}; return nil }

func addRequirement(r *Request, text string) error {
	if strings.TrimSpace(text) != "" {
		r.Requirements = append(r.Requirements, text)
	}
	return nil
}

func setTasks(r *Request, text string) (err error) {
	least, most, ranged := strings.Cut(text, ",")
	if !ranged {
		most = least
	}
	if r.MinTasks, err = parseCount(least); err != nil {
		return err
	}
	if r.MaxTasks, err = parseCount(most); err != nil {
		return err
	}
	if r.MinTasks > r.MaxTasks {
		return fmt.Errorf("in %q the minimum is above the maximum", text)
	}
	return nil
}

func setHosts(r *Request, text string) error {
	r.Hosts = strings.Fields(text)
	for _, item := range r.Hosts {
		name, level, _ := strings.Cut(item, "+")
		firstAndPreferred := name != item && strings.HasSuffix(name, "!")
		if strings.TrimSuffix(name, "!") == "" || strings.Trim(level, digits) != "" || firstAndPreferred {
			return fmt.Errorf("%q is not name, name+, name+level or name!", item)
		}
	}
	return nil
}

func setRunLimit(r *Request, text string) (err error) {
	r.RunLimit, err = lsf.ParseRunTime(strings.TrimSpace(text))
	return err
}

func setEstimate(r *Request, text string) (err error) {
	r.Estimate, err = lsf.ParseRunTime(strings.TrimSpace(text))
	return err
}

func setMemoryLimit(r *Request, text string) (err error) {
	text, r.MemoryLimitAtOnce = strings.CutSuffix(strings.TrimSpace(text), "!")
	if r.MemoryLimit, err = lsf.ParseSize(text); err == nil && r.MemoryLimit.Value == 0 {
		return errors.New("a memory limit must be above 0")
	}
	return err
}

func setBegin(r *Request, text string) error {
	date, err := parseDate(text)
	r.Begin = &date
	return err
}

func setName(r *Request, text string) (err error) {
	const badName = "Bad job name"
	nameAndList := text
	r.ArrayLimit = 0
	if end := strings.LastIndex(text, "]%"); end >= 0 {
		nameAndList = text[:end+1]
		if r.ArrayLimit, err = parseCount(text[end+2:]); err != nil {
			return lsf.Refuse(badName, "the limit after % is wrong: "+err.Error())
		}
	}
	if r.Name, r.Array, err = lsf.CutIndexList(nameAndList); err != nil {
		return err
	}
	if strings.Contains(r.Name, "[") || (r.Array == nil && r.ArrayLimit > 0) {
		return lsf.Refuse(badName, fmt.Sprintf("%q is not name, name[indices] or name[indices]%%limit", text))
	}
	return nil
}
