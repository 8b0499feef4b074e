package cli

import (
	"cmp"
	"os"
	"slices"

	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/cli/pastview"
	"basalt/internal/client"
	"basalt/internal/lsf"
	"basalt/internal/lsf/acct"
)

type bacct struct {
	past
	done, exited bool
	file         string
}

func (b *bacct) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bacct",
		Operands: pastOperands,
		About:    "Sums up what your finished jobs, or the jobs named, have used. Each of -u, -q, -m and -P takes a list in quotes.",
		Options: slices.Concat([]option.Option{
			option.Switch("d", &b.done, "Jobs that succeeded"),
			option.Switch("e", &b.exited, "Jobs that failed or were killed"),
		}, b.options(), []option.Option{
			option.Text("u", "users", &b.filter.User, `Jobs of these users, or of "all", instead of your own`),
			option.Text("q", "queues", &b.filter.Queue, "Jobs of these queues"),
			option.Text("m", "hosts", &b.filter.Host, "Jobs that ran on these hosts"),
			option.Text("P", "projects", &b.filter.Project, "Jobs of these projects"),
			option.Text("U", "reservations", &b.filter.Reservation, `Jobs that named or used these advance reservations, or "all"`),
			option.Text("app", "profile", &b.filter.Application, "Jobs of this application profile"),
			option.Text("Lp", "project", &b.filter.LicenseProject, "Jobs of this license project"),
			classOption(&b.filter),
			option.Text("f", "file", &b.file, `Read this lsb.acct, or standard input for "-", and not the cluster's history`),
		}),
		Refused:  "x E F M N aff cname gpu rcaccount rcalloc",
		Examples: []string{"bacct -l 12", "bacct -u all -q long -C 2/", "bacct -u all -f lsb.acct.1"},
		Appendix: intervalHelp,
	}
}

func (b *bacct) run(c *console, operands []string) error {
	printer, err := b.prepare(c, operands)
	if err != nil {
		return err
	}
	b.query.Accounting = true
	if b.done && !b.exited {
		b.filter.States = []api.JobState{api.JobState_DONE}
	} else if b.exited && !b.done {
		b.filter.States = []api.JobState{api.JobState_EXIT}
	}
	scope, accounts := b.filter, pastview.Accounts{Printer: printer}
	if len(b.query.Jobs) == 0 {
		scope.User = cmp.Or(scope.User, printer.Style.User, os.Getenv("LOGNAME"), "yourself")
	}
	add := func(row *pastview.Row) {
		if accounts.Rows == 0 {
			accounts.Heading(&b.query, &scope)
		}
		accounts.Add(row)
	}
	if b.file != "" {
		err = b.readFile(&printer, add)
	} else {
		err = b.stream(c, printer.Style, add)
	}
	if err == nil && accounts.Rows == 0 {
		accounts.Heading(&b.query, &scope)
		c.complain("No matching job found") // and succeeds, as programs that poll with bacct need
	} else if err == nil {
		accounts.Summary(&b.query)
	}
	return err
}

// readFile needs no cluster.
func (b *bacct) readFile(printer *pastview.Printer, add func(*pastview.Row)) (err error) {
	var site settings
	if cluster, err := client.FromEnvironment(); err == nil {
		site.conf = cluster.Conf
	}
	adopt(printer.Style, site, &api.Response{HpcAllocation: true})
	file := os.Stdin
	if b.file != "-" {
		if file, err = os.Open(b.file); err != nil {
			return err
		}
		defer file.Close()
	}
	for record, err := range acct.Read(b.file, file) {
		if err != nil {
			return lsf.Refuse("Bad event format", err.Error())
		}
		if row := pastview.FromRecord(record); b.takesUser(record) && b.takesJob(row) && b.takes(row) {
			add(row)
		}
	}
	return nil
}

func (b *bacct) takesUser(record *acct.Record) bool {
	if b.filter.User != "" || len(b.query.Jobs) > 0 {
		return b.filter.User == "all" || api.Listed(b.filter.User, record.User)
	}
	return record.UserID == int64(os.Getuid())
}

func (b *bacct) takesJob(row *pastview.Row) bool {
	return len(b.query.Jobs) == 0 || slices.ContainsFunc(b.query.Jobs, func(ref *api.JobRef) bool {
		return ref.Id == row.Job.Id && (len(ref.Indices) == 0 || slices.ContainsFunc(ref.Indices, func(r *api.IndexRange) bool {
			index := uint32(row.Index)
			return r.Start <= index && index <= r.End && (index-r.Start)%r.Step == 0
		}))
	})
}

func (b *bacct) takes(row *pastview.Row) bool {
	f, job := &b.filter, row.Job
	return b.query.TakesTimes(job, row.Element) && (len(f.States) == 0 || f.States[0] == row.Element.State) &&
		api.Listed(f.Queue, job.Queue) && api.Listed(f.Project, job.Project) && row.Element.Run.OnAny(f.Host) &&
		api.InReservation(f.Reservation, job, row.Element.Run) &&
		api.Listed(f.Application, job.Application) && api.Listed(f.LicenseProject, job.Spec.LicenseProject) &&
		api.Listed(f.ServiceClass, job.ServiceClass)
}
