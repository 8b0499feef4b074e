package submit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"basalt/internal/lsf"
)

func setExclusive(r *Request, _ string) error      { r.Exclusive = true; return nil }
func setKillIfOrphaned(r *Request, _ string) error { r.KillIfOrphaned = true; return nil }
func setHold(r *Request, _ string) error           { r.Hold = true; return nil }
func setWait(r *Request, _ string) error           { r.Wait = true; return nil }
func setRerunnable(r *Request, _ string) error     { r.Rerunnable = new(true); return nil }
func setNotRerunnable(r *Request, _ string) error  { r.Rerunnable = new(false); return nil }
func keepWordsExact(r *Request, _ string) error    { r.ExactWords = true; return nil }
func spoolCommand(r *Request, _ string) error      { r.SpoolCommand = true; return nil }
func setMailAtStart(r *Request, _ string) error    { r.MailAtStart = true; return nil }
func setMailAtEnd(r *Request, _ string) error      { r.MailAtEnd = true; return nil }
func setMailOnExit(r *Request, _ string) error     { r.MailOnExit = true; return nil }
func setHelp(r *Request, _ string) error           { r.Help = true; return nil }
func setVersion(r *Request, _ string) error        { r.Version = true; return nil }

func interactByPipes(r *Request, _ string) error    { r.Interaction = Pipes; return nil }
func interactByTerminal(r *Request, _ string) error { r.Interaction = Terminal; return nil }
func interactAsShell(r *Request, _ string) error    { r.Interaction = ShellTerminal; return nil }
func setCopyToTerminal(r *Request, _ string) error  { r.CopyToTerminal = true; return nil }

func setForwardX11(r *Request, _ string) error {
	r.ForwardX11, r.Interaction = true, max(r.Interaction, Pipes)
	return nil
}

func setApplication(r *Request, name string) error    { r.Application = name; return nil }
func setReservation(r *Request, id string) error      { r.Reservation = id; return nil }
func setServiceClass(r *Request, name string) error   { r.ServiceClass = name; return nil }
func setUserGroup(r *Request, name string) error      { r.UserGroup = name; return nil }
func setLicenseProject(r *Request, name string) error { r.LicenseProject = name; return nil }
func setDescription(r *Request, text string) error    { r.Description = text; return nil }
func setMailTo(r *Request, address string) error      { r.MailTo = address; return nil }
func setPreExec(r *Request, command string) error     { r.PreExec = command; return nil }
func setPostExec(r *Request, command string) error    { r.PostExec = command; return nil }
func setJobGroup(r *Request, path string) error       { r.JobGroup = path; return checkAbsolute(path) }
func setLoginShell(r *Request, path string) error     { r.LoginShell = path; return checkAbsolute(path) }

func setPriority(r *Request, text string) (err error) { r.Priority, err = parseCount(text); return err }
func setNodes(r *Request, text string) (err error)    { r.Nodes, err = parseCount(text); return err }

func setQueues(r *Request, names string) error     { r.Queues = strings.Fields(names); return nil }
func setDependency(r *Request, text string) error  { r.Dependency = text; return nil }
func setProject(r *Request, name string) error     { r.Project = name; return nil }
func addEnvironment(r *Request, text string) error { return r.Environment.add(text) }

func setStdin(r *Request, path string) error        { r.Stdin, r.SpoolStdin = path, false; return nil }
func spoolStdin(r *Request, path string) error      { r.Stdin, r.SpoolStdin = path, true; return nil }
func setOutputDir(r *Request, path string) error    { r.OutputDir = path; return nil }
func setHostFile(r *Request, path string) error     { r.HostFile = path; return nil }
func setPack(r *Request, path string) error         { r.Pack = path; return nil }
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

func setBegin(r *Request, text string) error {
	date, err := ParseDate(text)
	r.Begin = &date
	return err
}

func setDeadline(r *Request, text string) error {
	date, err := ParseDate(text)
	r.Deadline = &date
	return err
}

func setRequeueCodes(r *Request, text string) error {
	r.RequeueCodes = text
	_, err := lsf.ParseRequeueCodes(text)
	return err
}

// maxTransfers bounds a job's -f options.
const maxTransfers = 256

func addTransfer(r *Request, text string) error {
	if len(r.Transfers) == maxTransfers {
		return fmt.Errorf("a job may copy %d files; put them in an archive", maxTransfers)
	}
	start := max(strings.IndexAny(text, "<>"), 0)
	remote := strings.TrimLeft(text[start:], "<>")
	local, operator := strings.TrimSpace(text[:start]), text[start:len(text)-len(remote)]
	r.Transfers = append(r.Transfers, Transfer{local, operator, cmp.Or(strings.TrimSpace(remote), local)})
	known := slices.Contains([]string{">", "<", "<<", "><", "<>"}, operator)
	return expect(known && local != "" && !strings.ContainsAny(remote, "<>"), text, "a file, one of > < << >< <>, and another file or none")
}

const (
	badName            = "Bad job name"
	bracketsMakeArrays = "Brackets in a name make an array, as in name[1-10]; use others, such as (), for plain text."
)

func setName(r *Request, text string) (err error) {
	nameAndList := text
	r.ArrayLimit = 0
	if end := strings.LastIndex(text, "]%"); end >= 0 {
		nameAndList = text[:end+1]
		if r.ArrayLimit, err = parseCount(text[end+2:]); err != nil {
			return lsf.Refuse(badName, "the limit after % is wrong: "+err.Error())
		}
	}
	if r.Name, r.Array, err = lsf.CutIndexList(nameAndList); err != nil {
		if refusal, ok := errors.AsType[*lsf.Refusal](err); ok && refusal.Message == badName {
			refusal.Details = append(refusal.Details, bracketsMakeArrays)
		}
		return err
	}
	if strings.Contains(r.Name, "[") || (r.Array == nil && r.ArrayLimit > 0) {
		return lsf.Refuse(badName, fmt.Sprintf("%q is not name, name[indices] or name[indices]%%limit.", text), bracketsMakeArrays)
	}
	return nil
}
