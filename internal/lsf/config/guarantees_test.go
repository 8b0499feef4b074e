package config

import (
	"fmt"
	"strings"
	"testing"

	"basalt/internal/lsf"
)

func classText(name string, lines ...string) string {
	return block("ServiceClass", append([]string{"NAME = " + name, "GOALS = [GUARANTEE]"}, lines...)...)
}

func poolText(name, kind, distribution string, lines ...string) string {
	return block("GuaranteedResourcePool", append([]string{"NAME = " + name, "TYPE = " + kind, "DISTRIBUTION = " + distribution}, lines...)...)
}

func loadPool(t *testing.T, kind string, lines ...string) (*Config, *GuaranteePool) {
	t.Helper()
	c, report := mustLoad(t, texts{"lsb.serviceclasses": classText("a") + classText("b"), "lsb.resources": poolText("p", kind, "([a, 2] [b,25%])", lines...)})
	equal(t, "warnings", report.Warnings, nil)
	return c, c.GuaranteePools[0]
}

func TestPools(t *testing.T) {
	c, pool := loadPool(t, "package[slots=2:mem=1000]", "HOSTS = most", "RES_SELECT = ssd && maxmem > 4")
	equal(t, "package", fmt.Sprint(pool.Kind == PackagePool, pool.PackageSlots, pool.PackageMemory == 1000*lsf.MB), "true 2 true")
	equal(t, "hosts", pool.Hosts, []bool{false, true, false, true, true, false})
	equal(t, "terms", len(pool.Select), 2)
	equal(t, "guarantees", pool.Guarantees, []Guarantee{{c.ServiceClasses[0], Quota{2, false}}, {c.ServiceClasses[1], Quota{25, true}}})
	equal(t, "loans", pool.Loans, LoanPolicy{})
	for text, kind := range map[string]PoolKind{"slots": SlotPool, "Hosts": HostPool, "resource[licence]": ResourcePool, "package[mem=1GB]": PackagePool} {
		_, pool := loadPool(t, text)
		equal(t, text, pool.Kind, kind)
	}
}

func TestLoans(t *testing.T) {
	for text, want := range map[string]string{
		"QUEUES[long]": "0 1 0s {0 false} false",
		"QUEUES[all ~long] DURATION[5] RETAIN[10%]":         "1 0 5m0s {10 true} false",
		"close_on_demand QUEUES[all !short] IDLE_BUFFER[2]": "2 1 0s {2 false} true",
		"QUEUES[!long] CLOSE_ON_DEMAND DURATION[5s]":        "0 2 5s {0 false} true",
		"DURATION[1]": "1 1 1m0s {0 false} false",
	} {
		c, pool := loadPool(t, "slots", "LOAN_POLICIES = "+text)
		loans := pool.Loans
		equal(t, text, fmt.Sprint(loans.Queues[c.Queues[0]], loans.Queues[c.Queues[1]], loans.Duration, loans.Retain, loans.CloseOnDemand), want)
	}
}

func TestAccessControl(t *testing.T) {
	who := Consumer{Person: Person{Name: "cy"}, Queue: "short", Project: "p", Application: "app"}
	for access, want := range map[string]string{
		"": "",
		"QUEUES[short long] USERS[firm] PROJECTS[all ~q] APPS[app] FAIRSHARE_GROUPS[split]": "",
		"USERS[all ~split]":             "user",
		"USERS[cy] QUEUES[long]":        "queue",
		"PROJECTS[q]":                   "project",
		"APPS[all ~app]":                "application profile",
		"LIC_PROJECTS[all]":             "license project",
		"FAIRSHARE_GROUPS[flat]":        "user fairshare group",
		"FAIRSHARE_GROUPS[firm ~split]": "user fairshare group",
	} {
		c, _ := mustLoad(t, texts{
			"lsb.users": sharedGroups, "lsb.queues": queueText("short", "FAIRSHARE = USER_SHARES[[firm,1]]"),
			"lsb.serviceclasses": classText("a", "ACCESS_CONTROL = "+access),
		})
		err := c.ServiceClasses[0].Refusal(who)
		if (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), "Guarantee SLA and "+want+" mismatch") {
			t.Errorf("%s: got %v, want %q", access, err, want)
		}
	}
}

func TestReservationPolicies(t *testing.T) {
	c, _ := mustLoad(t, texts{"lsb.resources": block("ResourceReservation", "NAME = any") +
		block("ResourceReservation", "NAME = day", "USERS = all ~ann", "HOSTS = nodes", "TIME_WINDOW = 8:00-18:00")})
	var got []string
	for _, p := range c.ReservationPolicies {
		got = append(got, fmt.Sprint(p.Users.Includes(Person{Name: "ann"}), p.Hosts.Level, p.HostWords, p.Window))
	}
	equal(t, "policies", got, []string{"true [0 0 0 0 0 0] [] ", "false [-1 0 0 0 -1 -1] [nodes/] 8:00-18:00"})
}
