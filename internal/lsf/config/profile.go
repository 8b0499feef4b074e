package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// defaultModel is the model of a processor that lsf.shared does not list.
const defaultModel = "DEFAULT"

// Profile describes a host. Where lsf.cluster and the host's own findings differ, lsf.cluster wins.
// The caller may change Values, and nothing else that the profile refers to.
func (c *Config) Profile(h *Host, d Detected) Profile {
	spec := c.hostSpecs[h.Index]
	local, _ := c.localSpec(d.LocalResources)
	p := Profile{
		Type:      cmp.Or(spec.hostType, local.hostType),
		Model:     cmp.Or(spec.model, local.model),
		Values:    local.values,
		Pools:     spec.pools,
		Exclusive: slices.Clip(spec.exclusive),
	}
	if p.Type == "" && d.Arch != "" {
		p.Type = c.detectType(d.Arch)
	}
	if p.Model == "" && (d.Arch != "" || d.CPUModel != "") {
		p.Model = c.detectModel(d)
	}
	p.CPUFactor, _ = c.CPUFactor(p.Model)
	for _, resource := range local.exclusive {
		if !spec.values[resource.ID].Defined {
			p.Exclusive = append(p.Exclusive, resource)
		}
	}
	maps.Copy(p.Values, spec.values)
	for id := range spec.pools {
		delete(p.Values, id)
	}
	if h.Server {
		c.applyBatchRule(h, &p)
	}
	return p
}

// applyBatchRule applies lsb.hosts. As in LSF, a host that no row covers has no slots.
func (c *Config) applyBatchRule(h *Host, p *Profile) {
	switch rule, certain := c.batchRule(h, p.Model, p.Type); {
	case !certain:
		p.Slots = SlotPerCPU
	case rule != nil:
		p.Slots, p.HostPolicy = rule.slots, rule.HostPolicy
	}
	p.Partition = c.partitions[h.Index]
}

// architectureNames returns the kernel's name for one of Go's architectures, and the types that sites give it.
func architectureNames(arch string) (machine string, types []string) {
	switch arch {
	case "amd64":
		return "x86_64", []string{"X86_64", "LINUX64"}
	case "arm64":
		return "aarch64", []string{"LINUX_ARM64", "AARCH64"}
	case "ppc64le":
		return arch, []string{"LINUXPPC64LE", "PPC64LE"}
	}
	return arch, []string{strings.ToUpper(arch)}
}

func (c *Config) detectType(arch string) string {
	_, types := architectureNames(arch)
	for _, candidate := range append(types, "LINUX") {
		if name, declared := findName(c.Types, candidate); declared {
			return name
		}
	}
	return types[0]
}

// detectModel looks for the processor, then for the architecture. LSF writes a processor as its family, its
// speed and the letters and digits of its name: x6_4988_IntelRXeonRCPUE52670v2250GHz.
func (c *Config) detectModel(d Detected) string {
	processor := strings.Join(strings.FieldsFunc(d.CPUModel, func(r rune) bool { return !isAlphanumeric(r) }), "")
	machine, _ := architectureNames(d.Arch)
	fallback := ""
	for _, model := range c.Models {
		for _, architecture := range model.Architectures {
			if _, found := findName(strings.Split(architecture, "_"), processor); found && processor != "" {
				return model.Name
			}
			if strings.EqualFold(architecture, machine) {
				fallback = cmp.Or(fallback, model.Name)
			}
		}
	}
	return cmp.Or(fallback, defaultModel)
}
