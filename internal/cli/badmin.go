package cli

import (
	"fmt"
	"strings"

	"basalt/api"
	"basalt/internal/cli/option"
)

type badmin struct{ comment string }

const badminAbout = `For administrators:
  reconfig, mbdrestart            Check the files and apply every change. Running jobs are left alone
  qclose, qopen [queue | all]...  Refuse or take new jobs. Without a name, the default queues
  qinact, qact [queue | all]...   Stop or resume starting a queue's jobs
  hclose, hopen [host | all]...   Stop or resume starting jobs on hosts or groups. Without a name, this host
  hrestart [host | all]...        Make hosts connect afresh. Their jobs are left alone
  hghostadd, hghostdel group host...  Change a host group
For every user:
  ckconfig                        Check the configuration files
  showconf mbd [all]              Show the settings of lsf.conf
  showconf sbd [host | all]...    The same, under the name of each host
  showstatus                      Count hosts, jobs and users`

func (b *badmin) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "badmin",
		Operands: "subcommand [argument]...",
		About:    badminAbout,
		Options: append(adminOptions(),
			option.Text("C", "comment", &b.comment, "Why a queue or host is closed or opened; bqueues -l and bhosts -l show it")),
		Refused: "i p s",
		RefusedSubcommands: "diagnose gpdckconfig gpddebug gpdrestart gpdtime hhist hist hpower hshutdown hstartup " +
			"lsfproxyd mbddebug mbdhist mbdtime perflog perfmon qhist rc sbddebug sbdtime schddebug schdtime security",
		Examples: []string{`badmin hclose -C "bad disk" node7`, "badmin qinact all"},
	}
}

// restrictions are the subcommands that impose or lift one, each with what it says of a target on success.
var restrictions = [...]struct {
	name   string
	action api.AdminOrder_Action
	kind   api.Restriction_Kind
	done   string
}{
	{"qclose", api.AdminOrder_RESTRICT, api.Restriction_QUEUE_CLOSED, "Queue <%s> is closed"},
	{"qopen", api.AdminOrder_LIFT, api.Restriction_QUEUE_CLOSED, "Queue <%s> is opened"},
	{"qinact", api.AdminOrder_RESTRICT, api.Restriction_QUEUE_INACTIVE, "Queue <%s> is inactivated"},
	{"qact", api.AdminOrder_LIFT, api.Restriction_QUEUE_INACTIVE, "Queue <%s> is activated"},
	{"hclose", api.AdminOrder_RESTRICT, api.Restriction_HOST_CLOSED, "Close <%s> ...... done"},
	{"hopen", api.AdminOrder_LIFT, api.Restriction_HOST_CLOSED, "Open <%s> ...... done"},
}

func (b *badmin) run(c *console, operands []string) error {
	for _, sub := range &restrictions {
		if targets, found := afterWords(operands, sub.name); found {
			return c.administer(&api.AdminOrder{
				Action: sub.action, Restriction: sub.kind, Targets: targets, Comment: b.comment,
			}, sub.done)
		}
	}
	if b.comment != "" {
		return b.syntax().Misuse("-C is supported only with qopen, qclose, qact, qinact, hopen and hclose")
	}
	if hosts, found := afterWords(operands, "hrestart"); found {
		return c.administer(&api.AdminOrder{Action: api.AdminOrder_RESTART_HOSTS, Targets: hosts},
			"Restart server batch daemon on <%s> ...... done")
	}
	if names, found := afterWords(operands, "hghostadd"); found {
		return b.editGroup(c, api.AdminOrder_ADD_TO_GROUP, names, "Host <%s> is added to the host group")
	}
	if names, found := afterWords(operands, "hghostdel"); found {
		return b.editGroup(c, api.AdminOrder_REMOVE_FROM_GROUP, names, "Host <%s> is deleted from the host group")
	}
	if hosts, found := afterWords(operands, "showconf", "sbd"); found {
		return c.showHostSettings("SBD", hosts)
	}
	return b.runWithoutTargets(c, operands)
}

func (b *badmin) runWithoutTargets(c *console, operands []string) error {
	switch strings.Join(operands, " ") {
	case "ckconfig":
		return c.checkConfiguration()
	case "reconfig":
		return c.reconfigure("Reconfiguration initiated")
	case "mbdrestart":
		return c.reconfigure("mbatchd restart initiated")
	case "showconf mbd", "showconf mbd all":
		answer, err := askAbout(api.SiteRequest_CONTROLLER_SETTINGS)
		if err == nil {
			c.printSettings("MBD configuration", answer.Settings)
		}
		return err
	case "showstatus":
		return c.showStatus()
	}
	return badSubcommand(b.syntax(), operands)
}

func (b *badmin) editGroup(c *console, action api.AdminOrder_Action, names []string, done string) error {
	if len(names) < 2 {
		return b.syntax().Misuse("a host group and at least one host must be specified")
	}
	return c.administer(&api.AdminOrder{Action: action, Group: names[0], Targets: names[1:]}, done)
}

// administer gives an order and reports on each of its targets. One failure fails the command.
func (c *console) administer(order *api.AdminOrder, done string) error {
	answer, err := askSite(&api.SiteRequest{Order: order})
	for _, result := range answer.GetResults() {
		if result.Failure == "" {
			c.Line(fmt.Sprintf(done, result.Target))
		} else {
			c.complain(result.Target + ": " + result.Failure)
			err = failed
		}
	}
	return err
}
