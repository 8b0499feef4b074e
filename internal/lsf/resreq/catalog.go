package resreq

import (
	"fmt"
	"strings"

	"basalt/internal/lsf"
	"basalt/internal/lsf/scan"
)

const maxNameLength = 39

var builtIns = [FirstSite]Resource{
	R15s:      {Name: "r15s", Kind: Numeric, Increasing: true, Description: "15-second CPU run queue length"},
	R1m:       {Name: "r1m", Kind: Numeric, Increasing: true, Description: "1-minute CPU run queue length (alias: cpu)"},
	R15m:      {Name: "r15m", Kind: Numeric, Increasing: true, Description: "15-minute CPU run queue length"},
	Ut:        {Name: "ut", Kind: Numeric, Increasing: true, Description: "1-minute CPU utilization (0.0 to 1.0)"},
	Pg:        {Name: "pg", Kind: Numeric, Increasing: true, Description: "Paging rate (pages/second)"},
	Io:        {Name: "io", Kind: Numeric, Increasing: true, Description: "Disk IO rate (Kbytes/second)"},
	Ls:        {Name: "ls", Kind: Numeric, Increasing: true, Description: "Number of login sessions (alias: login)"},
	It:        {Name: "it", Kind: Numeric, Description: "Idle time (minutes) (alias: idle)"},
	Tmp:       {Name: "tmp", Kind: Numeric, Description: "Free temporary space"},
	Swp:       {Name: "swp", Kind: Numeric, Description: "Free swap space (alias: swap)"},
	Mem:       {Name: "mem", Kind: Numeric, Description: "Free memory"},
	Slots:     {Name: "slots", Kind: Numeric, Description: "Free job slots"},
	Status:    {Name: "status", Kind: String, Description: "Host status"},
	MaxSlots:  {Name: "maxslots", Kind: Numeric, Description: "Maximum job slots"},
	Type:      {Name: "type", Kind: String, Description: "Host type"},
	Model:     {Name: "model", Kind: String, Description: "Host model"},
	Hname:     {Name: "hname", Kind: String, Description: "Host name"},
	Server:    {Name: "server", Kind: Boolean, Description: "Server host"},
	CPUFactor: {Name: "cpuf", Kind: Numeric, Description: "CPU factor"},
	RexPri:    {Name: "rexpri", Kind: Numeric, Description: "Remote execution priority"},
	NCPUs:     {Name: "ncpus", Kind: Numeric, Description: "Number of CPUs"},
	NProcs:    {Name: "nprocs", Kind: Numeric, Description: "Number of physical processors"},
	NCores:    {Name: "ncores", Kind: Numeric, Description: "Number of cores per physical processor"},
	NThreads:  {Name: "nthreads", Kind: Numeric, Description: "Number of threads per processor core"},
	NDisks:    {Name: "ndisks", Kind: Numeric, Description: "Number of local disks"},
	MaxMem:    {Name: "maxmem", Kind: Numeric, Description: "Maximum memory"},
	MaxSwp:    {Name: "maxswp", Kind: Numeric, Description: "Maximum swap space"},
	MaxTmp:    {Name: "maxtmp", Kind: Numeric, Description: "Maximum temporary space"},
}

func (id ID) isLoadIndex() bool { return id <= Mem }

// Catalog is the resources of a cluster. Once they are all declared, it is safe for concurrent use.
type Catalog struct {
	resources   []*Resource // by ID
	byName      map[string]*Resource
	byLowerName map[string]*Resource // nil where several resources share a name but for its case
}

// NewCatalog returns a catalog of the built-in resources.
func NewCatalog() *Catalog {
	c := &Catalog{byName: map[string]*Resource{}, byLowerName: map[string]*Resource{}}
	for i, r := range builtIns {
		r.Consumable, r.Dynamic = ID(i).isLoadIndex(), ID(i) <= Status
		c.add(r)
	}
	for alias, id := range map[string]ID{"cpu": R1m, "login": Ls, "logins": Ls, "idle": It, "swap": Swp} {
		c.index(alias, c.resources[id])
	}
	return c
}

// Declare adds a site's resource and gives it the next ID.
func (c *Catalog) Declare(r Resource) (*Resource, error) {
	switch existing := c.byName[r.Name]; {
	case !isName(r.Name):
		return nil, fmt.Errorf("resource name %q must be letters, digits and underscores, and not start with a digit", r.Name)
	case len(r.Name) > maxNameLength:
		return nil, fmt.Errorf("resource name %q is longer than %d characters", r.Name, maxNameLength)
	case existing != nil && existing.ID < FirstSite:
		return nil, fmt.Errorf("resource name %q is built in", r.Name)
	case existing != nil:
		return nil, fmt.Errorf("resource %q is declared twice", r.Name)
	}
	return c.add(r), nil
}

func isName(word string) bool {
	return word != "" && !scan.IsDigit(rune(word[0])) && strings.TrimFunc(word, inName) == ""
}

func inName(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '_' || scan.IsDigit(r)
}

func (c *Catalog) add(r Resource) *Resource {
	r.ID = ID(len(c.resources))
	c.resources = append(c.resources, &r)
	c.index(r.Name, &r)
	return &r
}

func (c *Catalog) index(name string, r *Resource) {
	c.byName[name] = r
	lower := strings.ToLower(name)
	if _, taken := c.byLowerName[lower]; taken {
		r = nil
	}
	c.byLowerName[lower] = r
}

// Lookup finds a resource by its name or alias: in any case, if only one resource has that name in any case.
func (c *Catalog) Lookup(name string) (*Resource, bool) {
	r := c.byName[name]
	if r == nil {
		r = c.byLowerName[strings.ToLower(name)]
	}
	return r, r != nil
}

// All returns the resources by ID. The caller must not change them.
func (c *Catalog) All() []*Resource { return c.resources }

// Get returns the resource that has an ID of this catalog.
func (c *Catalog) Get(id ID) *Resource { return c.resources[id] }

// nearest returns the known name that is the fewest edits away from an unknown one, or "" if more than half of
// that would have to change.
func (c *Catalog) nearest(name string) string {
	name = strings.ToLower(name[:min(len(name), maxNameLength)])
	best, least := "", len(name)/2+1
	for _, r := range c.resources {
		if edits := lsf.EditDistance(name, strings.ToLower(r.Name)); edits < least {
			best, least = r.Name, edits
		}
	}
	return best
}
