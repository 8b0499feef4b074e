package resreq

import (
	"strings"
	"testing"

	"basalt/internal/lsf"
)

// site is a cluster that counts memory in gigabytes and temporary space in megabytes.
func site(t *testing.T) Setting {
	t.Helper()
	catalog := NewCatalog()
	for _, r := range []Resource{
		{Name: "fast"}, {Name: "linux"}, {Name: "twin"}, {Name: "TWIN"},
		{Name: "templateID", Kind: String}, {Name: "rack", Kind: String},
		{Name: "licence", Kind: Numeric, Consumable: true, Dynamic: true},
	} {
		if _, err := catalog.Declare(r); err != nil {
			t.Fatal(err)
		}
	}
	return Setting{
		Catalog: catalog, MemoryUnit: lsf.GB, TmpUnit: lsf.MB, LocalType: "X86_64", LocalModel: "Epyc",
		UnitTypes: []string{"shelf2", "row"}, DefaultUnitLevel: 1,
		Pooled: func(r *Resource) bool { return r.Name == "licence" },
	}
}

func TestLookup(t *testing.T) {
	catalog := site(t).Catalog
	for name, want := range map[string]string{
		"mem": "mem", "swap": "swp", "CPU": "r1m", "templateId": "templateID", "TWIN": "TWIN", "Twin": "", "other": "",
	} {
		if r, found := catalog.Lookup(name); found != (want != "") || found && r.Name != want {
			t.Errorf("%s: got %v, want %q", name, r, want)
		}
	}
	for id, r := range catalog.All() {
		if found, _ := catalog.Lookup(r.Name); found != r || r.ID != ID(id) || catalog.Get(r.ID) != r {
			t.Errorf("resource %d is %+v", id, r)
		}
	}
}

func TestBadNamesAreNotDeclared(t *testing.T) {
	catalog := site(t).Catalog
	for _, name := range []string{"", "4k", "a-b", "a.b", "mem", "idle", "fast", strings.Repeat("n", 40)} {
		if _, err := catalog.Declare(Resource{Name: name}); err == nil {
			t.Errorf("%q was declared", name)
		}
	}
}
