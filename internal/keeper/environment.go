package keeper

import (
	"cmp"
	"strconv"
	"strings"

	"basalt/api"
	"basalt/internal/lsf"
)

const (
	defaultPath = "/usr/local/bin:/usr/bin:/bin"
	// maxHostsBytes is where LSF leaves LSB_HOSTS out.
	maxHostsBytes = 4096
	// maxValueBytes is a little under what exec allows for one variable.
	maxValueBytes = 127 << 10
)

// environment is a list of NAME=value in which the first mention of a name stands.
type environment struct {
	variables []string
	mentioned map[string]struct{}
}

func (e *environment) add(variables ...string) {
	for _, variable := range variables {
		name, _, ok := strings.Cut(variable, "=")
		if _, repeated := e.mentioned[name]; ok && name != "" && !repeated {
			e.mentioned[name] = struct{}{}
			e.variables = append(e.variables, variable)
		}
	}
}

// set leaves the variable out if the value is empty. Either way, a job does not inherit it from the job that
// submitted it.
func (e *environment) set(name, value string) {
	if value == "" {
		e.mentioned[name] = struct{}{}
		return
	}
	value, _, _ = strings.Cut(value, "\x00")
	e.add(name + "=" + value)
}

func (e *environment) setFlag(name string, holds bool) {
	value := ""
	if holds {
		value = "Y"
	}
	e.set(name, value)
}

// withVariables returns a copy of an environment in which these NAME=value stand.
func withVariables(variables []string, overrides ...string) []string {
	e := &environment{mentioned: map[string]struct{}{}}
	e.add(overrides...)
	e.add(variables...)
	return e.variables
}

// environment is the job's.
func (s *setup) environment() []string {
	if s.login != nil {
		return s.environmentOver(s.login)
	}
	return s.environmentOver(s.submittedEnvironment())
}

func (s *setup) submittedEnvironment() []string {
	return strings.Split(string(s.launch.Environment), "\x00")
}

// environmentOver adds what LSF tells a job to the variables that it inherits.
func (s *setup) environmentOver(inherited []string) []string {
	const ownVariables = 64
	size := len(inherited) + ownVariables
	e := &environment{variables: make([]string, 0, size), mentioned: make(map[string]struct{}, size)}
	s.describeJob(e)
	s.describeArray(e)
	s.describeAllocation(e)
	s.describeFiles(e)
	s.describeProcedure(e)
	e.add(s.launch.HostEnvironment...)
	e.add(s.launch.Procedure.GetVariables()...)
	e.add(inherited...)
	e.set("HOME", s.user.account.Home)
	e.set("USER", s.user.account.Name)
	e.set("LOGNAME", s.user.account.Name)
	e.set("PATH", defaultPath)
	return e.variables
}

func (s *setup) describeJob(e *environment) {
	job := s.launch.Job
	e.set("LSB_JOBID", s.jobID())
	e.set("LSB_BATCH_JID", s.jobID()+indexSuffix(s.launch))
	e.set("LSB_JOBNAME", jobName(s.launch))
	e.set("LSB_QUEUE", job.GetQueue())
	e.set("LSB_PROJECT_NAME", job.GetProject())
	e.set("LSB_SUB_HOST", job.GetFromHost())
	e.set("LSB_SUB_USER", job.GetUser())
	e.set("LSFUSER", job.GetUser())
	e.set("LSB_SUB_RES_REQ", strings.Join(s.spec().Requirements, " "))
	e.set("LSB_EXEC_CLUSTER", s.launch.Policy.GetCluster())
	e.set("LSF_VERSION", lsf.Version)
	e.set("LSB_JOBGROUP", job.GetJobGroup())
	e.set("LSB_APPLICATION_NAME", job.GetApplication())
	e.setFlag("LSB_RESTART", s.launch.Restarted)
	e.setFlag("LSB_INTERACTIVE", s.spec().Interaction != nil)
	// The wrapper sets it.
	e.set("LS_JOBPID", "")
}

func (s *setup) describeProcedure(e *environment) {
	procedure := s.launch.Procedure
	e.set("LSB_EXIT_PRE_ABORT", decimal(preExecAbortCode))
	e.set("LSB_EXIT_REQUEUE", procedure.GetRequeueText())
	e.set("LSB_JOB_STARTER", strings.Join(procedure.GetStarters(), " "))
	// Post-exec and job control commands get these, and may submit jobs.
	for _, name := range []string{"LSB_JOBEXIT_STAT", "LSB_JOBEXIT_INFO", "LSB_JOBPEND", "LSB_JOBPIDS", "LSB_JOBPGIDS", "LSB_SUSP_REASONS"} {
		e.set(name, "")
	}
}

func (s *setup) describeArray(e *environment) {
	var end, step string
	for _, indices := range s.spec().Array {
		end = decimal(indices.End)
		if indices.Start <= s.launch.Index && s.launch.Index <= indices.End {
			step = decimal(max(indices.Step, 1))
		}
	}
	e.set("LSB_JOBINDEX", s.index())
	e.set("LSB_JOBINDEX_END", end)
	e.set("LSB_JOBINDEX_STEP", step)
}

func (s *setup) describeAllocation(e *environment) {
	var counts []string
	var tasks uint32
	for _, share := range s.launch.Run.GetShares() {
		counts = append(counts, share.Host, decimal(share.Tasks))
		tasks += share.Tasks
	}
	e.set("LSB_HOSTS", joinWithin(s.launch.Run.TaskHosts(false), maxHostsBytes))
	e.set("LSB_MCPU_HOSTS", joinWithin(counts, maxValueBytes))
	e.set("LSB_DJOB_NUMPROC", decimal(tasks))
	e.set("LSB_MAX_NUM_PROCESSORS", decimal(cmp.Or(s.launch.Job.GetMaxTasks(), tasks)))
	e.set("LSB_DJOB_HOSTFILE", s.hostFile.path)
	e.set("LSB_DJOB_RANKFILE", s.hostFile.path)
	e.set("LSB_EFFECTIVE_RSRCREQ", s.launch.Run.GetEffectiveRequirement())
}

func (s *setup) describeFiles(e *environment) {
	spec := s.spec()
	e.set("PWD", s.cwd)
	e.set("LS_EXECCWD", s.cwd)
	e.set("LS_SUBCWD", spec.SubmitDir)
	e.set("LSB_JOBFILENAME", s.jobFile.path)
	e.set("LSB_OUTPUTFILE", s.outputName(spec.Stdout))
	e.set("LSB_ERRORFILE", s.outputName(spec.Stderr))
	e.set("LSB_OUTDIR", s.outputDir)
	if s.tmpdir != "" {
		e.set(s.launch.Policy.TmpdirVariable, s.tmpdir)
	}
}

// joinWithin returns nothing if the words do not fit.
func joinWithin(words []string, limit int) string {
	if text := strings.Join(words, " "); len(text) <= limit {
		return text
	}
	return ""
}

func decimal(n uint32) string { return strconv.FormatUint(uint64(n), 10) }

func indexSuffix(launch *api.Launch) string {
	if launch.Index == 0 {
		return ""
	}
	return "[" + decimal(launch.Index) + "]"
}

func jobName(launch *api.Launch) string {
	name := launch.Job.GetSpec().GetName()
	if name == "" {
		name = api.ScriptSummary(userInput(launch))
	}
	return name + indexSuffix(launch)
}

// userInput is the command or the script.
func userInput(launch *api.Launch) []byte {
	if command := launch.Job.GetSpec().GetCommand(); command != "" {
		return []byte(command)
	}
	return launch.Script
}
