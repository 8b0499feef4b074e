package elim

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"basalt/api"
	"basalt/internal/lsf/lsftest"
)

const idle = "\nsleep 600"

// siteWith writes scripts, which run in a directory of their own.
func siteWith(t *testing.T, scripts map[string]string) Site {
	dir := t.TempDir()
	for name, text := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("cd "+dir+"\n"+text+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return Site{Host: "node1", Dirs: func() []string { return []string{dir} }}
}

func testDuty() *api.ElimDuty {
	return &api.ElimDuty{AbortValue: 97, BlockSeconds: 600, Resources: []*api.CatalogRecord_Resource{
		{Name: "lic", Kind: api.CatalogRecord_Resource_Numeric}, {Name: "up"}, {Name: "os", Kind: api.CatalogRecord_Resource_String},
	}}
}

func start(t *testing.T, site Site, duty *api.ElimDuty) (r *Runner, stop func()) {
	r = NewRunner(site)
	r.Assign(duty, false)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		r.Run(ctx)
		close(done)
	}()
	stop = func() {
		cancel()
		<-done
	}
	t.Cleanup(stop)
	return r, stop
}

func waitFor(t *testing.T, r *Runner, want string) {
	t.Helper()
	for patience := time.After(time.Minute); ; {
		var words []string
		for _, value := range r.Values() {
			words = append(words, fmt.Sprint(value.Name, "=", value.Text, value.Number))
		}
		if strings.Join(words, " ") == want {
			return
		}
		select {
		case <-r.Changed():
		case <-patience:
			t.Fatalf("got %q, want %q", words, want)
		}
	}
}

func TestLinesThatCannotBeReadChangeNothing(t *testing.T) {
	r, _ := start(t, siteWith(t, map[string]string{"elim.a": `printf '3 lic 5 '; echo up 7 other x
		echo 2 lic 1; echo licence server down; echo 2 up 0 lic many; echo 1 lic NaN; printf '1 os \033[2J\n\n'; echo 1 os el9` + idle}), testDuty())
	waitFor(t, r, "lic=5 os=el90 up=1")
}

func TestAProgramIsToldItsDuty(t *testing.T) {
	duty := testDuty()
	duty.Master, duty.Arguments = true, []string{"$(date)"}
	r, _ := start(t, siteWith(t, map[string]string{
		"elim": `echo "$LSF_MASTER,$LSF_RESOURCES,$ELIM_ABORT_VALUE,$BASALT_HOST,$1," | tr ' ' + | sed 's/^/1 os /'` + idle,
	}), duty)
	waitFor(t, r, "os=Y,lic+up+os,97,node1,$(date),0")
	r.Assign(new(api.ElimDuty), false)
	waitFor(t, r, "")
}

func TestValuesGoWithTheProgramThatReportedThem(t *testing.T) {
	site := siteWith(t, map[string]string{
		"elim.a": "echo 1 lic 5; until [ -e quit ]; do sleep 0.01; done; exit 97", "elim.b": "echo 2 up 1 os a; echo 1 os -" + idle,
	})
	r, _ := start(t, site, testDuty())
	waitFor(t, r, "lic=5 up=1")
	if err := os.WriteFile(filepath.Join(site.Dirs()[0], "quit"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	waitFor(t, r, "up=1")
}

func TestWhenAProgramIsStartedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		script   string
		restarts uint32
		starts   int
	}{
		"after it fails":           {"exit 1", 1, 2},
		"after it sticks mid-line": {"printf '1 lic'" + idle, 1, 2},
		"after an endless line":    {"yes | tr -d '\n'", 1, 2},
		"not beyond the limit":     {"exit 1", 0, 1},
		"not after aborting":       {"exit $ELIM_ABORT_VALUE", 1, 1},
	} {
		site, duty := siteWith(t, map[string]string{"elim.a": "echo >>starts\n" + c.script}), testDuty()
		duty.Restarts = &c.restarts
		p := site.find("elim", "ELIM_ABORT_VALUE=97")[0]
		p.blockTime = 50 * time.Millisecond
		NewRunner(site).keepRunning(t.Context(), p, duty)
		if starts, _ := os.ReadFile(filepath.Join(site.Dirs()[0], "starts")); len(starts) != c.starts {
			t.Errorf("%s: it started %d times", name, len(starts))
		}
	}
}

func TestProgramsAreAskedToEndAndThenMadeTo(t *testing.T) {
	site := siteWith(t, map[string]string{
		"elim.a": "trap 'touch asked; exit' TERM; echo 1 lic 1; while :; do sleep 0.01; done", "elim.b": "trap '' TERM; echo 1 up 1" + idle,
	})
	r, stop := start(t, site, testDuty())
	waitFor(t, r, "lic=1 up=1")
	stop()
	if _, err := os.Stat(filepath.Join(site.Dirs()[0], "asked")); err != nil {
		t.Error(err)
	}
}

func TestWhatIsNotRun(t *testing.T) {
	site := siteWith(t, map[string]string{"elim.a": "", "elim.open": "", "elim.txt": "", "eliminate": ""})
	for name, mode := range map[string]os.FileMode{"elim.open": 0o777, "elim.txt": 0o644} {
		if err := os.Chmod(filepath.Join(site.Dirs()[0], name), mode); err != nil {
			t.Fatal(err)
		}
	}
	if found := site.find("elim"); len(found) != 1 || filepath.Base(found[0].path) != "elim.a" {
		t.Errorf("got %v", found)
	}
}

func TestEslims(t *testing.T) {
	site := siteWith(t, map[string]string{
		"eslim.a": "printf '3 rack r1 disks 4 gpus -'", "eslim.b": "echo 1 ssd 1; exit 1", "eslim.c": "echo '1 x]y 1'",
	})
	if got, want := site.StaticResources(t.Context()), " [resourcemap r1*rack] [resourcemap 4*disks]"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAnyLineIsRefusedOrHasItsCount(t *testing.T) {
	soup := lsftest.Soup("0", "1", "2", " ", " ", "\t", "lic", "-", "1e999", "\x00", "\xff")
	lsftest.Check(t, func(t *rapid.T) {
		line := soup.Draw(t, "line")
		if pairs, err := parseLine(line); err == nil && len(pairs) != len(strings.Fields(line))/2 {
			t.Fatalf("%q gave %v", line, pairs)
		}
	})
}
