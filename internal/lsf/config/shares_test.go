package config

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

var sharedGroups = block("UserGroup", "GROUP_NAME GROUP_MEMBER USER_SHARES",
	"flat (ann bob) ()",
	"split (cy dee ann) ([cy,3] [ann, 4])",
	"firm (flat split eve fay) ([eve,1] [default,10])",
	"guests (gus hal ann) ([gus,2] [others,5])")

func showAccounts(accounts []ShareAccount) string {
	var shown []string
	for _, account := range accounts {
		shown = append(shown, fmt.Sprint(account.Path, "=", account.Shares))
	}
	return strings.Join(shown, " ")
}

func loadShares(t *testing.T, shares string) *ShareTree {
	t.Helper()
	c, _ := mustLoad(t, texts{"lsb.users": sharedGroups, "lsb.queues": queueText("short", "FAIRSHARE = USER_SHARES["+shares+"]")})
	return c.Queues[0].Shares
}

func TestAccountsOf(t *testing.T) {
	for _, test := range []struct{ shares, user, group, want string }{
		{"[ann,2] [default,1]", "ann", "", "/ann=2"},
		{"[default,1] [ann,2]", "zed", "", "/zed=1"},
		{"[ann,2] [others,7]", "zed", "", "/others=7"},
		{"[ann,2]", "zed", "", ""},
		{"[flat,5]", "bob", "", "/flat=5"},
		{"[staff,5]", "bob", "", "/staff=5"},
		{"[staff@,5]", "bob", "", "/bob=5"},
		{"[firm@,5]", "dee", "", "/dee=5"},
		{"[firm@,5] [ann,9]", "ann", "", "/ann=9"},
		{"[flat@,5] [split@,6]", "ann", "split", "/ann=5"},
		{"[firm,8]", "cy", "", "/firm=8 /firm/split=10 /firm/split/cy=3"},
		{"[firm,8]", "eve", "", "/firm=8 /firm/eve=1"},
		{"[firm,8]", "fay", "", "/firm=8 /firm/fay=10"},
		{"[split,8]", "dee", "", ""},
		{"[guests,8]", "hal", "", "/guests=8 /guests/others=5"},
		{"[firm,8] [guests,2]", "ann", "", "/firm=8 /firm/flat=10"},
		{"[firm,8] [guests,2]", "ann", "split", "/firm=8 /firm/split=10 /firm/split/ann=4"},
		{"[firm,8] [guests,2]", "ann", "guests", "/guests=2 /guests/others=5"},
		{"[firm,8] [staff,2]", "bob", "staff", "/staff=2"},
		{"[firm,8]", "bob", "guests", "/firm=8 /firm/flat=10"},
	} {
		who := Consumer{Person: Person{test.user, []string{"staff"}}, UserGroup: test.group}
		equal(t, fmt.Sprint(test), showAccounts(loadShares(t, test.shares).AccountsOf(who)), test.want)
	}
}

func TestAccountsUnder(t *testing.T) {
	tree := loadShares(t, "[firm,8] [guests@, 2] [hal 3] [others,1]")
	equal(t, "text", tree.Text, "[firm, 8] [guests@, 2] [hal, 3] [others, 1]")
	for path, want := range map[string]string{
		"":            "/firm=8 /gus=2 /hal=3 /ann=2 /others=1",
		"/firm":       "/firm/eve=1 /firm/flat=10 /firm/split=10 /firm/fay=10",
		"/firm/split": "/firm/split/cy=3 /firm/split/ann=4",
		"/firm/flat":  "",
		"/gone":       "",
	} {
		equal(t, path, showAccounts(tree.AccountsUnder(path)), want)
	}
}

func TestSharesAcrossQueues(t *testing.T) {
	for order, want := range map[string]*int{"": new(70), "QUEUE": nil} {
		c, _ := mustLoad(t, texts{
			"lsb.params": block("Parameters", "RUN_JOB_FACTOR = 1", "HIST_HOURS = 90m", "CPU_TIME_FACTOR = 9"),
			"lsb.queues": queueText("high", "PRIORITY = 70") + queueText("apart") + queueText("main", "PRIORITY = 30", "FAIRSHARE_QUEUES = high",
				"DISPATCH_ORDER = "+order, "FAIRSHARE = USER_SHARES[[default,1]]", "CPU_TIME_FACTOR = 0", "RUN_TIME_DECAY = Y"),
		})
		tree := c.ShareTrees[0]
		equal(t, "trees", c.Queues[0].Shares == tree && c.Queues[1].Shares == tree && c.Queues[2].Shares == nil, true)
		equal(t, "users first", tree.UsersFirst, want)
		equal(t, "factors", tree.Factors, ShareFactors{RunTime: 0.7, RunJob: 1, History: 90 * time.Minute, DecayRunTime: true})
	}
}

func partitionText(name, hosts string) string {
	return block("HostPartition", "HPART_NAME = "+name, "HOSTS = "+hosts, "USER_SHARES = [ops, 3] [default, 1]")
}

func TestPartitions(t *testing.T) {
	c, report := mustLoad(t, texts{"lsb.hosts": site["lsb.hosts"] + partitionText("a", "node[1-2]") + partitionText("b", "nodes")})
	expectFinding(t, report.Warnings, "lsb.hosts:17", "node1 is also in partition a")
	for host, want := range map[string]*ShareTree{"node2": c.ShareTrees[0], "node3": c.ShareTrees[1], "gpu1": nil} {
		equal(t, host, profileOf(c, host, Detected{}).Partition == want, true)
	}
	equal(t, "accounts", showAccounts(c.ShareTrees[0].AccountsOf(consumer("ann", "short"))), "/ops=3")
	_, report = mustLoad(t, texts{
		"lsb.hosts":  site["lsb.hosts"] + partitionText("a", "gpu1"),
		"lsb.queues": queueText("short", "FAIRSHARE = USER_SHARES[[default,1]]") + queueText("long", "HOSTS = nodes", "FAIRSHARE = USER_SHARES[[default,1]]"),
	})
	equal(t, "warnings", len(report.Warnings), 1)
	expectFinding(t, report.Warnings, "lsb.queues:3", "host gpu1 of partition a")
}
