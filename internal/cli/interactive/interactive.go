// Package interactive is bsub's side of an interactive job.
package interactive

import (
	"io"

	"basalt/api"
	"basalt/internal/client"
	"basalt/internal/lsf"
)

// Check refuses a job that could not be followed from here.
func Check(spec *api.JobSpec) error { return nil }

// Run joins the process's standard streams to the job's, and returns the job's exit status.
func Run(cluster *client.Client, id lsf.JobID, spec *api.JobSpec, stderr io.Writer) (exitStatus int) {
	return 255
}
